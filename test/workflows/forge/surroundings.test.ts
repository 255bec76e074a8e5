import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, it, vi } from "vitest";
import {
  alsoRunning,
  expectExit,
  forgeProject,
  journalOf,
  mechanicalProject,
  RIGHT,
  TASK,
  verdict,
  WRONG,
} from "../../support/forge.ts";
import { CLI, writeFiles } from "../../support/project.ts";
import { SCENARIOS, stage } from "./scenarios.ts";

const DAY_MS = 86_400_000;
const canMount = spawnSync("unshare", ["-rm", "mount", "-t", "tmpfs", "tmpfs", "/tmp"]).status === 0;

/** Runs a script with mounts of its own. Its `crucible` prints only the command's name and exit code. */
async function withMounts(project, script, args) {
  const prelude = 'crucible() { node "$CLI" "$@" > /dev/null; echo "$1 $?"; }';
  const { stdout, stderr } = await execa("unshare", ["-rm", "bash", "-c", `${prelude}\n${script}`, "-", ...args], {
    cwd: project.root,
    env: { ...project.env, CLI },
    extendEnv: false,
  });
  return { outcomes: stdout.split("\n"), stderr };
}

describe.runIf(canMount)("on a disk that takes no more", () => {
  it("a read-only evidence folder is named, costs no agent call, and can still be verified", async () => {
    const project = forgeProject();
    expectExit(await project.forge(), 0);
    const calls = project.agent.calls();
    const script = `mount --bind evidence evidence && mount -o remount,ro,bind evidence
crucible verify; crucible status; crucible forge "$1" --yes; crucible audit --verifier "$2"; crucible verify`;
    const { outcomes, stderr } = await withMounts(project, script, [TASK, project.agent.backend]);
    expect(outcomes, stderr).toEqual(["verify 0", "status 0", "forge 1", "audit 1", "verify 0"]);
    expect(stderr.match(/evidence.*\nThat path is read-only/g)).toHaveLength(2);
    expect(project.agent.calls()).toBe(calls);
  });

  it.each([
    ["review", "finder", 2],
    ["build --codex-impl", "judge", 0],
    ["bench", "synthesiser", 0],
  ])("%s says that the disk is full, and resumes once it is not", async (name, role, exitCode) => {
    const project = stage(SCENARIOS[name]);
    const fill = "[ $CALL != 1 ] || cat /dev/zero > .git/fill 2> /dev/null";
    project.agent.cast({ [role]: `${fill}\n${SCENARIOS[name].roles[role]}` });
    project.agent.cast({ implementer: `sed -i "s/^line 1$/line one/" app.js\n${SCENARIOS.build.roles.implementer}` });
    const script = `mkdir ../small && mount -t tmpfs -o size=4m tmpfs ../small && cp -a . ../small && cd ../small
crucible "$@"; rm .git/fill; crucible resume; cat notes.txt; grep -c line app.js`;
    const { outcomes, stderr } = await withMounts(project, script, project.args);
    expect(outcomes, stderr).toEqual([`${project.args[0]} 1`, `resume ${exitCode}`, "My own notes", "30"]);
    expect(stderr).toContain("The disk is full");
  });
});

it("lets one of several runs that start at once go ahead, and tells the others whom to wait for", async () => {
  const project = mechanicalProject();
  const line = `until [ -e ../go ]; do sleep 0.05; done; ${RIGHT}`;
  const plan = project.plan();
  const ended: number[] = [];
  const runs = [1, 2, 3].map(async () => {
    const result = await project.forge("--plan", plan, "--exec", line);
    if (ended.push(result.exitCode) === 2) writeFiles(project.outside, { go: "" });
    return result.all;
  });
  const said = (await Promise.all(runs)).join();
  expect([ended, project.runs().length]).toEqual([[1, 1, 0], 1]);
  expect(said.match(/has been running in this project/g)).toHaveLength(2);
  expectExit(await project.crucible(["verify"]), 0);
});

