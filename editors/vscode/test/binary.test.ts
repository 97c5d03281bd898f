import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { after, test } from "node:test";

import { findBinary, PROGRAM } from "../src/binary";

const workspace = mkdtempSync(path.join(tmpdir(), "widthlint-"));
after(() => {
  rmSync(workspace, { recursive: true });
});

function install(folder: string): string {
  const program = path.join(workspace, folder, PROGRAM);
  mkdirSync(path.dirname(program), { recursive: true });
  writeFileSync(program, "", { mode: 0o755 });
  return program;
}

const chosen = install("my tools");
const inEnvironment = install(".venv/bin");
const onPath = install("bin");
const places = {
  setting: "",
  workspace,
  python: path.join(workspace, ".venv/bin/python"),
  searchPath: [workspace, path.dirname(onPath)].join(path.delimiter),
};

void test("the setting comes first, and may be relative", () => {
  assert.equal(findBinary({ ...places, setting: chosen }), chosen);
  assert.equal(findBinary({ ...places, setting: path.join("my tools", PROGRAM) }), chosen);
});

void test("a wrong setting is named, not passed over", () => {
  assert.throws(() => findBinary({ ...places, setting: "my tools" }), /widthlint\.path names/);
});

void test("the Python environment comes before PATH", () => {
  assert.equal(findBinary(places), inEnvironment);
  assert.equal(findBinary({ ...places, python: path.join(workspace, "other/python") }), onPath);
});

void test("with no program anywhere, the message says what to do", () => {
  assert.throws(() => findBinary({ ...places, python: undefined, searchPath: "" }), /Install it/);
});
