import { join } from "node:path";
import { expect, it } from "vitest";
import { acceptConfig, isConfigAccepted, unacceptedCommands } from "../../src/project/accepted-config.ts";
import { openProject } from "../../src/project/project.ts";
import { engineProject, GREETS, writing } from "../support/engine.ts";
import { expectExit } from "../support/forge.ts";

const CONFIG = { prepare: "make", checks: { lint: "make lint" }, agents: { default: "cmd:./agent", prover: "codex" } };
const WRITES_CONFIG = writing({ "greet.sh": GREETS.right, ".crucible/config.json": '{"tests":"allow"}' });

it("accepts a config for a repository's worktrees, and not for its clones", async () => {
  const { project, clone, git, outside } = await engineProject({ config: CONFIG });
  acceptConfig(project);
  git("worktree", "add", "-q", join(outside, "linked"));
  expect(isConfigAccepted(await openProject(join(outside, "linked")))).toBe(true);
  expect(unacceptedCommands(await clone())).toEqual(["cmd:./agent", "prepare: make", "check lint: make lint"]);
});

it("asks again only for the commands that a later config adds", async () => {
  const { project, configure, root } = await engineProject({ config: CONFIG });
  acceptConfig(project);
  configure({ ...CONFIG, tests: "run", checks: { lint: { run: "make lint", network: true } } });
  expect(unacceptedCommands(await openProject(root))).toEqual(["check lint, with the network: make lint"]);
});

it("starts no new task under an executor's config, even once edited, until the user accepts it", async () => {
  const project = await engineProject({ roles: { executor: WRITES_CONFIG } });
  await project.forge();
  expectExit(await project.crucible(["config", "set", "enforce", "runs"]), 0);
  await expect(project.forge({ base: "main" })).rejects.toThrow("crucible config accept");
  expectExit(await project.crucible(["config", "accept"], { env: { CRUCIBLE_ROLE: "executor" } }), 1, "Only the user");
  expectExit(await project.crucible(["config", "accept"]), 0);
  expect((await project.resume()).status).toBe("COMPLETE");
});

it("knows an executor's config that comes back after it was undone", async () => {
  const project = await engineProject({ roles: { executor: WRITES_CONFIG } });
  await project.forge();
  project.configure({});
  await project.resume();
  project.configure({ tests: "allow" });
  await expect(project.prove()).rejects.toThrow("while an executor was at work");
});
