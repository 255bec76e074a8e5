import stringWidth from "string-width";
import { expect, it } from "vitest";
import { listRuns, runListText } from "../../src/views/run-list.ts";
import { readStatus, statusText } from "../../src/views/status.ts";
import { COST, engineProject, greeting, GREETS } from "../support/engine.ts";
import { forgeProject, RIGHT, TASK, WRONG } from "../support/forge.ts";
import { CLI, scratchFolder } from "../support/project.ts";
import { reportsOf, tamper, threeAttemptProject } from "./support.ts";

async function status(project, ...flags) {
  const { stdout, stderr, exitCode } = await project.crucible(["status", ...flags]);
  expect({ stderr, exitCode }).toEqual({ stderr: "", exitCode: 0 });
  return stdout;
}

it("follows a verdict from none through complete and stale to damaged", async () => {
  const project = forgeProject();
  expect(await status(project)).toMatch(/^NO_RUN .*\nNext: crucible prove/);
  await project.forge();
  const screen = await status(project);
  expect(screen).toMatch(
    /^COMPLETE +Make greet.*\nThe evidence is whole[^]*✓ It says goodbye[^]*6\s+agents[^]*14 agent calls/,
  );
  expect(screen.split("\n").length).toBeLessThan(24);
  expect(screen.split("\n").filter((line) => line.length > 80)).toEqual([]);

  project.write({ "greet.sh": "edited", "new\x1b[31m.txt": "x" });
  expect(await status(project)).toMatch(/^STALE[^]*greet\.sh\n.*: new\\x1b\[31m\.txt\n[^]*Next: crucible prove$/);
  expect(await status(project, "--short")).toBe("STALE 2 files changed");

  const [runId] = project.runs();
  tamper(project, `evidence/validation-artifacts/${runId}/MSC-1.txt`);
  expect(await status(project)).toMatch(/^DAMAGED[^]*MSC-1\.txt/);
  tamper(project, `evidence/runs/${runId}/journal.jsonl`);
  expect(JSON.parse(await status(project, "--json"))).toMatchObject({ ok: false, status: "DAMAGED", phases: [] });
});

it("says where a run halted or was refused, and what comes next", async () => {
  const project = forgeProject();
  await project.crucible(["forge", TASK, "--exec", WRONG]);
  expect(await status(project)).toMatch(/^HALTED[^]*at plan review[^]*Next: crucible approve$/);
  await project.crucible(["approve"]);
  expect(await status(project)).toMatch(
    /^REFUSED[^]*✗ It says goodbye: expected stdout[^]*To see it:\n +sh greet\.sh world\n[^]*Next: crucible remediate$/,
  );
  project.write({ "greet.sh": "fixed by hand" });
  expect(await status(project)).toMatch(/changed since: greet\.sh[^]*Next: crucible prove$/);
});

async function viewsOfQuickForge(executor) {
  const project = await engineProject({ config: { assurance: "partial" }, roles: { executor: greeting(executor) } });
  await project.forge({ quick: true });
  return reportsOf(project);
}

it("says that nobody has reviewed work that was refused before its review", async () => {
  const { html, junit } = await viewsOfQuickForge("wrong");
  for (const text of [html, junit]) expect(text).toContain("Nobody has reviewed the work");
});

it("counts only the agents of a panel that is mostly automatic", async () => {
  const { status: screen, html, markdown, junit } = await viewsOfQuickForge("right");
  for (const text of [screen, html, markdown, junit])
    expect(text).toMatch(/one AI agent.*s opinion: Auditor 3 \(claude\)/);
  expect(junit).toContain('name="Reviewers"><skipped message="no agent reviewed"/>');
});

it("fits a task in wide characters to the terminal's columns", async () => {
  const project = await engineProject();
  project.write({ "greet.sh": GREETS.right });
  await project.prove({ task: "挨拶を別れの言葉に変える".repeat(20) });
  const rows = statusText(await readStatus(project.project), 80).split("\n");
  expect(Math.max(...rows.map((row) => stringWidth(row)))).toBeLessThanOrEqual(80);
  expect(rows[0]).toContain("挨拶を別れの言葉に変える");
});

it("names the process that is driving a run", async () => {
  const project = forgeProject();
  await project.forge("--exec", `node '${CLI}' status > ../seen.txt; ${RIGHT}`);
  expect(project.read("../seen.txt")).toMatch(
    /^IN_PROGRESS .*\n`crucible forge` is running as process \d+[^]*at execute/,
  );
});

it("lists runs of every kind, and a damaged journal as one row", async () => {
  const project = threeAttemptProject();
  await project.crucible(["autopilot", TASK, "--yes"]);
  tamper(project, `evidence/runs/${project.runs()[0]}/journal.jsonl`);
  const { runs } = JSON.parse(await status(project, "--all", "--json"));
  expect(runs.filter(({ kind }) => kind === "forge").map(({ status, current }) => [status, current])).toEqual([
    ["COMPLETE", true],
    ["REFUSED", false],
    ["DAMAGED", false],
  ]);
  expect(await status(project, "--all")).toMatch(/-autopilot +COMPLETE/);
});

it("adds up the proofs, the defects that were caught and mended, and the cost", async () => {
  const project = await engineProject();
  const summed = () => runListText(listRuns(project.project), 200).split("\n").at(-1);
  project.write({ "greet.sh": GREETS.wrong });
  await project.prove();
  project.write({ "greet.sh": `${GREETS.wrong}# again\n` });
  await project.resume();
  expect(summed()).toMatch(/^In all: 0 proofs, 1 defect caught and 0 mended\./);
  project.write({ "greet.sh": GREETS.right });
  await project.resume();
  const calls = project.callsTo().length;
  expect(summed()).toBe(
    `In all: 1 proof, 1 defect caught and 1 mended. Cost: ${calls} agent calls, $${(calls * COST).toFixed(2)}.`,
  );
});

it("is an error outside a repository", async () => {
  const { exitCode, stderr } = await forgeProject().crucible(["status"], { cwd: scratchFolder() });
  expect(stderr).toContain("git init");
  expect(exitCode).toBe(1);
});
