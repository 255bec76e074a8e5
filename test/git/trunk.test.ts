import { expect, it } from "vitest";
import { readPosition } from "../../src/git/trunk.ts";
import { openRepository } from "../support/workspace.ts";

it("finds where a branch left the trunk, in a clone of a checkout that had the branch out", async () => {
  const { git, commit, clone } = await openRepository({ a: "1" });
  const start = git("rev-parse", "HEAD");
  git("checkout", "-qb", "topic");
  commit();
  expect(readPosition(await clone())).toMatchObject({ trunk: { name: "main" }, forkPoint: start });
});

it("takes the remote's default branch for the trunk, whatever its name", async () => {
  const { git, commit, clone } = await openRepository({ a: "1" });
  git("checkout", "-qb", "next");
  commit();
  const cloned = await clone();
  git("-C", cloned.root, "checkout", "-qb", "topic");
  expect(readPosition(cloned)).toMatchObject({ trunk: { name: "next" }, forkPoint: git("rev-parse", "next") });
});

it("has no fork point on the trunk, detached or not", async () => {
  const { git, project } = await openRepository({ a: "1" });
  expect(readPosition(project).forkPoint).toBeUndefined();
  git("checkout", "-q", "--detach");
  expect(readPosition(project)).toMatchObject({ head: { branch: null }, forkPoint: undefined });
});
