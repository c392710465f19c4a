import type { ComponentChildren } from "preact";
import { useEffect, useId, useState } from "preact/hooks";
import type { Page } from "../../bridge";
import { focusComposer } from "../composer/draft";
import { call } from "../host";
import { attempt, go } from "../state";
import { useFocus } from "./hooks";

export function Icon({ name }: { name: string }) {
  return <i class={`codicon codicon-${name}`} aria-hidden="true" />;
}

export function IconButton(props: { icon: string; label: string; onClick: () => void; disabled?: boolean }) {
  return (
    <button
      type="button"
      class="icon"
      title={props.label}
      aria-label={props.label}
      disabled={props.disabled}
      onClick={props.onClick}
    >
      <Icon name={props.icon} />
    </button>
  );
}

export function CopyButton({ text }: { text: string }) {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), 1200);
    return () => clearTimeout(timer);
  }, [copied]);
  const copy = () => attempt(call("copy", { text }).then(() => setCopied(true)));
  return <IconButton icon={copied ? "check" : "copy"} label="Copy" onClick={copy} />;
}

interface CheckProps {
  checked: boolean;
  /** OnChange may return the request that saves the change; the box goes back if that fails. */
  onChange: (checked: boolean) => Promise<unknown> | undefined;
  children?: ComponentChildren;
  /** Label names the box where its children do not. */
  label?: string;
  toggle?: boolean;
  disabled?: boolean;
}

export function Check({ checked, onChange, children, label, toggle, disabled }: CheckProps) {
  const [asked, setAsked] = useState<boolean>();
  function change(now: boolean) {
    const saving = onChange(now);
    if (!saving) return;
    setAsked(now);
    attempt(saving.finally(() => setAsked(undefined)));
  }
  const box = { checked: asked ?? checked, disabled, "aria-label": label };
  return (
    <label class="check" title={label}>
      <input
        type="checkbox"
        {...box}
        role={toggle ? "switch" : undefined}
        onChange={(event) => change(event.currentTarget.checked)}
      />
      {children && <span>{children}</span>}
    </label>
  );
}

/** Fold draws its children only while it is open. */
export function Fold(props: {
  summary: ComponentChildren;
  children: ComponentChildren;
  class?: string;
  open?: boolean;
}) {
  const [open, setOpen] = useState(props.open ?? false);
  return (
    <div class={`fold ${props.class ?? ""}`}>
      <button type="button" class="row" aria-expanded={open} onClick={() => setOpen(!open)}>
        <Icon name={open ? "chevron-down" : "chevron-right"} />
        {props.summary}
      </button>
      {open && <div class="fold-body">{props.children}</div>}
    </div>
  );
}

export function Labelled(props: { label: string; hint?: string; children: (id: string) => ComponentChildren }) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{props.label}</label>
      {props.children(id)}
      {props.hint && <p class="muted small">{props.hint}</p>}
    </div>
  );
}

export function Failure({ text }: { text?: string }) {
  if (!text) return null;
  return (
    <p class="failure" role="alert">
      <Icon name="error" />
      <span class="plain">{text}</span>
    </p>
  );
}

interface PageProps {
  title: string;
  back?: Page;
  actions?: ComponentChildren;
  /** OwnFocus is for a page that focuses one of its inputs. */
  ownFocus?: boolean;
  children: ComponentChildren;
}

export function PageFrame({ title, back = "chat", actions, ownFocus, children }: PageProps) {
  const ref = useFocus<HTMLElement>(!ownFocus);
  function leave() {
    go(back);
    if (back === "chat") focusComposer();
  }
  return (
    <main
      class="page"
      ref={ref}
      tabIndex={-1}
      aria-label={title}
      onKeyDown={(event) => event.key === "Escape" && !event.isComposing && leave()}
    >
      <header class="row">
        <IconButton icon="arrow-left" label="Back" onClick={leave} />
        <h1 class="grow clip">{title}</h1>
        {actions}
      </header>
      <div class="page-body">{children}</div>
    </main>
  );
}
