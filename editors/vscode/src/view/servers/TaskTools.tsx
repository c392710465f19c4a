import { call } from "../host";
import { go } from "../state";
import { task } from "../task";
import { Check, Failure, PageFrame } from "../ui/controls";
import { saved, useServers } from "./list";
import { Tools } from "./Tools";

export function TaskTools() {
  const { id: taskId, mode = "" } = task.value ?? {};
  const { servers, error } = useServers(taskId);
  const usable = servers?.filter(
    ({ state, modes }) => taskId && state !== "disabled" && state !== "untrusted" && (modes?.includes(mode) ?? true),
  );
  return (
    <PageFrame title="Tools for this conversation">
      <p class="muted">
        These switches hold for this task only;{" "}
        <button class="link" onClick={() => go("servers")}>
          MCP Servers
        </button>{" "}
        has the lasting ones.
      </p>
      <Failure text={error} />
      {usable?.map((server) => (
        <section key={server.name} class="server" aria-label={server.name}>
          <div class="row server-head">
            <strong class="grow clip">{server.name}</strong>
            <Check
              toggle
              label={`Use ${server.name}`}
              checked={!server.offInTask}
              onChange={(enabled) => saved(call("pillion/setEnabled", { server: server.name, enabled, taskId }))}
            />
          </div>
          {!server.offInTask && (
            <div class="server-body">
              <Tools server={server} taskId={taskId} />
            </div>
          )}
        </section>
      ))}
    </PageFrame>
  );
}
