import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, renameSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { changedPaths } from "../../src/git/diff.ts";
import { fingerprint } from "../../src/git/fingerprint.ts";
import { openProject } from "../../src/project/project.ts";
import { contentsOf, openRepository } from "../support/workspace.ts";

const FILES = { a: "one\n", "src/b": "two\n", ".gitignore": "*.tmp\n" };

/** The fingerprint differs from the last commit, and is the tree that committing everything then gives. */
async function expectTreeOfNextCommit(repository) {
  const tree = await repository.print();
  expect(tree).not.toBe(repository.headTree());
  repository.commit();
  expect(tree).toBe(repository.headTree());
}

const EDITS = {
  "a new file": ({ write }) => write({ "new/file": "x" }),
  "a deletion": ({ at }) => rmSync(at("a")),
  "a mode change": ({ at }) => chmodSync(at("a"), 0o755),
  "a file turned folder": ({ at, write }) => [rmSync(at("a")), write({ "a/inner": "x" })],
  "a folder turned link": ({ at }) => [renameSync(at("src"), at("lib")), symlinkSync("lib", at("src"))],
  "an intent to add": ({ write, git }) => [write({ c: "x" }), git("add", "-N", "c")],
  "a staged edit, edited again": ({ write, git }) => [write({ a: "2" }), git("add", "a"), write({ a: "3" })],
  "a tracked file that is ignored": ({ write, git, commit }) => {
    write({ "kept.tmp": "1" });
    git("add", "-f", "kept.tmp");
    commit();
    write({ "kept.tmp": "22" });
  },
  "odd names": ({ write, root }) => {
    write({ "line\nbreak": "x", "back\\slash": "x", ":(glob)*": "x", "-n": "x", 日本語: "x" });
    if (process.platform === "linux") writeFileSync(Buffer.from(`${root}/caf\xe9`, "latin1"), "x");
  },
};

describe("an edit", () => {
  it.each(Object.entries(EDITS))("is seen as git would commit it: %s", async (_name, edit) => {
    const repository = await openRepository(FILES);
    edit(repository);
    await expectTreeOfNextCommit(repository);
  });

  it.each(Object.entries(EDITS))("is seen alike when most that git tracks is evidence: %s", async (_name, edit) => {
    const evidence = Object.fromEntries([1, 2, 3, 4, 5, 6].map((run) => [`evidence/runs/${run}/journal.jsonl`, "x"]));
    const neighbours = { "evidence.md": "x", evidence0: "x", "src/evidence/a": "x", ".crucible/config.json": "{}" };
    const repository = await openRepository({ ...FILES, ...neighbours, ...evidence, ".crucible/active": "" });
    edit(repository);
    repository.write({ "src/evidence/new": "x", "evidence/runs/7/journal.jsonl": "x" });
    const tree = await repository.print();
    for (const path of ["evidence", ".crucible/active"]) rmSync(repository.at(path), { recursive: true });
    repository.commit();
    expect(tree).toBe(repository.headTree());
  });

  it("is seen when it keeps the size and falls in the second of the last git add", async () => {
    const { at, write, git, print } = await openRepository(FILES);
    const second = Math.floor(Date.now() / 1000) - 60;
    utimesSync(at("a"), second, second);
    git("add", "a");
    utimesSync(at(".git/index"), second, second);
    const before = await print();
    write({ a: "eno\n" });
    utimesSync(at("a"), second, second);
    expect(await print()).not.toBe(before);
  });

  it("is seen with its old time restored, though the config trusts that time", async () => {
    const { at, write, git, print, headTree } = await openRepository(FILES);
    git("config", "core.trustctime", "false");
    git("config", "core.checkStat", "minimal");
    utimesSync(at("a"), 1000, 1000);
    git("add", "a");
    write({ replacement: "eno\n" });
    renameSync(at("replacement"), at("a"));
    utimesSync(at("a"), 1000, 1000);
    expect(git("status", "--porcelain")).toBe("");
    expect(await print()).not.toBe(headTree());
  });

  it.each(["assume-unchanged", "skip-worktree"])("is seen under %s", async (mark) => {
    const { write, at, git, print, headTree, commit } = await openRepository(FILES);
    git("update-index", `--${mark}`, "a", "src/b");
    expect(await print()).toBe(headTree());
    write({ a: "edited" });
    rmSync(at("src/b"));
    const tree = await print();
    git("update-index", `--no-${mark}`, "a", "src/b");
    commit();
    expect(tree).toBe(headTree());
  });

  it("is seen in any sequence of writes, deletions and staging", async () => {
    const repository = await openRepository();
    const path = fc.constantFrom("a", "a.b", "a-", "a0", "d/a", "d/e/f", "d.x", "evidence.md", "evidence0/x", "é");
    const step = fc.tuple(fc.constantFrom("write", "write", "delete", "stage"), path, fc.string());
    const property = fc.asyncProperty(fc.array(step, { minLength: 3 }), async (steps) => {
      for (const [action, name, text] of steps) {
        if (action === "write") repository.write({ [name]: text });
        else if (action === "delete") rmSync(repository.at(name), { force: true });
        else repository.git("add", "-A");
      }
      const tree = await repository.print();
      repository.commit();
      expect(tree).toBe(repository.headTree());
    });
    await fc.assert(property, { seed: 1, numRuns: 12 });
  });
});

