// Each stated limit, just under and just past, through the CLI and within a cap on its memory.
import { join } from "node:path";
import { expect, it } from "vitest";
import { MAX_TASK_BYTES } from "../../../src/workflows/task/task-text.ts";
import { MAX_STREAM_BYTES } from "../../../src/process/processes.ts";
import { activeProject, startedSession } from "../../hosts/claude-code/host.ts";
import { CRITERIA, expectExit, forgeProject, mechanicalProject, RIGHT, TASK } from "../../support/forge.ts";
import { writeFiles } from "../../support/project.ts";

const MOST_MEGABYTES = 200;
const LOUD_CHECKS = Number(process.env.CRUCIBLE_LOUD_CHECKS ?? 3);

/** The environment under which each Node process notes its peak memory, and the check of those notes. */
function memoryGauge(project) {
  const note = `fs.appendFileSync(__dirname + "/peaks", process.resourceUsage().maxRSS / 1024 + " ")`;
  writeFiles(project.outside, { "gauge.cjs": `const fs = require("node:fs"); process.on("exit", () => ${note});` });
  return {
    env: { NODE_OPTIONS: `--require ${join(project.outside, "gauge.cjs")}` },
    expectWithinCap: () => {
      const peak = Math.max(...project.read("../peaks").trim().split(" ").map(Number));
      expect(peak).toBeLessThan(MOST_MEGABYTES);
    },
  };
}

async function capped(project, ...args) {
  const { env, expectWithinCap } = memoryGauge(project);
  const result = await project.crucible(args, { env });
  expectWithinCap();
  return result;
}

const withChecks = (checks) =>
  CRITERIA +
  checks
    .map(
      (check, index) =>
        `  - ${JSON.stringify({ id: `C-${index}`, claim: `It holds ${index}`, kind: "preserve", ...check })}\n`,
    )
    .join("");
const proving = (project, checks) =>
  capped(project, "forge", TASK, "--plan", project.plan(withChecks(checks)), "--exec", RIGHT);
const afterTheWork = (line) => `if grep -q goodbye greet.sh; then ${line}; fi; sh greet.sh world`;

it("takes a task of 100 KB, and not one byte more", async () => {
  const project = forgeProject();
  const task = "é word ".repeat(MAX_TASK_BYTES / 8);
  expectExit(await capped(project, "forge", `${task}x`, "--yes"), 1, "100 KB");
  expectExit(await capped(project, "forge", task, "--yes"), 0);
  expect(project.agent.brief("reviewer-a").includes(task.trim())).toBe(true);
});

it("takes 200 criteria, and not 201", async () => {
  const project = forgeProject();
  const checks = Array.from({ length: 199 }, (_, index) => ({
    run: `sh greet.sh n${index}`,
    expect: { stdout: `n${index}$` },
  }));
  expectExit(await proving(project, checks), 1, "200");
  expectExit(await proving(project, checks.slice(1)), 0, "200 of 200 criteria");
});

it("judges the last byte of a 10 MB stream, and says so when there was one more", async () => {
  const project = mechanicalProject();
  const printing = (bytes) => ({
    run: afterTheWork(`head -c ${bytes - "goodbye world\n".length} <(yes $(seq 30))`),
    expect: { stdout: "world$" },
  });
  expectExit(await proving(project, [printing(MAX_STREAM_BYTES), printing(MAX_STREAM_BYTES + 2)]), 2);
  const [under, past] = project.report().msc.slice(2);
  expect([under.status, past.status]).toEqual(["PASS", "FAIL"]);
  expect(project.read(past.citations[0].split(":")[0]).includes("over 10 MB")).toBe(true);
});

it("needs no more memory for many checks that each print 10 MB, nor do its readers", { timeout: 600_000 }, async () => {
  const project = forgeProject();
  project.configure({
    assurance: "partial",
    agents: { default: "builtin", "oracle-auditor-3": project.agent.backend },
  });
  const checks = Array.from({ length: LOUD_CHECKS }, (_, index) => ({
    run: `sh greet.sh n${index}; head -c 10000000 <(yes $(seq 30))`,
    expect: { stdout: `n${index}$` },
  }));
  expectExit(await proving(project, checks), 0);
  expectExit(await capped(project, "verify"), 0);
  expectExit(await capped(project, "report"), 0);
});

it("stops a check at its deadline, and a slow regular expression with it", async () => {
  const project = mechanicalProject();
  const checks = [
    { run: afterTheWork("sleep 0.2"), timeout: 60, expect: { stdout: "world" } },
    { run: afterTheWork("sleep 600"), timeout: 3, expect: { stdout: "world" } },
    { run: `sh greet.sh ${"a".repeat(60)}!`, timeout: 3, expect: { stdout: "^hello|^goodbye (a+)+$" } },
  ];
  expectExit(await proving(project, checks), 2, "within 3 s");
  expect(project.report().msc.map(({ status }) => status)).toEqual(["PASS", "PASS", "PASS", "FAIL", "FAIL"]);
});

it("halts at an agent's deadline without waiting for a second one", async () => {
  const project = forgeProject({ roles: { "codebase-analyst": "sleep 600" }, config: { timeouts: { agent: 2 } } });
  expectExit(await capped(project, "forge", TASK, "--yes"), 3, "no answer within 2 s", "timeouts.agent");
  expect(project.agent.calls("codebase-analyst")).toBe(1);
});

it("judges a hook's payload of just under 32 MB", async () => {
  const project = activeProject();
  const { env, expectWithinCap } = memoryGauge(project);
  const session = await startedSession(project, { env });
  const content = "x".repeat(32 * 1024 * 1024 - 1000);
  expect((await session.before("Write", { file_path: "a.txt", content })).said).toBe("");
  expect((await session.before("Write", { file_path: "evidence/a.txt", content })).permissionDecision).toBe("deny");
  expectWithinCap();
});
