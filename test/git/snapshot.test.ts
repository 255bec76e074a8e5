import { mkdirSync, rmSync, symlinkSync, truncateSync } from "node:fs";
import { expect, it } from "vitest";
import { git as gitIn } from "../../src/git/git.ts";
import { fingerprint } from "../../src/git/fingerprint.ts";
import { storeOf, withPrivateIndex, withStore } from "../../src/git/private-index.ts";
import { withWorkingTree } from "../../src/git/working-tree.ts";
import { writeFiles } from "../support/project.ts";
import { openRepository } from "../support/workspace.ts";

it("keeps a copy of each file, but only the hash of a huge one", async () => {
  const { project, write, at, keep } = await openRepository();
  write({ small: "text", huge: "" });
  truncateSync(at("huge"), 32 * 1024 * 1024 + 1);
  const tree = await keep();
  const inStore = (...args) => gitIn(withStore(project), args);
  expect(await inStore("ls-tree", "--name-only", tree)).toBe("huge\nsmall\n");
  expect(await inStore("cat-file", "blob", `${tree}:small`)).toBe("text");
  await expect(inStore("cat-file", "-e", `${tree}:huge`)).rejects.toThrow();
});

it("leaves out an edit to a private file that was committed", async () => {
  const { write, print } = await openRepository({ a: "1", ".crucible/active": "1" });
  const before = await print();
  write({ ".crucible/active": "edited" });
  expect(await print()).toBe(before);
});

it("sees that an unwatched file gave way to an empty folder", async () => {
  const { git, at, print } = await openRepository({ a: "1", b: "1" });
  git("update-index", "--assume-unchanged", "a");
  rmSync(at("a"));
  const without = await print();
  mkdirSync(at("a"));
  expect(await print()).toBe(without);
});

it("still sees edits when .crucible is a link to a folder", async () => {
  const { outside, at, write, print } = await openRepository({ a: "1" });
  writeFiles(outside, { "settings/config.json": "{}" });
  symlinkSync("../settings", at(".crucible"));
  const before = await print();
  write({ a: "edited" });
  expect(await print()).not.toBe(before);
});

it("sees an unwatched edit inside a sparse checkout, however the config spells true", async () => {
  const { git, write, print, headTree } = await openRepository({ "lib/a": "1", "src/b": "1" });
  git("sparse-checkout", "set", "--cone", "lib");
  git("config", "--worktree", "core.sparseCheckout", "yes");
  git("update-index", "--assume-unchanged", "lib/a");
  expect(await print()).toBe(headTree());
  write({ "lib/a": "edited" });
  expect(await print()).not.toBe(headTree());
});

it("does not read the old name of a renamed file as a line of git's status", async () => {
  const { git, print } = await openRepository({ a: "1", "3D a": "2" });
  git("mv", "3D a", "b");
  expect(await print()).toBe(git("write-tree"));
});

it("copies into the store what git could drop: what is only staged, and in a pull request all that its target lacks", async () => {
  const { project, write, commit, git, keep } = await openRepository({ merged: "1" });
  const target = { commit: git("rev-parse", "HEAD") };
  write({ pushed: "2" });
  commit();
  const kept = (path) =>
    gitIn({ ...project, env: { GIT_OBJECT_DIRECTORY: storeOf(project) } }, [
      "cat-file",
      "-e",
      git("hash-object", path),
    ]).then(
      () => path,
      () => [],
    );
  const stored = async () => (await Promise.all(["merged", "pushed", "staged"].map(kept))).flat();
  write({ staged: "3" });
  git("add", "staged");
  await keep();
  expect(await stored()).toEqual(["staged"]);
  write({ later: "4" });
  await fingerprint({ ...project, target }, { keep: true });
  expect(await stored()).toEqual(["pushed", "staged"]);
});

it("makes a tree with one entry changed, whatever the index held", async () => {
  const { project, git, headTree } = await openRepository({ a: "1", b: "2" });
  const entry = { mode: "100644", hash: git("hash-object", "a"), path: "c" };
  const tree = await withPrivateIndex(project, { keep: true }, (index) => index.treeWith(headTree(), [entry]));
  expect(await gitIn(withStore(project), ["ls-tree", "--name-only", tree])).toBe("a\nb\nc\n");
});

it.each(["log", "inner/log"])(
  "leaves out %s, which a format 1 run's checks left, while it is as they left it",
  async (path) => {
    const { project, write, at, nest, commit, git } = await openRepository();
    write({ "inner/a": "1", [path]: "left" });
    nest("inner");
    commit();
    const print = (hash) => withWorkingTree(project, (now) => now.fingerprint({ [path]: hash }));
    const [same, other] = [await print(git("hash-object", path)), await print("1".repeat(40))];
    expect(other).toBe(git("rev-parse", "HEAD^{tree}"));
    rmSync(at(path));
    expect(same).toBe(await fingerprint(project));
  },
);
