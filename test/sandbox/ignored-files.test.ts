import { rmSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { ignoredChangedSince, ignoredStamp } from "../../src/sandbox/ignored-files.ts";
import { lockfilesWithLostDependencies } from "../../src/sandbox/lockfiles.ts";
import { openRepository } from "../support/workspace.ts";

/** A moment after all that was written so far, and before all that follows, by the file system's coarser clock. */
async function moment() {
  const now = Date.now();
  await sleep(25);
  return now + 1;
}

it("changes the stamp with each ignored file, and with nothing else", async () => {
  const files = { ".gitignore": "deps\nnode_modules\n", "deps/a": "1", "deps/b": "1", "../library/c": "1" };
  const { project, write, at, nest, keep, outside } = await openRepository(files);
  write({ "nested/.gitignore": "out", "nested/out": "1" });
  nest("nested");
  symlinkSync(join(outside, "library"), at("node_modules"));
  const stamps = [await ignoredStamp(project, await keep())];
  write({ source: "", "evidence/.gitignore": "*", "evidence/run": "" });
  expect(await ignoredStamp(project, await keep())).toBe(stamps[0]);
  const { mtime } = statSync(at("deps/a"));
  await moment();
  for (const change of [
    () => (write({ "deps/a": "2" }), utimesSync(at("deps/a"), mtime, mtime)),
    () => rmSync(at("deps/b")),
    () => write({ "nested/out": "2" }),
    () => write({ "../library/c": "2" }),
  ]) {
    change();
    stamps.push(await ignoredStamp(project, await keep()));
  }
  expect(new Set(stamps).size).toBe(5);
});

it("names the ignored files that changed, and the folder of one that was removed", async () => {
  const { project, write, at, keep } = await openRepository({ ".gitignore": "deps", "deps/a/x": "", "deps/b/x": "" });
  const since = await moment();
  write({ "deps/a/new": "", source: "" });
  rmSync(at("deps/b/x"));
  expect((await ignoredChangedSince(project, await keep(), since)).sort()).toEqual(["deps/a/new", "deps/b/"]);
});

const lock = (own, dependency) =>
  JSON.stringify({
    name: "app",
    version: own,
    packages: { "": { name: "app", version: own }, "node_modules/x": { version: dependency } },
  });

it.each([
  ["an upgrade", { "package-lock.json": lock("1", "2"), "node_modules/x": "2" }, ["package-lock.json"]],
  ["a lockfile that was not installed", { "package-lock.json": lock("1", "2") }, []],
  [
    "new spacing beside an edited dependency",
    { "package-lock.json": `${lock("1", "1")}\n`, "node_modules/x": "2" },
    [],
  ],
  ["the project's own version", { "package-lock.json": lock("2", "1"), "node_modules/x": "2" }, []],
  ["a Cargo upgrade, which keeps the old version", { "Cargo.lock": "2", "node_modules/x": "2" }, []],
  ["a Python environment outside the project", { "requirements.txt": "x==2" }, ["requirements.txt"]],
])("knows which old dependencies are gone after %s", async (_, work, expected) => {
  const files = { ".gitignore": "node_modules", "package-lock.json": lock("1", "1"), "node_modules/x": "1" };
  const { project, write, keep } = await openRepository(files);
  const [baseTree, sinceMs] = [await keep(), await moment()];
  write(work);
  expect(await lockfilesWithLostDependencies(project, { baseTree, tree: await keep(), sinceMs })).toEqual(expected);
});
