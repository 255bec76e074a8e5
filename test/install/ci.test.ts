import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import yaml from "js-yaml";
import { expect, it } from "vitest";
import { expectExit } from "../support/forge.ts";
import { createProject, REPOSITORY } from "../support/project.ts";

const WORKFLOW = ".github/workflows/crucible.yml";
const ARCHIVE = ".crucible/ci/crucible.tgz";
const actionlint = process.env.PATH.split(":")
  .map((folder) => join(folder, "actionlint"))
  .find(existsSync);

const MANY_STACKS = {
  ".crucible/config.json": JSON.stringify({
    agents: { "reviewer-a": "codex", "reviewer-b": "gemini:pro" },
    checks: { shop: { run: "sh check.sh", needs: ["SHOP_TOKEN"] } },
  }),
  ".gitattributes": "*.png filter=lfs\n",
  ".gitmodules": "",
  "logo.png": "",
  "web/package.json": "{}",
  "web/pnpm-lock.yaml": "",
  "my api/pyproject.toml": "[tool.poetry]\n",
  "my api/poetry.lock": "",
  ".python-version": "3.13\n",
  "cli/go.mod": "module example.invalid/cli\n",
  "jobs/Gemfile": "",
  "billing/pom.xml": "<project/>",
};

async function setUp(files, ...flags) {
  const project = createProject(files);
  const again = (...more) => project.crucible(["setup", "--ci", "github", ...more]);
  expectExit(await again(...flags), 0);
  const { permissions, jobs } = yaml.safeLoad(project.read(WORKFLOW)) as { permissions; jobs };
  const commitProofs = () => JSON.parse(project.read(".crucible/config.json")).commitProofs;
  return { ...project, again, permissions, jobs, commitProofs };
}

it("installs each of the project's stacks and agents, and gives secrets to one step alone", async ({ skip }) => {
  const project = await setUp(MANY_STACKS, "--no-commit-proofs");
  const { verify, comment } = project.jobs;
  const { devDependencies } = JSON.parse(readFileSync(join(REPOSITORY, "package.json"), "utf8"));
  const script = verify.steps.map(({ run, uses }) => run ?? uses).join("\n");
  expect(verify.steps[0].with).toMatchObject({ submodules: "recursive", lfs: true });
  expect(script).toMatch(/corepack enable\ncd web && pnpm install/);
  expect(script).toMatch(/setup-python@\w+\npipx install poetry\ncd 'my api' && poetry install/);
  expect(script).toMatch(/setup-go@\w+\ncd cli && go mod download/);
  for (const name of ["@anthropic-ai/claude-code", "@openai/codex", "@google/gemini-cli"])
    expect(script).toContain(`${name}@${devDependencies[name]}\n`);
  for (const { uses } of verify.steps.filter((step) => step.uses)) expect(uses).toMatch(/@[0-9a-f]{40}$/);

  const withSecrets = [...verify.steps, ...comment.steps].filter((step) => JSON.stringify(step).includes("secrets."));
  expect(withSecrets.map(({ id, env }) => [id, ...Object.keys(env)])).toEqual([
    ["ci", "SHOP_TOKEN", "ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "CODEX_API_KEY", "GEMINI_API_KEY"],
  ]);
  expect([project.permissions, verify.permissions]).toEqual([{ contents: "read" }, undefined]);
  expect(comment.steps.filter(({ uses }) => uses)).toEqual([]);

  skip(!actionlint, "actionlint is not on PATH; .ci/run installs it");
  const plain = await setUp({});
  for (const { root } of [project, plain])
    expectExit(await execa(actionlint, [WORKFLOW], { cwd: root, reject: false, all: true }), 0);
});

it("commits proofs by default, with no secret, and keeps the user's workflow while it can do the job", async () => {
  const project = await setUp({ ".gitignore": "*.tgz\n" });
  expect(project.commitProofs()).toBe(true);
  expect(project.read(WORKFLOW)).not.toContain("secrets");
  expect(project.git("status", "--porcelain", "-uall")).toContain(ARCHIVE);

  const mine = `${project.read(WORKFLOW)}# My own line\n`;
  project.write({ [WORKFLOW]: mine, [ARCHIVE]: "older" });
  expectExit(await project.again(), 0, "Add --force");
  expect(project.read(ARCHIVE)).toBe("older");
  expectExit(await project.again("--force"), 0);
  expect([project.read(WORKFLOW), project.read(ARCHIVE) === "older"]).toEqual([mine, false]);

  expectExit(await project.again("--no-commit-proofs"), 1, "passes no key", "Nothing was changed");
  expect(project.commitProofs()).toBe(true);
  expectExit(await project.again("--no-commit-proofs", "--force"), 0, "ANTHROPIC_API_KEY", "Put back any edits");
  expectExit(await project.again(), 0);
  expect(project.commitProofs()).toBe(false);
});
