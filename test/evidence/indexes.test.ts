import { existsSync, mkdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import glob from "fast-glob";
import { expect, it } from "vitest";
import { prepareEvidenceRoot } from "../../src/evidence/folders.ts";
import { indexAll, indexRun } from "../../src/evidence/indexes.ts";
import { scratchFolder, writeFiles } from "../support/project.ts";

function evidenceWith(...paths: string[]) {
  const root = scratchFolder();
  prepareEvidenceRoot(root);
  writeFiles(root, Object.fromEntries(paths.map((path) => [path, "artifact"])));
  const read = (path: string) => readFileSync(join(root, path), "utf8");
  return { root, read, items: (folder: string) => read(`${folder}/INDEX.md`).match(/^- .*/gm) };
}

function unindexedFolders(root: string, runId: string) {
  const folders = glob.sync([`*/${runId}`, `*/${runId}/**`], { cwd: root, onlyDirectories: true }).sort();
  return folders.filter((folder) => !["README.md", "INDEX.md"].every((name) => existsSync(join(root, folder, name))));
}

it("indexes one run, and names the others without entering them", async () => {
  const { root, read, items } = evidenceWith("prd/r1/a.md", "prd/r2/a.md", "prd/r2/baseline/b.txt");
  expect(unindexedFolders(root, "r2")).toEqual(["prd/r2", "prd/r2/baseline"]);
  await indexRun(root, "r2");
  expect(unindexedFolders(root, "r2")).toEqual([]);
  expect(unindexedFolders(root, "r1")).toEqual(["prd/r1"]);
  expect(items("prd/r2")).toEqual(["- [a.md](a.md)", "- [baseline/](baseline/INDEX.md)"]);
  expect(items("prd")).toEqual(["- [r1/](r1/INDEX.md)", "- [r2/](r2/INDEX.md)"]);
  expect(items(".")).toEqual([expect.stringContaining("[prd/](prd/INDEX.md): The task")]);
  expect(read("prd/r2/README.md")).toContain("The task and the criteria");
  rmSync(join(root, "prd/r2/baseline/README.md"));
  expect(unindexedFolders(root, "r2")).toEqual(["prd/r2/baseline"]);
  await indexRun(root, "r2");
  expect(unindexedFolders(root, "r2")).toEqual([]);
});

it("indexes the whole tree, and then rewrites only what changed", async () => {
  const { root, items } = evidenceWith("robust-trials/trial-01/plan.md", "prd/r1/a.md");
  const identity = () => statSync(join(root, "robust-trials/trial-01/INDEX.md")).ino;
  expect(await indexAll(root)).toEqual({ folders: 5, files: 2 });
  const before = identity();
  writeFiles(root, { "prd/r1/b.md": "artifact" });
  expect(await indexAll(root)).toEqual({ folders: 5, files: 3 });
  expect(identity()).toBe(before);
  expect(items("prd/r1")).toHaveLength(2);
});

it("leaves out locks and unfinished writes, and keeps odd names as text", async () => {
  const { root, items } = evidenceWith("runs/r1/yarn.lock", "runs/r1/a.txt.3141592653", "runs/r1/<b>[x](y)\n# z");
  mkdirSync(join(root, "runs/r1/journal.jsonl.lock"));
  await indexRun(root, "r1");
  expect(items("runs/r1")).toEqual([
    "- [\\<b\\>\\[x\\](y) \\# z](%3Cb%3E%5Bx%5D%28y%29%0A%23%20z)",
    "- [yarn.lock](yarn.lock)",
  ]);
});

it("never overwrites an artifact that is named like an index", async () => {
  const { root, read, items } = evidenceWith("validation-artifacts/r1/README.md");
  await indexRun(root, "r1");
  expect(read("validation-artifacts/r1/README.md")).toBe("artifact");
  expect(items("validation-artifacts/r1")).toEqual(["- [README.md](README.md)"]);
  expect(unindexedFolders(root, "r1")).toEqual([]);
});
