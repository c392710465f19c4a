import * as vscode from "vscode";
import type { ViewCommand } from "../bridge";
import { Diff, summarize } from "./diff";
import { imageData, openFile } from "./files";
import type { MemoryFiles } from "./memoryFiles";
import type { Prompts } from "./prompts";
import { activeFile, activeSelection, selectionLabel } from "./selection";
import type { Sidecar } from "./sidecar";
import type { HostHandlers, View } from "./view";

export interface Parts {
  sidecar: Sidecar;
  view: View;
  prompts: Prompts;
  reviewed: MemoryFiles;
  memory: vscode.Memento;
}

const commands: Record<ViewCommand, string> = {
  restart: "pillion.restart",
  showOutput: "pillion.showOutput",
  openSettings: "pillion.openSettings",
  openMcp: "pillion.openMcp",
  manageTrust: "workbench.trust.manage",
  openFolder: "vscode.openFolder",
};

/** HostHandlers does for the view what a web page cannot do itself. */
export function hostHandlers({ sidecar, view, prompts, reviewed, memory }: Parts): HostHandlers {
  let review: Diff | undefined;
  return {
    ready() {
      view.post({ name: "connection", data: sidecar.connection });
      view.post({ name: "selection", data: selectionLabel() });
      prompts.publish();
      return { taskId: memory.get<string>("taskId") };
    },
    remember: ({ taskId }) => memory.update("taskId", taskId),
    send: ({ message, withSelection }) =>
      sidecar.call("pillion/send", {
        ...message,
        activeFile: activeFile(),
        selection: withSelection ? activeSelection() : undefined,
      }),
    answer: ({ id, answer }) => prompts.answer(id, answer),
    showProposal: ({ id }) => prompts.showDiff(id),
    async changes(task) {
      const { files, note } = await sidecar.call("pillion/changes", task);
      return { files: files.map(summarize), note };
    },
    async showChanges({ taskId, path }) {
      const { files } = await sidecar.call("pillion/changes", { taskId });
      const last = review;
      review = new Diff(
        reviewed,
        files.filter((file) => !path || file.path === path),
        "Changed by Pillion",
      );
      await review.show(false);
      await last?.close();
    },
    openFile: ({ path, line }) => openFile(path, line),
    image: imageData,
    copy: ({ text }) => vscode.env.clipboard.writeText(text),
    async command({ name }) {
      await vscode.commands.executeCommand(commands[name]);
    },
  };
}
