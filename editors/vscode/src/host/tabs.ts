import * as vscode from "vscode";

const lingerMs = 20_000;

/** Tabs lends a file a background tab for a while. TypeScript's server, among others, checks no file without one. */
export class Tabs {
  private readonly lent = new Map<string, NodeJS.Timeout>();

  has(uri: vscode.Uri): boolean {
    this.lent.get(String(uri))?.refresh();
    return tabsOf(uri).length > 0;
  }

  async lend(uri: vscode.Uri): Promise<void> {
    const options = { background: true, preserveFocus: true, preview: false };
    await vscode.commands.executeCommand("vscode.openWith", uri, "default", options);
    clearTimeout(this.lent.get(String(uri)));
    this.lent.set(
      String(uri),
      setTimeout(() => this.takeBack(uri), lingerMs),
    );
  }

  /** A tab that is on show, pinned or typed in has become the user's. */
  private takeBack(uri: vscode.Uri): void {
    this.lent.delete(String(uri));
    const unused = tabsOf(uri).filter((tab) => !tab.isActive && !tab.isDirty && !tab.isPinned);
    void vscode.window.tabGroups.close(unused, true);
  }
}

function tabsOf(uri: vscode.Uri): vscode.Tab[] {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .filter(({ input }) => input instanceof vscode.TabInputText && String(input.uri) === String(uri));
}
