// Saves a file that Pillion has edited in its buffer, without formatting it.
import * as vscode from "vscode";
import type { Empty, Files } from "../protocol";
import type { Typing } from "./typing";

const rewriters = [
  "editor.formatOnSave",
  "editor.codeActionsOnSave",
  "files.trimTrailingWhitespace",
  "files.insertFinalNewline",
  "files.trimFinalNewlines",
];

export async function save({ paths }: Files, typing: Typing): Promise<Empty> {
  for (const path of paths) {
    const name = String(vscode.Uri.file(path));
    const document = vscode.workspace.textDocuments.find(({ uri }) => String(uri) === name);
    if (document?.isDirty) await saveAsItIs(document, typing);
    if (document?.isDirty) throw new Error(`VS Code did not save ${path}`);
  }
  return {};
}

/** Only a command skips the formatters, and it acts on the active editor, which is never taken from someone who types. */
async function saveAsItIs(document: vscode.TextDocument, typing: Typing): Promise<void> {
  const previous = vscode.window.activeTextEditor;
  const command = () => vscode.commands.executeCommand("workbench.action.files.saveWithoutFormatting");
  if (previous?.document === document) {
    await command();
  } else if (!isRewrittenOnSave(document)) {
    await document.save();
  } else if (typing.paused) {
    await vscode.window.showTextDocument(document, { preserveFocus: true });
    await command();
    if (previous?.document.uri.scheme === "file")
      await vscode.window.showTextDocument(previous.document, { viewColumn: previous.viewColumn, preserveFocus: true });
  }
}

function isRewrittenOnSave(document: vscode.TextDocument): boolean {
  const settings = vscode.workspace.getConfiguration(undefined, document);
  return rewriters.some((name) => {
    const value = settings.get<boolean | object | null>(name);
    return typeof value === "object" ? Object.keys(value ?? {}).length > 0 : value;
  });
}
