import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import yaml from "js-yaml";
import { expect, it } from "vitest";
import { sha256 } from "../../src/hash.ts";
import { mechanicalProject, TASK } from "../support/forge.ts";
import { createProject, scratchFolder, writeFiles } from "../support/project.ts";

const WORKFLOW = ".github/workflows/crucible.yml";
const actionlint = process.env.PATH.split(":")
  .map((folder) => join(folder, "actionlint"))
  .find(existsSync);

/** Runs the workflow's shell steps in a fresh clone, as a runner would. Returns the failed steps and the summary. */
async function runWorkflow(project, base) {
  const runner = scratchFolder();
  const [cwd, paths, summary] = ["clone", "path", "summary"].map((name) => join(runner, name));
  writeFiles(runner, { path: "", summary: "" });
  project.git("clone", "-q", ".", cwd);
  const workflow = yaml.safeLoad(readFileSync(join(cwd, WORKFLOW), "utf8")) as { jobs };
  const failed = [];
  for (const step of workflow.jobs.verify.steps.filter(({ run }) => run)) {
    if (failed.length > 0 && !step.if?.includes("!cancelled()")) continue;
    const PATH = readFileSync(paths, "utf8").replaceAll("\n", ":") + project.env.PATH;
    const env = {
      ...project.env,
      ...step.env,
      CRUCIBLE_BASE: base,
      HOME: runner,
      PATH,
      RUNNER_TEMP: runner,
      GITHUB_PATH: paths,
      GITHUB_STEP_SUMMARY: summary,
    };
    const { exitCode } = await execa("bash", ["-e", "-c", step.run], {
      cwd,
      env,
      extendEnv: false,
      reject: false,
      stdin: "ignore",
    });
    if (exitCode !== 0) failed.push(`${step.run.trim()}: ${exitCode}`);
  }
  return { failed, summary: readFileSync(summary, "utf8") };
}

async function provedBranch() {
  const project = mechanicalProject({ files: { ".gitignore": "*.tgz\n" } });
  await project.crucible(["setup", "--ci", "github"]);
  project.commit();
  project.git("checkout", "-qb", "topic");
  await project.prove();
  project.commit();
  return project;
}

it("fails a pull request with a file that no proof covers, and names it in the summary", async () => {
  const project = await provedBranch();
  project.write({ "later.txt": "one more edit\n" });
  project.commit();
  expect(await runWorkflow(project, "origin/main")).toEqual({
    failed: ['crucible verify --base "$CRUCIBLE_BASE" --replay: 2'],
    summary: expect.stringContaining("later.txt"),
  });
});

it("passes a merge queue's squash onto a trunk that has moved, and lists the task", async () => {
  const project = await provedBranch();
  project.git("checkout", "-q", "main");
  project.write({ "theirs.txt": "unproved, but the trunk's\n" });
  project.commit();
  project.git("checkout", "-q", "--detach");
  project.git("merge", "-q", "--squash", "topic");
  project.commit();
  expect(await runWorkflow(project, project.git("rev-parse", "main"))).toEqual({
    failed: [],
    summary: expect.stringContaining(TASK),
  });
});

it("writes a workflow that actionlint accepts", async ({ skip }) => {
  skip(!actionlint, "actionlint is not on PATH; .ci/run installs it");
  const project = createProject();
  await project.crucible(["setup", "--ci", "github"]);
  const { all, exitCode } = await execa(actionlint, [WORKFLOW], { cwd: project.root, reject: false, all: true });
  expect(exitCode, all).toBe(0);
});

it("gives the head of a pull request no write access or secret", async () => {
  const project = createProject();
  await project.crucible(["setup", "--ci", "github"]);
  const { permissions, jobs } = yaml.safeLoad(project.read(WORKFLOW)) as { permissions; jobs };
  expect(permissions).toEqual({ contents: "read" });
  expect(jobs.verify.steps[0].with.ref).toContain("pull_request.head.sha");
  expect(project.read(WORKFLOW)).not.toContain("secrets");
});

it("changes only the hash in a workflow that the user has edited, and only by --force", async () => {
  const project = createProject();
  await project.crucible(["setup", "--ci", "github"]);
  const older = "0".repeat(64);
  const mine = `${project.read(WORKFLOW).replace(/[0-9a-f]{64}/, older)}# My own line\n`;
  project.write({ [WORKFLOW]: mine });
  await project.crucible(["setup", "--ci", "github"]);
  expect(project.read(WORKFLOW)).toBe(mine);
  await project.crucible(["setup", "--ci", "github", "--force"]);
  expect(project.read(WORKFLOW)).toBe(
    mine.replace(older, sha256(readFileSync(join(project.root, ".crucible/ci/crucible.tgz")))),
  );
});
