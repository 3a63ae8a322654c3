// Finds the `ophan` program.

import * as path from "node:path";
import * as vscode from "vscode";

/** A bare name is looked for on the PATH, and a relative path in the workspace. */
export function program(): string {
  const setting = vscode.workspace.getConfiguration("ophan").get<string>("path") || "ophan";
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  return folder === undefined || path.basename(setting) === setting ? setting : path.resolve(folder, setting);
}
