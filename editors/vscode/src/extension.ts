// Starts the language server and offers the debugger. Both are the `ophan` program.

import * as vscode from "vscode";

import { registerDebugger } from "./debugger";
import { Server } from "./server";

const server = new Server();

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  context.subscriptions.push(
    ...registerDebugger(),
    vscode.commands.registerCommand("ophan.restartServer", () => server.restart()),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("ophan")) {
        await server.restart();
      }
    }),
  );
  await server.restart();
}

export function deactivate(): Promise<void> {
  return server.stop();
}
