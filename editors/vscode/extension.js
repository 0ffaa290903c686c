// Starts `syncd lsp` for each workspace folder that has a .syncd.yaml.
const fs = require("node:fs");
const path = require("node:path");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let clients = [];
let lastRestart = Promise.resolve();

async function startClient(folder, outputChannel) {
  const top = folder.uri.fsPath;
  const command = vscode.workspace.getConfiguration("syncd", folder).get("path") || "syncd";
  const server = { command, args: ["lsp"], options: { cwd: top } };
  // By pattern and not by language, as other extensions claim some YAML files as their own.
  const pattern = `${top.replace(/[[\]{}*?]/g, "[$&]")}/**/*.{yaml,yml,md,mdc,json,jsonl,csv}`;
  const client = new LanguageClient("syncd", "syncd", server, {
    documentSelector: [{ scheme: "file", pattern }],
    workspaceFolder: folder,
    outputChannel,
  });
  try {
    await client.start();
    clients.push(client);
  } catch {
    offerSettings(`Could not start "${command} lsp". Install syncd, or set syncd.path.`);
  }
}

async function offerSettings(message) {
  if (await vscode.window.showErrorMessage(message, "Open Settings")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "syncd.path");
  }
}

async function stopClients() {
  const running = clients;
  clients = [];
  await Promise.allSettled(running.map((client) => client.stop()));
}

async function restartClients(outputChannel) {
  await stopClients();
  for (const folder of vscode.workspace.workspaceFolders ?? []) {
    if (fs.existsSync(path.join(folder.uri.fsPath, ".syncd.yaml"))) {
      await startClient(folder, outputChannel);
    }
  }
}

function activate(context) {
  const outputChannel = vscode.window.createOutputChannel("syncd");
  // One restart at a time, or two quick changes would leave two servers for a folder.
  const restart = () => (lastRestart = lastRestart.then(() => restartClients(outputChannel)));
  context.subscriptions.push(
    outputChannel,
    vscode.commands.registerCommand("syncd.restart", restart),
    vscode.workspace.onDidChangeWorkspaceFolders(restart),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("syncd.path")) restart();
    }),
  );
  return restart();
}

module.exports = { activate, deactivate: stopClients };
