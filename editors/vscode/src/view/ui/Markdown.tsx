// Markdown becomes elements straight from the parser's tokens, so no text is ever read as HTML.
import markdownIt, { type Token } from "markdown-it";
import { type ComponentChildren, h } from "preact";
import { useMemo } from "preact/hooks";
import { call } from "../host";
import { attempt } from "../state";
import { Code } from "./Code";

const parser = markdownIt({ html: false, linkify: true });
const webAddress = /^https?:\/\//i;
const fileAddress = /^(?![\\/]{2})([^:#?]+)(?:(?::|#L)(\d+)[-:L\d]*)?$/;
const fileAndLine = /^([\w./-]+\.[a-z]\w*):(\d+)[-:\d]*$/i;

// Names such as main.py and README.md are also domains.
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
// A link of any other kind stays the text that it was written as.
parser.validateLink = (address) => webAddress.test(address) || fileAddress.test(address);

export function Markdown({ text }: { text: string }) {
  return useMemo(() => <div class="markdown">{toElements(parser.parse(text, {}))}</div>, [text]);
}

function toElements(tokens: Token[]): ComponentChildren[] {
  const root: ComponentChildren[] = [];
  const open: { token: Token; children: ComponentChildren[] }[] = [];
  for (const token of tokens) {
    if (token.nesting === 1) {
      open.push({ token, children: [] });
      continue;
    }
    const closed = token.nesting === -1 ? open.pop() : undefined;
    (open.at(-1)?.children ?? root).push(closed ? container(closed.token, closed.children) : leaf(token));
  }
  return root;
}

function container(token: Token, children: ComponentChildren[]): ComponentChildren {
  if (token.hidden) return children;
  const attribute = (name: string) => String(token.attrGet(name) ?? "");
  switch (token.tag) {
    case "a":
      return <Link address={attribute("href")}>{children}</Link>;
    case "ol":
      return <ol start={Number(attribute("start") || 1)}>{children}</ol>;
    case "table":
      return (
        <div class="table">
          <table>{children}</table>
        </div>
      );
    case "td":
    case "th":
      return h(token.tag, { class: attribute("style").replace("text-align:", "align-") }, children);
    default:
      return h(token.tag, null, children);
  }
}

function leaf(token: Token): ComponentChildren {
  switch (token.type) {
    case "inline":
      return toElements(token.children ?? []);
    case "fence":
    case "code_block":
      return <Code text={token.content} language={token.info.trim().split(/[\s:]/)[0]} />;
    case "code_inline":
      return <InlineCode text={token.content} />;
    case "image":
      return `![${token.content}](${String(token.attrGet("src"))})`;
    case "softbreak":
    case "hardbreak":
      return <br />;
    case "hr":
      return <hr />;
    default:
      return token.content;
  }
}

function InlineCode({ text }: { text: string }) {
  const code = <code>{text}</code>;
  return fileAndLine.test(text) ? <Link address={text}>{code}</Link> : code;
}

function Link({ address, children }: { address: string; children: ComponentChildren }) {
  // VS Code opens a web link itself, and asks first unless the user trusts its domain.
  if (webAddress.test(address))
    return (
      <a href={address} title={address}>
        {children}
      </a>
    );
  const [, path, line] = fileAddress.exec(parser.normalizeLinkText(address)) ?? [];
  if (!path) return <>{children}</>;
  const open = () => attempt(call("openFile", { path, line: Number(line ?? 0) }));
  return (
    <button class="link" title={`Open ${path}`} onClick={open}>
      {children}
    </button>
  );
}
