// The view's end of the bridge.
import { batch } from "@preact/signals";
import type { Events, Requests, ToHost, ToView } from "../bridge";

/** Kept is what survives a reload of the page. */
interface Kept {
  draft: string;
}

const vscode = acquireVsCodeApi<Kept>();
const waiting = new Map<number, { resolve: (result: never) => void; reject: (error: Error) => void }>();
const listeners = new Map<keyof Events, Set<(data: never) => void>>();
let lastId = 0;

export const kept = {
  get: (): Kept => vscode.getState() ?? { draft: "" },
  set: (state: Kept) => void vscode.setState(state),
};

export function call<M extends keyof Requests>(
  method: M,
  params: Requests[M]["params"],
): Promise<Requests[M]["result"]> {
  return new Promise((resolve, reject) => {
    waiting.set(++lastId, { resolve, reject });
    vscode.postMessage({ id: lastId, method, params } satisfies ToHost);
  });
}

/** On returns the function that stops listening. */
export function on<Name extends keyof Events>(name: Name, listener: (data: Events[Name]) => void): () => void {
  const all = listeners.get(name) ?? new Set();
  listeners.set(name, all.add(listener));
  return () => all.delete(listener);
}

window.addEventListener("message", ({ data: message }: MessageEvent<ToView>) => {
  if ("events" in message) {
    batch(() => {
      for (const { name, data } of message.events) listeners.get(name)?.forEach((listener) => listener(data as never));
    });
    return;
  }
  const caller = waiting.get(message.id);
  waiting.delete(message.id);
  if (message.error === undefined) caller?.resolve(message.result as never);
  else caller?.reject(new Error(message.error));
});
