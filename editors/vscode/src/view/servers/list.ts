import { signal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../../bridge";
import type { Server } from "../../protocol";
import { call } from "../host";
import { revision } from "../state";

const list = signal<{ taskId?: string; servers: Server[] }>();
let listedFor: string | undefined;

async function load(): Promise<void> {
  const taskId = listedFor;
  const { servers } = await call("pillion/servers", { taskId });
  if (taskId === listedFor) list.value = { taskId, servers };
}

/** UseServers keeps the list current for the page on show, as one conversation sees it if a task is given. */
export function useServers(taskId?: string): { servers?: Server[]; error?: string } {
  const [error, setError] = useState<string>();
  const version = revision.value;
  useEffect(() => {
    listedFor = taskId;
    load().then(
      () => setError(undefined),
      (failure: unknown) => setError(messageOf(failure)),
    );
  }, [taskId, version]);
  return { servers: list.value?.taskId === taskId ? list.value?.servers : undefined, error };
}

/** Saved resolves once the list shows the change. */
export function saved(change: Promise<unknown>): Promise<void> {
  return change.then(load);
}
