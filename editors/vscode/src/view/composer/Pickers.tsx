import { useId, useState } from "preact/hooks";
import { setUp, state } from "../state";
import { choice, configure, task } from "../task";
import { Icon } from "../ui/controls";
import { Listbox, listKey } from "../ui/Listbox";

interface Option {
  label: string;
  detail?: string;
  chosen?: boolean;
  icon?: string;
  pick: () => void;
}

export function ModePicker() {
  const modes = state.value?.modes ?? [];
  const current = task.value?.mode ?? choice.value.mode;
  const options = modes.map(({ slug, name, description }) => ({
    label: name,
    detail: description,
    chosen: slug === current,
    pick: () => configure({ mode: slug }),
  }));
  return (
    <Picker name="Mode" shown={modes.find(({ slug }) => slug === current)?.name ?? current ?? ""} options={options} />
  );
}

export function ModelPicker() {
  const profiles = (state.value?.profiles ?? []).filter(({ model }) => model);
  const chosen = task.value ? task.value.profile : choice.value.profile;
  const shown = task.value?.model || (profiles.find(({ name }) => name === chosen) ?? profiles[0])?.model;
  const options: Option[] = profiles.map(({ name, model }) => ({
    label: model,
    detail: name,
    chosen: chosen ? name === chosen : model === shown,
    pick: () => configure({ profile: name }),
  }));
  return (
    <Picker
      name="Model"
      shown={shown ?? "No model"}
      options={[...options, { label: "Set up a model…", icon: "gear", pick: setUp }]}
    />
  );
}

function Picker({ name, shown, options }: { name: string; shown: string; options: Option[] }) {
  const id = useId();
  const [active, setActive] = useState<number>();
  const close = () => setActive(undefined);
  const open = () =>
    setActive(
      Math.max(
        options.findIndex(({ chosen }) => chosen),
        0,
      ),
    );
  const list = {
    active: active ?? 0,
    onActive: setActive,
    onPick(index: number) {
      close();
      options[index]?.pick();
    },
  };
  const isOpen = active !== undefined;

  function onKeyDown(event: KeyboardEvent) {
    if (isOpen && event.key !== "Tab") listKey(event, { ...list, count: options.length, onClose: close });
    else if (event.key === "ArrowDown" || event.key === "ArrowUp") open();
  }

  return (
    <>
      <button
        class="picker"
        role="combobox"
        title={`${name}: ${shown}`}
        aria-label={name}
        aria-expanded={isOpen}
        aria-controls={id}
        aria-activedescendant={isOpen ? `${id}-${active}` : undefined}
        onClick={isOpen ? close : open}
        onBlur={close}
        onKeyDown={onKeyDown}
      >
        <span class="clip">{shown}</span>
        <Icon name="chevron-down" />
      </button>
      {isOpen && (
        <div class="popover tall">
          <Listbox
            {...list}
            id={id}
            label={name}
            items={options.map((option) => ({ ...option, icon: option.icon ?? (option.chosen ? "check" : "blank") }))}
          />
        </div>
      )}
    </>
  );
}
