import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

/** Like RETURNN, takes a `.config` file for Python when it starts with `#!`. */
async function recognise(document: vscode.TextDocument): Promise<void> {
  const isConfig = document.fileName.endsWith(".config") && document.lineAt(0).text.startsWith("#!");
  if (isConfig && document.languageId !== "returnn" && document.languageId !== "python") {
    await vscode.languages.setTextDocumentLanguage(document, "returnn");
  }
  if (client === undefined && (isConfig || ["returnn", "python"].includes(document.languageId))) {
    await start();
  }
}

async function start(): Promise<void> {
  const command = vscode.workspace.getConfiguration("returnn-lint").get("path", "returnn-lint");
  const documentSelector = ["returnn", "python"].flatMap((language) =>
    ["file", "untitled"].map((scheme) => ({ language, scheme })),
  );
  client = new LanguageClient("returnn-lint", { command, args: ["server"] }, { documentSelector });
  try {
    await client.start();
  } catch {
    void vscode.window.showErrorMessage(`Cannot start '${command}'. Install it, or set returnn-lint.path.`);
  }
}

export function activate(context: vscode.ExtensionContext): void {
  context.subscriptions.push(
    vscode.workspace.onDidOpenTextDocument(recognise),
    vscode.workspace.onDidSaveTextDocument(recognise),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (client !== undefined && change.affectsConfiguration("returnn-lint.path")) {
        await deactivate();
        await start();
      }
    }),
  );
  vscode.workspace.textDocuments.forEach(recognise);
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) {
    await client.stop();
  }
}
