import type { Connection, ViewCommand } from "../../bridge";
import { call } from "../host";
import { attempt } from "../state";
import { Failure, Icon } from "../ui/controls";

/** Offline says why the sidecar does not run, and offers the cure. */
export function Offline({ connection }: { connection: Connection }) {
  return (
    <main class="offline">
      {connection.state === "starting" && (
        <p class="muted">
          <Icon name="loading" /> Starting Pillion…
        </p>
      )}
      {connection.state === "noFolder" && (
        <>
          <p>Pillion works in a folder. Open one to start.</p>
          <Run name="openFolder" label="Open Folder" />
        </>
      )}
      {connection.state === "untrusted" && (
        <>
          <p>Pillion reads this folder’s files and can run its code, so it stays off in Restricted Mode.</p>
          <Run name="manageTrust" label="Manage Workspace Trust" />
        </>
      )}
      {connection.state === "failed" && (
        <>
          <p>Pillion is not running.</p>
          <Failure text={connection.reason} />
          <Run name="restart" label="Restart" />
          <Run name="showOutput" label="Show Output" />
        </>
      )}
    </main>
  );
}

function Run({ name, label }: { name: ViewCommand; label: string }) {
  return (
    <button class="primary wide" onClick={() => attempt(call("command", { name }))}>
      {label}
    </button>
  );
}
