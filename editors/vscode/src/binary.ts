import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";

export const PROGRAM = process.platform === "win32" ? "widthlint.exe" : "widthlint";

/** Where widthlint may be, in order of preference. */
export interface Places {
  /** The value of `widthlint.path`. */
  setting: string;
  /** What a relative setting starts from. */
  workspace: string | undefined;
  /** The interpreter of the active Python environment. */
  python: string | undefined;
  /** The value of `PATH`. */
  searchPath: string;
}

/** Throws an error that says what to do when there is no program to run. */
export function findBinary({ setting, workspace, python, searchPath }: Places): string {
  if (setting !== "" && setting !== "widthlint") {
    const chosen = path.resolve(workspace ?? homedir(), setting.replace(/^~(?=[\\/])/, homedir));
    if (!isProgram(chosen)) {
      throw new Error(`the setting widthlint.path names ${chosen}, which is not a program.`);
    }
    return chosen;
  }
  // Conda on Windows keeps programs in Scripts, below the interpreter.
  const environment = python ? [path.dirname(python), path.join(python, "..", "Scripts")] : [];
  const found = [...environment, ...searchPath.split(path.delimiter)]
    .filter((folder) => path.isAbsolute(folder))
    .map((folder) => path.join(folder, PROGRAM))
    .find(isProgram);
  if (found === undefined) {
    throw new Error(
      "it is neither in the active Python environment nor on PATH. Install it, or set widthlint.path.",
    );
  }
  return found;
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
