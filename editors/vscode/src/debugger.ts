// Debugging: `ophan dap` for a launch, and a running game's own adapter for an attach.

import { existsSync } from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";

import { program } from "./program";

export function registerDebugger(): vscode.Disposable[] {
  return [
    vscode.debug.registerDebugAdapterDescriptorFactory("ophan", { createDebugAdapterDescriptor: adapter }),
    vscode.debug.registerDebugConfigurationProvider("ophan", { resolveDebugConfiguration: complete }),
  ];
}

function adapter({ configuration, workspaceFolder }: vscode.DebugSession): vscode.DebugAdapterDescriptor {
  return configuration.request === "attach"
    ? new vscode.DebugAdapterServer(Number(configuration.port), "127.0.0.1")
    : new vscode.DebugAdapterExecutable(program(), ["dap"], { cwd: workspaceFolder?.uri.fsPath });
}

/** With no `launch.json`, F5 debugs the active script, or the game that it belongs to. */
function complete(
  _folder: vscode.WorkspaceFolder | undefined,
  given: vscode.DebugConfiguration,
): vscode.DebugConfiguration | null {
  const settings = vscode.workspace.getConfiguration("ophan");
  const defaults = { includePaths: settings.get<string[]>("includePaths"), defines: settings.get<string[]>("defines") };
  if (given.request) {
    return { ...defaults, ...given };
  }
  const document = vscode.window.activeTextEditor?.document;
  if (document?.languageId !== "angelscript") {
    // This opens `launch.json`.
    return null;
  }
  const target = gameAround(document.fileName) ?? document.fileName;
  return { ...defaults, ...given, type: "ophan", request: "launch", name: path.basename(target), program: target };
}

function gameAround(file: string): string | undefined {
  const folder = path.dirname(file);
  if (existsSync(path.join(folder, "ophan.toml"))) {
    return folder;
  }
  return folder === file ? undefined : gameAround(folder);
}
