import * as vscode from "vscode";

/** VS Code draws [label](target) in a popup as a link, a command: link too, and $(name) as an icon. */
export function inert(text: string): string {
  return text.replaceAll("](", "] (").replaceAll("$(", "$ (");
}

export function notify(text: string, ...actions: string[]): Thenable<string | undefined> {
  return vscode.window.showInformationMessage(inert(text), ...actions);
}

export function notifyError(text: string): void {
  void vscode.window.showErrorMessage(inert(text));
}