describe("when the clock jumps back", () => {
  it("a later run is still the current one, and no duration is negative", async () => {
    const project = mechanicalProject();
    // Each reading of the time is an hour before the last.
    writeFiles(project.outside, {
      "clock.cjs": `let hours = 0;
const { now } = Date;
globalThis.Date = class extends Date {
  constructor(...given) { super(...(given.length > 0 ? given : [Date.now()])); }
  static now() { return now() - 3.6e6 * ++hours; }
};`,
    });
    expectExit(await project.prove(WRONG), 2);
    const env = { NODE_OPTIONS: `--require ${join(project.outside, "clock.cjs")}` };
    const result = await project.crucible(["remediate", "--exec", RIGHT], { env });
    expectExit(result, 0);
    const journal = journalOf(project);
    expect(journal.at(-1).at < journal[0].at).toBe(true);
    expect(journal.filter(({ ms }) => ms < 0)).toEqual([]);
    expectExit(await project.crucible(["verify"]), 0);
    for (const args of [["status"], ["status", "--all"], ["report", "--format", "markdown"]]) {
      const shown = await project.crucible(args);
      expectExit(shown, 0);
      expect(result.all + shown.all + JSON.stringify(project.report().usage)).not.toMatch(/[\s:]-\d/);
    }
  });

  it("locks that a killed run left are taken over, though their time is still to come", async () => {
    const project = mechanicalProject();
    expectExit(await project.prove("false"), 3);
    const tomorrow = new Date(Date.now() + DAY_MS);
    for (const lock of [".crucible/state/holder.json.lock", `evidence/runs/${project.runs()[0]}/journal.jsonl.lock`]) {
      mkdirSync(join(project.root, lock));
      utimesSync(join(project.root, lock), tomorrow, tomorrow);
    }
    expectExit(await project.crucible(["resume", "--exec", RIGHT]), 0);
  });

  it("a live holder is still respected, and one whose process id was given out again starts to age", async () => {
    const project = mechanicalProject();
    const path = join(project.root, ".crucible/state/holder.json");
    project.write({
      ".crucible/state/holder.json": JSON.stringify({ pid: process.pid, command: "forge", since: "then" }),
    });
    const tomorrow = new Date(Date.now() + DAY_MS);
    utimesSync(path, tomorrow, tomorrow);
    expectExit(await project.prove(), 1, `process ${process.pid}`);
    expect(statSync(path).mtimeMs).toBeLessThanOrEqual(Date.now());
  });
});

it("goes on in the same attempt after Ctrl-C during the checks", async () => {
  const project = mechanicalProject();
  project.env.CRUCIBLE_SANDBOX = "off";
  const waiting = join(project.outside, "waiting");
  const wait = `if grep -q goodbye greet.sh; then date >> visits; [ -e ${waiting} ] || { touch ${waiting}; sleep 600; }; fi`;
  const forging = project.prove(RIGHT, alsoRunning(wait));
  await vi.waitUntil(() => existsSync(waiting), { timeout: 60_000 });
  forging.kill("SIGINT");
  expectExit(await forging, 3);
  expectExit(await project.crucible(["resume"]), 0);
  expect([project.runs().length, existsSync(join(project.root, "visits"))]).toEqual([1, false]);
});

it("verifies, and proves a later edit, after the kept trees were cleared", async () => {
  const project = mechanicalProject();
  project.write({ "notes.txt": "Never committed\n" });
  expectExit(await project.prove(), 0);
  rmSync(join(project.root, ".crucible/state/objects"), { recursive: true });
  expectExit(await project.crucible(["verify"]), 0);
  project.write({ "notes.txt": "Edited\n" });
  expectExit(await project.crucible(["verify"]), 2, "STALE");
  expectExit(await project.crucible(["resume"]), 0);
});

it("shows a critical blocker on the terminal though many minor ones came before it", async () => {
  const blocker = (severity) => ({ severity, summary: `A ${severity} fault`, citation: "greet.sh:1" });
  const blockers = [...Array.from({ length: 12 }, () => blocker("minor")), blocker("major"), blocker("critical")];
  const project = forgeProject({ roles: { "oracle-auditor-1": verdict("BLOCK", { blockers }) } });
  expectExit(await project.forge(), 2, /A critical fault.*A major fault.*A minor fault/s);
});
