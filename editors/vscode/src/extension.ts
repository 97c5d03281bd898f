import type { PythonExtension } from "@vscode/python-extension";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

import { findBinary } from "./binary";

const LANGUAGES = ["rust", "python", "c", "cpp", "cuda-cpp"];
const DOCUMENTS = [
  ...["file", "untitled"].flatMap((scheme) => LANGUAGES.map((language) => ({ scheme, language }))),
  // VS Code has no language for HIP.
  { scheme: "file", pattern: "**/*.hip" },
];

let client: LanguageClient | undefined;
/** Restarts wait for each other, so that two servers never run at once. */
let lastRestart = Promise.resolve();

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("widthlint", { log: true });
  const python = await pythonExtension(log);
  const restart = (): Promise<void> =>
    (lastRestart = lastRestart
      .then(stop)
      .then(() => start(python, log))
      .catch((error: unknown) => {
        explain(error, log);
      }));

  context.subscriptions.push(
    log,
    vscode.commands.registerCommand("widthlint.restart", restart),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("widthlint.path")) {
        await restart();
      }
    }),
  );
  if (python) {
    context.subscriptions.push(python.environments.onDidChangeActiveEnvironmentPath(restart));
  }
  await restart();
}

export function deactivate(): Promise<void> {
  return lastRestart.then(stop);
}

async function start(
  python: PythonExtension | undefined,
  log: vscode.LogOutputChannel,
): Promise<void> {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri;
  const environment = await python?.environments.resolveEnvironment(
    python.environments.getActiveEnvironmentPath(folder),
  );
  const command = findBinary({
    setting: vscode.workspace.getConfiguration("widthlint").get("path", ""),
    workspace: folder?.fsPath,
    python: environment?.executable.uri?.fsPath,
    searchPath: process.env.PATH ?? "",
  });
  log.info(`Running ${command} server`);
  client = new LanguageClient(
    "widthlint",
    { command, args: ["server"] },
    { documentSelector: DOCUMENTS, outputChannel: log },
  );
  await client.start();
}

async function stop(): Promise<void> {
  const last = client;
  client = undefined;
  if (last?.isRunning()) {
    await last.dispose();
  }
}

async function pythonExtension(log: vscode.LogOutputChannel): Promise<PythonExtension | undefined> {
  // A workspace chooses its own environment, and so could choose what is run.
  if (!vscode.workspace.isTrusted) {
    return undefined;
  }
  try {
    return await vscode.extensions.getExtension<PythonExtension>("ms-python.python")?.activate();
  } catch (error) {
    log.warn("The Python extension did not start, so its environment is not searched.", error);
    return undefined;
  }
}

function explain(error: unknown, log: vscode.LogOutputChannel): void {
  const reason = error instanceof Error ? error.message : String(error);
  const message = `Cannot start widthlint: ${reason}`;
  log.error(message);
  void vscode.window.showErrorMessage(message);
}
