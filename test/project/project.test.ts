import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { fingerprint } from "../../src/git/fingerprint.ts";
import { headCommit } from "../../src/git/git.ts";
import { ensureStateFolder, NotARepositoryError } from "../../src/git/checkout.ts";
import { openProject } from "../../src/project/project.ts";
import { openRepository } from "../support/workspace.ts";

it("finds one root from a subfolder and through a link", async () => {
  const { root, at, outside, project } = await openRepository({ "packages/api/a.js": "a" });
  symlinkSync(root, join(outside, "link"));
  expect(await openProject(at("packages/api"))).toEqual(project);
  expect(await openProject(join(outside, "link"))).toEqual(project);
  expect(project).toMatchObject({ root, evidenceRoot: at("evidence"), stateRoot: at(".crucible/state") });
});

it("judges a linked worktree, whatever a git hook's environment names", async () => {
  const { git, outside, at, headTree } = await openRepository({ "sub/a": "a" });
  const linked = join(outside, "linked");
  git("worktree", "add", "-q", linked);
  Object.assign(process.env, { GIT_DIR: at(".git"), GIT_INDEX_FILE: at(".git/index"), GIT_LITERAL_PATHSPECS: "1" });
  const project = await openProject(join(linked, "sub"));
  expect(project.root).toBe(linked);
  expect(await fingerprint(project)).toBe(headTree());
  writeFileSync(join(linked, "sub/a"), "b");
  expect(await fingerprint(project)).not.toBe(headTree());
});

it("names the fix when there is no repository, folder or git", async () => {
  const { home, root } = await openRepository();
  await expect(openProject(home)).rejects.toThrow(NotARepositoryError);
  await expect(openProject(home)).rejects.toThrow("git init");
  await expect(openProject(join(home, "gone"))).rejects.toThrow("does not exist");
  process.env.PATH = home;
  await expect(openProject(root)).rejects.toThrow("none is on the PATH");
});

it("refuses a folder that an outer repository ignores, unless Crucible is set up in that repository", async () => {
  const { at, root } = await openRepository({ ".gitignore": "code/\n", "code/a": "a" });
  await expect(openProject(at("code"))).rejects.toThrow(/ignores .*git init/);
  mkdirSync(at(".crucible"));
  expect((await openProject(at("code"))).root).toBe(root);
});

it("keeps the state folder out of git status", async () => {
  const { project, git } = await openRepository();
  writeFileSync(join(ensureStateFolder(project), "note"), "x");
  expect(git("status", "--porcelain")).toBe("");
});

it("has no head commit until the first commit", async () => {
  const { project, commit, git } = await openRepository({}, { commit: false });
  expect(await headCommit(project)).toBeNull();
  commit();
  expect(await headCommit(project)).toBe(git("rev-parse", "HEAD"));
});