describe("what does not count", () => {
  it("is a touch, an ignored file, the evidence and the private files, committed or not", async () => {
    const { write, at, print, commit } = await openRepository(FILES);
    const before = await print();
    utimesSync(at("a"), 5, 5);
    write({ "x.tmp": "x", "evidence/runs/1": "x", ".crucible/active": "" });
    expect(await print()).toBe(before);
    commit();
    write({ "evidence/runs/1": "edited", "evidence/runs/2": "x" });
    expect(await print()).toBe(before);
    write({ "src/evidence/code": "x" });
    expect(await print()).not.toBe(before);
  });

  it("follows evidenceDir, even into an ignored folder", async () => {
    const config = { ".crucible/config.json": '{"evidenceDir": "docs/[é]"}', ".gitignore": "docs/*]\n" };
    const { write, print, headTree } = await openRepository(config);
    write({ "docs/[é]/run": "x" });
    expect(await print()).toBe(headTree());
    write({ "docs/é": "x" });
    expect(await print()).not.toBe(headTree());
  });

  it("never includes the config, even an ignored one", async () => {
    const { write, print } = await openRepository({ ".gitignore": ".crucible/\n" });
    const prints = [await print()];
    for (const text of ["{}", "{ }"]) {
      write({ ".crucible/config.json": text });
      prints.push(await print());
    }
    expect(new Set(prints).size).toBe(3);
  });

  it("is a commit and a clone, also with autocrlf and files committed with CRLF", async () => {
    const { write, print, commit, clone } = await openRepository(FILES);
    write({ dos: "a\r\nb\r\n", unix: "a\nb\n", "evidence/run": "x" });
    const tree = await print();
    commit();
    const copy = await clone("-c", "core.autocrlf=true");
    for (const name of ["dos", "unix"]) utimesSync(join(copy.root, name), 5, 5);
    expect(await fingerprint(copy)).toBe(tree);
  });

  it.each(["--sparse-index", "--no-sparse-index"])("is a file outside a sparse checkout (%s)", async (form) => {
    const { git, write, print, headTree } = await openRepository({ ...FILES, "lib/c": "x" });
    git("sparse-checkout", "set", "--cone", form, "lib");
    expect(await print()).toBe(headTree());
    write({ "src/b": "edited", "src/new": "x" });
    const tree = await print();
    git("add", "--sparse", "-A");
    expect(tree).toBe(git("write-tree"));
  });
});

