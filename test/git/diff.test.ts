import { chmodSync, renameSync, rmSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { changedPaths, diffTrees, explainIgnored, hiddenNewPaths } from "../../src/git/diff.ts";
import { hasTree, treeOfRef } from "../../src/git/tree-store.ts";
import { withWorkingTree } from "../../src/git/working-tree.ts";
import { contentsOf, openRepository } from "../support/workspace.ts";

describe("the diff", () => {
  it("lists a rename as two changes, and a mode change as one", async () => {
    const { project, at, keep } = await openRepository({ old: "x", run: "y" });
    const start = await keep();
    renameSync(at("old"), at("néw"));
    chmodSync(at("run"), 0o755);
    expect(await changedPaths(project, start, await keep())).toEqual([
      { path: "néw", status: "added" },
      { path: "old", status: "deleted" },
      { path: "run", status: "modified" },
    ]);
  });

  it("gives each file its own whole patch, whatever the attributes and config say", async () => {
    const { project, at, write, keep, git } = await openRepository({
      ".gitattributes": "* -diff\n",
      d: "1\n",
      link: "1\n",
    });
    git("config", "diff.external", "false");
    const start = await keep();
    for (const name of ["d", "link"]) rmSync(at(name));
    symlinkSync("elsewhere", at("link"));
    const long = "日本語\n".repeat(40_000);
    write({ "d/x": "inner\n", "d.x": "diff --git a/z b/z\n", empty: "", long, "z z": "last\n", "bin.png": "\0" });
    const { files } = await diffTrees(project, start, await keep());
    const patches = Object.fromEntries(files.map(({ path, patch }) => [path, patch]));
    expect(patches.d).toContain("\n-1\n");
    expect(patches["d/x"]).toContain("\n+inner\n");
    expect(patches["d.x"]).toContain("\n+diff --git a/z b/z\n");
    expect(patches.empty).toContain("new file mode");
    expect(patches.link).toMatch(/\n-1\n[^]*\n\+elsewhere\n/);
    expect(patches.long.match(/^\+日本語$/gm)).toHaveLength(40_000);
    expect(patches["z z"]).toMatch(/^diff --git a\/z z b\/z z\n[^]*\+last\n$/);
  });

  it("leaves out large files, binaries and cloned repositories, and says why", async () => {
    const { project, write, keep, git, at } = await openRepository({ text: "old\n" });
    const start = await keep();
    write({ big: "x\n".repeat(1_500_000), huge: "", image: "\x89PNG\0", text: "new\n" });
    truncateSync(at("huge"), 33 * 1024 * 1024);
    git("clone", "-q", ".", "lib");
    const { files, leftOut } = await diffTrees(project, start, await keep());
    expect(leftOut).toEqual([
      { path: "big", reason: "its change is larger than 1 MB" },
      { path: "huge", reason: "too large to keep, or no longer stored" },
      { path: "image", reason: "binary" },
      { path: "lib", reason: "nested repository" },
    ]);
    expect(files).toHaveLength(5);
    expect(files.filter(({ patch }) => patch)).toEqual([
      { path: "text", status: "modified", patch: expect.stringContaining("-old\n+new\n") },
    ]);
  });

  it("shows the few changed lines of a large file, and none of one that was rewritten", async () => {
    const lock = (word) => Array.from({ length: 200_000 }, (_, index) => `"package ${index}": "${word}"\n`).join("");
    const { project, write, keep } = await openRepository({ lock: lock("old"), rewritten: lock("old"), z: "1\n" });
    const start = await keep();
    write({ lock: lock("old").replace(' 9000": "old"', ' 9000": "new"'), rewritten: lock("new"), z: "2\n" });
    const { files, leftOut } = await diffTrees(project, start, await keep());
    expect(files.map(({ patch }) => patch?.match(/^\+[^+].*/gm))).toEqual([
      ['+"package 9000": "new"'],
      undefined,
      ["+2"],
    ]);
    expect(leftOut).toEqual([{ path: "rewritten", reason: "its change is larger than 1 MB" }]);
  });

  it.each([
    ["UTF-16 with a mark", (text) => Buffer.from(`\uFEFF${text}`, "utf16le")],
    ["UTF-16 without one", (text) => Buffer.from(text, "utf16le")],
    ["big-endian UTF-16", (text) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16()],
    ["UTF-8", (text) => text],
  ])("shows source in %s, with a NUL in a string, as text", async (_, encode) => {
    const { project, write, keep } = await openRepository({ "a.ps1": encode('$separator = "\0"\n$a = "old"\n') });
    const start = await keep();
    write({ "a.ps1": encode('$separator = "\0"\n$a = "né"\n'), "b.ps1": encode("$b = 1\n"), c: "plain\n" });
    const { files } = await diffTrees(project, start, await keep(), { withText: () => true });
    expect(files.map(({ patch }) => patch.replace(/^[^]*@@\n/, ""))).toEqual([
      ' $separator = "␀"\n-$a = "old"\n+$a = "né"\n',
      "+$b = 1\n",
      "+plain\n",
    ]);
    expect(files[0].text).toContain("né");
  });

  it("says so when only a file's encoding changed", async () => {
    const { project, write, keep } = await openRepository({ a: "text\n" });
    const start = await keep();
    write({ a: Buffer.from("\uFEFFtext\n", "utf16le") });
    const { leftOut } = await diffTrees(project, start, await keep());
    expect(leftOut).toEqual([{ path: "a", reason: "only its encoding changed" }]);
  });

  it("still works after git has pruned the staged file that the start tree held", async () => {
    const { project, write, keep, git } = await openRepository({ "src/a": "committed\n" });
    write({ "src/a": "staged\n" });
    git("add", "-A");
    git("write-tree");
    const start = await keep();
    git("reset", "-q", "--hard");
    git("gc", "-q", "--prune=now");
    expect(await hasTree(project, start)).toBe(true);
    expect((await diffTrees(project, start, await keep())).files[0].patch).toContain("-staged\n+committed\n");
  });
});

describe("stale files", () => {
  const staleFiles = (project, tree, leftovers) => withWorkingTree(project, (now) => now.changedSince(tree, leftovers));

  it("are named without writing in the project, when the tree was kept", async () => {
    const { project, write, keep, print, root } = await openRepository({ a: "1" });
    write({ b: "1" });
    const kept = await keep();
    expect(await staleFiles(project, kept, {})).toEqual([]);
    write({ a: "2" });
    const notKept = await print();
    write({ c: "1", log: "x" });
    const before = contentsOf(root);
    expect(await staleFiles(project, kept, { log: "" })).toEqual(["a", "c"]);
    expect(await staleFiles(project, notKept, {})).toBeUndefined();
    expect(await hasTree(project, notKept)).toBe(false);
    expect(contentsOf(root)).toEqual(before);
  });

  it("are found in a clone through the commit that added the evidence", async () => {
    const { project, write, commit, clone, git } = await openRepository({ a: "1" });
    write({ b: "1", log: "x", "evidence/run": "x" });
    const leftovers = { log: git("hash-object", "log") };
    const tree = await withWorkingTree(project, (now) => now.fingerprint(leftovers));
    commit();
    write({ a: "2", "evidence/later": "x" });
    commit();
    expect(await staleFiles(await clone(), tree, leftovers)).toEqual(["a"]);
  });
});

it("shows new paths hidden by rules that are not in the tree", async () => {
  const { project, write, git, home, keep } = await openRepository({ ".gitignore": "dist/\n", "src/a": "1" });
  writeFileSync(join(home, "rules"), "*.mine\n");
  git("config", "core.excludesFile", join(home, "rules"));
  write({ ".git/info/exclude": "secret.js\nevidence\n", "src/secret.js": "x", ":a.mine": "x", "dist/out": "x" });
  write({ "cache/.gitignore": "*\n", "cache/x": "x", "evidence/run": "x" });
  await keep();
  const hidden = hiddenNewPaths(await explainIgnored(project));
  expect(hidden).toEqual(expect.arrayContaining([":a.mine", "src/secret.js", "cache/x"]));
  expect(hidden.join()).not.toMatch(/dist|evidence|crucible/);
});

describe("the tree of a ref", () => {
  it("is the fingerprint of that commit, with an ignored config as it is now", async () => {
    const files = { a: "1", "evidence/run": "x", ".gitignore": ".crucible\n", ".crucible/config.json": "{}" };
    const { project, write, commit, git, keep } = await openRepository(files);
    git("tag", "-am", "first", "v1");
    write({ a: "2" });
    commit();
    const base = await treeOfRef(project, "v1");
    expect(base.commit).toBe(git("rev-parse", "HEAD~1"));
    expect(await changedPaths(project, base.tree, await keep())).toEqual([{ path: "a", status: "modified" }]);
  });

  it.each(["nowhere", "--all", "", "HEAD:a", "^HEAD"])("is refused for %j", async (ref) => {
    const { project } = await openRepository({ a: "1" });
    await expect(treeOfRef(project, ref)).rejects.toThrow("names no commit");
  });
});
