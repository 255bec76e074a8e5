import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, it } from "vitest";
import {
  alsoRunning,
  CRITERIA,
  expectExit,
  forgeProject,
  mechanicalProject,
  RIGHT,
  TASK,
  WRONG,
} from "../../support/forge.ts";
import { CLI } from "../../support/project.ts";

it("names the cause of bad input and writes nothing", async () => {
  const project = forgeProject();
  const rejects = async (result, ...phrases) => {
    expectExit(await result, 1, ...phrases);
    expect(existsSync(join(project.root, "evidence"))).toBe(false);
  };
  await rejects(project.crucible(["forge"]), "There is no task");
  await rejects(project.crucible(["forge", "x".repeat(103_000)]), "100 KB");
  await rejects(project.forge("--plan", "nowhere.md"), "nowhere.md");
  await rejects(project.forge("--plan", project.plan(CRITERIA.replace("kind:", "knid:"))), "plan.md", "knid");
  project.configure({ agents: { "reviewer-b": "agy" } });
  await rejects(project.forge(), "reviewer-b needs the program `agy`");
  project.configure({ assurance: "independent", agents: { "reviewer-b": "builtin" } });
  await rejects(project.forge(), '"assurance"');
  project.configure({ asurance: "partial" });
  await rejects(project.forge(), "config.json", "asurance", "assurance");
  project.write({ ".crucible/config.json": "{" });
  await rejects(project.forge(), "config.json");
  rmSync(join(project.root, ".git"), { recursive: true });
  await rejects(project.forge(), "git init");
  expect(project.agent.calls()).toBe(0);
});

it("leaves a project's own evidence folder alone, and works in the one that evidenceDir names", async () => {
  const project = mechanicalProject({ files: { "evidence/README.md": "Exhibits\n" } });
  expectExit(await project.prove(), 1, "evidenceDir");
  project.configure({ assurance: "mechanical", agents: { default: "builtin" }, evidenceDir: "docs/proof" });
  expectExit(await project.prove(), 0, "docs/proof/");
  expect(readdirSync(join(project.root, "evidence"))).toEqual(["README.md"]);
  expect(project.read("evidence/README.md")).toBe("Exhibits\n");
});

it("keeps a file that the work put in the evidence folder, and still gives the verdict", async () => {
  const project = mechanicalProject();
  expectExit(await project.prove(`${WRONG}; echo mine > evidence/notes.md`), 2, "MSC-1");
  expect(project.report().overall).toBe("REFUSED");
  expectExit(await project.crucible(["resume"]), 1, "notes.md");
  expect(project.read("evidence/notes.md")).toBe("mine\n");
});

it("stops at a file-size limit with the cause, and resumes without it", async () => {
  const project = mechanicalProject();
  const args = [CLI, "forge", TASK, "--plan", project.plan(alsoRunning("seq 200000")), "--exec", RIGHT];
  const options = { cwd: project.root, env: project.env, extendEnv: false, reject: false, all: true };
  expectExit(
    await execa("bash", ["-c", 'ulimit -f 200; exec "$@"', "-", process.execPath, ...args], options),
    1,
    "too large",
  );
  expectExit(await project.crucible(["resume"]), 0);
});

const canMount = spawnSync("unshare", ["-rm", "mount", "-t", "tmpfs", "tmpfs", "/tmp"]).status === 0;

it.runIf(canMount)("says that the disk is full, and resumes once it is not", async () => {
  const project = mechanicalProject();
  // First no byte is left, then no inode.
  const script = `mkdir ../small && mount -t tmpfs -o size=4m,nr_inodes=1000 tmpfs ../small && cp -a . ../small && cd ../small
crucible() { node "$CLI" "$@" > /dev/null; echo "$1 $?"; }
crucible forge "$TASK" --plan "$PLAN" --exec "$RIGHT; mkdir .git/fill && cat /dev/zero > .git/fill/bytes; true"
crucible verify
rm .git/fill/bytes
for name in $(seq 1000); do true 2> /dev/null > ".git/fill/$name"; done
crucible resume
rm .git/fill/*
crucible resume
crucible verify`;
  const env = { ...project.env, CLI, TASK, RIGHT, PLAN: project.plan() };
  const { stdout, stderr } = await execa("unshare", ["-rm", "bash", "-c", script], {
    cwd: project.root,
    env,
    extendEnv: false,
  });
  expect(stdout.split("\n"), stderr).toEqual(["forge 1", "verify 2", "resume 1", "resume 0", "verify 0"]);
  expect(stderr.match(/The disk is full/g)).toHaveLength(2);
});
