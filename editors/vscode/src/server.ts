// The connection to `ophan lsp`.

import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

import { program } from "./program";

export class Server {
  private client: LanguageClient | undefined;

  async restart(): Promise<void> {
    await this.stop();
    const command = program();
    this.client = new LanguageClient(
      "ophan",
      "Ophan",
      { command, args: ["lsp"] },
      {
        documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "angelscript" })),
        initializationOptions: () => vscode.workspace.getConfiguration("ophan"),
      },
    );
    try {
      await this.client.start();
    } catch {
      void offerSettings(`Cannot start \`${command} lsp\`. Install Ophan, or say where it is in \`ophan.path\`.`);
    }
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    if (client?.isRunning()) {
      await client.dispose();
    }
  }
}

async function offerSettings(message: string): Promise<void> {
  if (await vscode.window.showErrorMessage(message, "Open Settings")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "ophan.path");
  }
}