describe("the user's repository", () => {
  it("keeps every byte, with staged work, a split index, a lock and hooks", async () => {
    const { git, write, at, root, print, keep, outside } = await openRepository(FILES);
    git("config", "core.splitIndex", "true");
    git("config", "core.untrackedCache", "true");
    write({ a: "staged" });
    git("add", "a");
    write({ a: "edited", new: "x", ".git/index.lock": "" });
    writeFileSync(at(".git/hooks/post-index-change"), `#!/bin/sh\ntouch '${outside}/ran'\n`, { mode: 0o755 });
    const [everything, gitFolder] = [contentsOf(root), contentsOf(at(".git"))];
    const tree = await print();
    expect(contentsOf(root)).toEqual(everything);
    expect(await keep()).toBe(tree);
    expect(contentsOf(at(".git"))).toEqual(gitFolder);
    expect(existsSync(join(outside, "ran"))).toBe(false);
  });

  it.each(["Pat Doe/my app (v2)", "evidence/tests", 'a:b/"c"\\d/é'])("may be at %s, with no commit", async (folder) => {
    const { keep, commit, headTree } = await openRepository(FILES, { folder, commit: false });
    const tree = await keep();
    commit();
    expect([tree, await keep()]).toEqual([headTree(), headTree()]);
  });

  it("may be in a conflict", async () => {
    const repository = await openRepository(FILES);
    const { git, write, commit, at } = repository;
    git("checkout", "-qb", "side");
    write({ a: "side" });
    rmSync(at("src/b"));
    commit();
    git("checkout", "-q", "main");
    write({ a: "main", "src/b": "edited" });
    commit();
    expect(() => git("merge", "side")).toThrow();
    await expectTreeOfNextCommit(repository);
  });

  it("may use SHA-256", async () => {
    const { git, outside } = await openRepository();
    const root = join(outside, "wide");
    git("init", "-q", "--object-format=sha256", root);
    writeFileSync(join(root, "a"), "x");
    const tree = await fingerprint(await openProject(root), { keep: true });
    git("-C", root, "add", "a");
    expect(tree).toBe(git("-C", root, "write-tree"));
  });

  it("may have a clean filter and safecrlf", async () => {
    const repository = await openRepository({ ".gitattributes": "*.up filter=up\n*.txt text\n" });
    repository.git("config", "filter.up.clean", "tr a-z A-Z");
    repository.git("config", "core.safecrlf", "true");
    repository.write({ "a.up": "text", "a.txt": "a\r\nb\n" });
    const tree = await repository.print();
    repository.git("-c", "core.safecrlf=false", "add", "-A");
    expect(tree).toBe(repository.git("write-tree"));
  });

  it("may have a FIFO where a tracked file was", async () => {
    const { at, print } = await openRepository(FILES);
    rmSync(at("a"));
    const without = await print();
    execFileSync("mkfifo", [at("a")]);
    expect(await print()).toBe(without);
  });

  it("stops with git's message when a required filter fails", async () => {
    const { git, write, print } = await openRepository({ ".gitattributes": "*.up filter=up\n" });
    git("config", "filter.up.clean", "false");
    git("config", "filter.up.required", "true");
    write({ "a.up": "x" });
    await expect(print()).rejects.toThrow("a.up");
  });

  it("goes on past folders that cannot be read, though git tracks a file in one", async () => {
    const { at, write, outside, crucible } = await openRepository({ ...FILES, "volume/.gitkeep": "" });
    write({ "closed/data": "x", "volume/data": "x", a: "edited" });
    // Nothing is closed to root, so it runs as nobody.
    const user = process.getuid() === 0 ? { uid: 65_534, gid: 65_534 } : {};
    if (user.uid) execFileSync("chown", ["-R", "65534:65534", outside]);
    for (const folder of ["closed", "volume"]) chmodSync(at(folder), 0);
    const { all } = await crucible(["verify", "--base", "HEAD", "--json"], user);
    for (const folder of ["closed", "volume"]) chmodSync(at(folder), 0o700);
    expect(all).toMatch(/"changed": \[\s*"a"\s*\]/);
  });

  it.each([".crucible", ".crucible/config.json"])("counts the config behind a link at %s", async (link) => {
    const { at, write, print, outside } = await openRepository(FILES);
    write({ "../library/.crucible/config.json": "{}" });
    mkdirSync(join(at(link), ".."), { recursive: true });
    symlinkSync(join(outside, "library", link), at(link));
    const before = await print();
    write({ "../library/.crucible/config.json": '{"tests":"allow"}' });
    expect(await print()).not.toBe(before);
  });

  it("leaves out the empty files that Claude Code's sandbox mounts over, until they have content", async () => {
    const { write, print, headTree } = await openRepository(FILES);
    write({ ".bashrc": "", ".claude/settings.json": "" });
    expect(await print()).toBe(headTree());
    write({ ".claude/settings.json": "{}" });
    expect(await print()).not.toBe(headTree());
  });
});

describe("a nested repository", () => {
  it("counts by its commit while clean, and shows each edit", async () => {
    const repository = await openRepository(FILES);
    const { write, nest, print, headTree, clone } = repository;
    write({ "lib/x": "1" });
    nest("lib");
    await expectTreeOfNextCommit(repository);
    const prints = [await print()];
    for (const text of ["2", "3"]) {
      write({ "lib/x": text });
      prints.push(await print());
    }
    expect(prints[0]).toBe(headTree());
    expect(new Set(prints).size).toBe(3);
    expect(await fingerprint(await clone())).toBe(headTree());
  });

  it("may have no commit, or be deleted", async () => {
    const { write, git, keep, project, nest, commit, at } = await openRepository(FILES);
    write({ "lib/x": "1" });
    git("init", "-q", "lib");
    const first = await keep();
    write({ "lib/x": "2" });
    expect(await changedPaths(project, first, await keep())).toEqual([{ path: "lib", status: "modified" }]);
    nest("lib");
    commit();
    rmSync(at("lib"), { recursive: true });
    expect(await changedPaths(project, first, await keep())).toEqual([{ path: "lib", status: "deleted" }]);
  });
});

it("leaves out a worktree that lies inside the project", async () => {
  const { git, write, print, headTree } = await openRepository(FILES);
  git("worktree", "add", "-q", ".claude/worktrees/side");
  write({ ".claude/worktrees/side/a": "edited there\n" });
  expect(await print()).toBe(headTree());
});
