import { useState } from "preact/hooks";
import type { NewServer } from "../../protocol";
import { call } from "../host";
import { go, toast } from "../state";
import { Failure, IconButton, Labelled, PageFrame } from "../ui/controls";
import { useAction, useFocus } from "../ui/hooks";

export function AddServer() {
  const [remote, setRemote] = useState(false);
  const name = useFocus<HTMLInputElement>();
  const action = useAction();

  async function add(form: HTMLFormElement) {
    const added = await call("pillion/addServer", serverOf(new FormData(form), remote));
    go("servers");
    toast.value = added;
    return added;
  }

  return (
    <PageFrame title="Add server" back="servers" ownFocus>
      <form
        autocomplete="off"
        spellcheck={false}
        onSubmit={(event) => {
          event.preventDefault();
          const form = event.currentTarget;
          action.run(() => add(form));
        }}
      >
        <Labelled label="Name">
          {(id) => <input id={id} ref={name} type="text" name="name" required placeholder="github" />}
        </Labelled>
        <div class="tabs" role="tablist">
          <button type="button" role="tab" aria-selected={!remote} onClick={() => setRemote(false)}>
            Command
          </button>
          <button type="button" role="tab" aria-selected={remote} onClick={() => setRemote(true)}>
            URL
          </button>
        </div>
        {remote ? <RemoteFields /> : <CommandFields />}
        <Failure text={action.failed ? action.text : undefined} />
        <div class="buttons">
          <button class="primary" aria-disabled={action.busy}>
            Add
          </button>
          <button type="button" class="secondary" onClick={() => go("servers")}>
            Cancel
          </button>
        </div>
      </form>
    </PageFrame>
  );
}

function CommandFields() {
  return (
    <>
      <Labelled label="Command line">
        {(id) => (
          <input id={id} type="text" name="command" required placeholder="npx -y @modelcontextprotocol/server-memory" />
        )}
      </Labelled>
      <Pairs noun="variable" />
    </>
  );
}

function RemoteFields() {
  return (
    <>
      <Labelled label="Server URL">
        {(id) => <input id={id} type="text" name="url" required placeholder="https://example.com/mcp" />}
      </Labelled>
      <Labelled
        label="Token"
        hint="Kept as a secret, outside mcp.json, and never shown again. Leave it empty to sign in through the browser, or for none."
      >
        {(id) => <input id={id} type="password" name="secret" />}
      </Labelled>
      <Labelled label="Header for the token">
        {(id) => <input id={id} type="text" name="secretHeader" placeholder="Authorization" />}
      </Labelled>
      <Pairs noun="header" />
    </>
  );
}

function Pairs({ noun }: { noun: string }) {
  const [rows, setRows] = useState<number[]>([]);
  return (
    <>
      {rows.map((row) => (
        <div key={row} class="row">
          <input type="text" name="key" required aria-label={`Name of the ${noun}`} placeholder="Name" />
          <input type="text" name="value" aria-label={`Value of the ${noun}`} placeholder="Value" />
          <IconButton
            icon="close"
            label={`Remove the ${noun}`}
            onClick={() => setRows(rows.filter((other) => other !== row))}
          />
        </div>
      ))}
      {rows.length > 0 && (
        <p class="muted small">
          These are saved as plain text. For a secret, write {"${credential:NAME}"} or {"${env:NAME}"}.
        </p>
      )}
      <button type="button" class="link" onClick={() => setRows([...rows, (rows.at(-1) ?? 0) + 1])}>
        Add a {noun}
      </button>
    </>
  );
}

function serverOf(data: FormData, remote: boolean): NewServer {
  const all = (name: string) => (data.getAll(name) as string[]).map((text) => text.trim());
  const one = (name: string) => all(name)[0] ?? "";
  const twice = all("key").find((key, index, keys) => keys.indexOf(key) !== index);
  if (twice) throw new Error(`${twice} is there twice. Remove one.`);
  const pairs = Object.fromEntries(all("key").map((key, index) => [key, all("value")[index] ?? ""]));
  return remote
    ? { name: one("name"), url: one("url"), secret: one("secret"), secretHeader: one("secretHeader"), headers: pairs }
    : { name: one("name"), command: one("command"), env: pairs };
}
