import * as vscode from "vscode";

const pauseMs = 2000;

/** Typing knows whether the user is at work in a file, when an editor that opened would take their keys. */
export class Typing {
  private last = 0;

  register(): vscode.Disposable {
    return vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      const active = document === vscode.window.activeTextEditor?.document;
      if (active && contentChanges.length > 0 && document.isDirty && !document.uri.scheme.startsWith("pillion-"))
        this.last = Date.now();
    });
  }

  get paused(): boolean {
    return Date.now() - this.last > pauseMs;
  }
}
