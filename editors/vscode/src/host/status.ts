import * as vscode from "vscode";
import type { Task } from "../protocol";
import { inert } from "./notify";
import type { Prompts } from "./prompts";
import type { Sidecar } from "./sidecar";

/** The status bar item says whether Pillion rests, works or waits, and opens the chat. */
export function showStatus(sidecar: Sidecar, prompts: Prompts): vscode.StatusBarItem {
  const item = vscode.window.createStatusBarItem("pillion.status", vscode.StatusBarAlignment.Right);
  const running = new Map<string, Task>();

  function describe(): [text: string, tooltip: string, background?: string] {
    const task = [...running.values()].at(-1);
    if (sidecar.connection.state === "failed") return ["$(error) Pillion", "Pillion is not running", "errorBackground"];
    if (prompts.count > 0) return ["$(bell-dot) Pillion", "Pillion waits for your answer", "warningBackground"];
    if (task) return ["$(loading~spin) Pillion", inert(task.activity ?? task.title)];
    return ["$(comment-discussion) Pillion", "Open the Pillion chat"];
  }

  function draw() {
    const [text, tooltip, background] = describe();
    item.text = text;
    item.tooltip = tooltip;
    item.backgroundColor = background ? new vscode.ThemeColor(`statusBarItem.${background}`) : undefined;
  }

  sidecar.on("pillion/taskChanged", (task) => {
    if (task.status === "running") running.set(task.id, task);
    else running.delete(task.id);
    draw();
  });
  sidecar.onConnection(() => {
    running.clear();
    draw();
  });
  prompts.onChange(draw);
  item.name = "Pillion";
  item.command = "pillion.focusChat";
  draw();
  item.show();
  return item;
}
