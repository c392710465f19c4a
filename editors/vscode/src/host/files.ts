import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import * as vscode from "vscode";
import type { ImageFile } from "../protocol";

export async function openFile(path: string, line?: number): Promise<void> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  const found = folders.map((folder) => resolve(folder.uri.fsPath, path)).find((candidate) => existsSync(candidate));
  if (!found) throw new Error(`There is no file ${path}.`);
  const uri = vscode.Uri.file(found);
  if ((await vscode.workspace.fs.stat(uri)).type & vscode.FileType.Directory) {
    await vscode.commands.executeCommand("revealInExplorer", uri);
    return;
  }
  const selection = line ? new vscode.Range(line - 1, 0, line - 1, 0) : undefined;
  await vscode.commands.executeCommand("vscode.open", uri, { selection });
}

/** OpenConfig opens one of the user's own files, which starts as the template if it is missing. */
export async function openConfig(path: string, template: string): Promise<void> {
  if (!existsSync(path)) {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await writeFile(path, template, { flag: "wx", mode: 0o600 });
  }
  await vscode.window.showTextDocument(vscode.Uri.file(path));
}

/** The view gets images as data, so that its policy can refuse every address. */
export async function imageData({ path, mime }: ImageFile): Promise<string> {
  if (!/^image\/[\w.+-]+$/.test(mime)) throw new Error(`${mime} is not an image type.`);
  return `data:${mime};base64,${await readFile(path, "base64")}`;
}
