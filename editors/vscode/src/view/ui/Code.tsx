import type { RootContent } from "hast";
import { common, createLowlight } from "lowlight";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { CopyButton } from "./controls";

const highlighter = createLowlight(common);
/** Longer code is shown whole but plain, since colouring it would stall the page. */
const maxHighlighted = 30_000;
const lineClasses: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };

export function Code({ text, language = "" }: { text: string; language?: string }) {
  const body = useMemo(() => highlight(text.replace(/\n$/, ""), language.toLowerCase()), [text, language]);
  return (
    <div class="code">
      <pre>
        <code>{body}</code>
      </pre>
      <CopyButton text={text} />
    </div>
  );
}

function highlight(text: string, language: string): ComponentChildren {
  if (text.length > maxHighlighted || !highlighter.registered(language)) return text;
  return language === "diff" ? diffLines(text) : highlighter.highlight(language, text).children.map(toElement);
}

function diffLines(text: string): ComponentChildren {
  const lines = text.split("\n");
  const firstHunk = lines.findIndex((line) => line.startsWith("@@"));
  return lines.map((line, index) => (
    <span key={index} class={`line ${index < firstHunk ? "hunk" : (lineClasses[line.charAt(0)] ?? "")}`}>
      {line + "\n"}
    </span>
  ));
}

function toElement(node: RootContent): ComponentChildren {
  if (node.type === "text") return node.value;
  if (node.type !== "element") return null;
  return <span class={(node.properties.className as string[]).join(" ")}>{node.children.map(toElement)}</span>;
}
