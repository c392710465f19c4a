import { useEffect, useRef } from "preact/hooks";
import { Icon } from "./controls";

export interface Item {
  label: string;
  icon: string;
  detail?: string;
}

interface Props {
  id: string;
  label: string;
  items: Item[];
  active: number;
  onActive: (index: number) => void;
  onPick: (index: number) => void;
}

/** Listbox draws a list whose keys are handled by the control that owns it and keeps the focus. */
export function Listbox({ id, label, items, active, onActive, onPick }: Props) {
  const list = useRef<HTMLUListElement>(null);
  useEffect(() => {
    list.current?.children[active]?.scrollIntoView({ block: "nearest" });
  }, [active, items.length]);
  return (
    <ul
      id={id}
      ref={list}
      role="listbox"
      aria-label={label}
      tabIndex={-1}
      onMouseDown={(event) => event.preventDefault()}
    >
      {items.map((item, index) => (
        <li
          key={index}
          id={`${id}-${index}`}
          role="option"
          aria-selected={index === active}
          onMouseMove={() => onActive(index)}
          onClick={() => onPick(index)}
        >
          <Icon name={item.icon} />
          <span class="label clip">{item.label}</span>
          <span class="detail clip">{item.detail}</span>
        </li>
      ))}
    </ul>
  );
}

/** ListKey acts on a key that belongs to an open list, and says whether it did. */
export function listKey(
  event: KeyboardEvent,
  list: Pick<Props, "active" | "onActive" | "onPick"> & { count: number; onClose: () => void },
): boolean {
  const { active, count } = list;
  if (event.key === "ArrowDown") list.onActive((active + 1) % count);
  else if (event.key === "ArrowUp") list.onActive((active + count - 1) % count);
  else if ((event.key === "Enter" || event.key === "Tab") && !event.shiftKey) list.onPick(active);
  else if (event.key === "Escape") list.onClose();
  else return false;
  event.preventDefault();
  event.stopPropagation();
  return true;
}
