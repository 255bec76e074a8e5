import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { forgeProject, planText, RIGHT, say, TASK, WRONG } from "../support/forge.ts";
import { MECHANICAL, planFile } from "./support.ts";

test("phase commands take one run forward a phase at a time, and repeat no call", async () => {
  const { crucible, agent, runs, read, report } = forgeProject();
  const analysed = await crucible(["codebase-analysis", TASK, "--yes"]);
  expect(analysed.exitCode).toBe(0);
  expect(analysed.stdout).toContain(`evidence/codebase-analysis/${runs()[0]}/analysis.md`);
  expect(analysed.stdout).toMatch(/Next: crucible resume$/);
  expect(agent.calls()).toBe(1);

  const steps = { "documentation-research": 2, planning: 3, "oracle-review": 6 };
  for (const [command, calls] of Object.entries(steps)) {
    expect((await crucible([command])).exitCode).toBe(0);
    expect(agent.calls()).toBe(calls);
  }
  expect(read("greet.sh")).toContain("hello");
  expect((await crucible(["reviewer-consensus"])).exitCode).toBe(0);
  expect([agent.calls("reviewer"), agent.calls("oracle")]).toEqual([3, 3]);
  expect(report().overall).toBe("IN_PROGRESS");

  expect((await crucible(["completion-gate"])).exitCode).toBe(0);
  expect([report().overall, runs().length, agent.calls()]).toEqual(["COMPLETE", 1, 14]);
  const late = await crucible(["planning"]);
  expect([late.exitCode, late.stderr]).toEqual([1, expect.stringContaining("already COMPLETE")]);
});

test("plan-and-execute claims nothing, and a phase that refuses writes its refusal", async () => {
  const { crucible, read } = forgeProject(MECHANICAL);
  const executed = await crucible(["plan-and-execute", TASK, "--plan", planFile(), "--exec", WRONG]);
  expect(executed.exitCode).toBe(0);
  expect(executed.all).not.toContain("COMPLETE");
  expect(read("greet.sh")).toContain("farewell");
  expect((await crucible(["verify"])).exitCode).toBe(2);
  expect((await crucible(["validation"])).exitCode).toBe(2);
  expect(read("evidence/completion-gate/REFUSAL.md")).toContain("MSC-1");
});

test("the gate corrects a report that is stale or forged", async () => {
  const { crucible, forge, write, report } = forgeProject(MECHANICAL);
  const forged = { "evidence/completion-gate/report.json": '{"overall":"COMPLETE"}' };
  expect((await crucible(["completion-gate"])).exitCode).toBe(2);
  await forge("--plan", planFile(), "--exec", RIGHT);
  write({ "later.txt": "more", ...forged });
  expect((await crucible(["completion-gate"])).exitCode).toBe(2);
  expect(report()).toMatchObject({ overall: "REFUSED", refusal: { cause: "stale" } });
});

test("the gate takes down a report that has no run behind it", async () => {
  const { crucible, write, root } = forgeProject();
  write({ "evidence/completion-gate/report.json": '{"overall":"COMPLETE"}' });
  const gate = await crucible(["completion-gate", "--json"]);
  expect([gate.exitCode, JSON.parse(gate.stdout).overall]).toEqual([2, "REFUSED"]);
  expect(existsSync(join(root, "evidence/completion-gate/report.json"))).toBe(false);
});

test("skill ranking and indexing need no run and start none", async () => {
  const skill = "---\nname: greeter\ndescription: Make a script say goodbye\n---\nText\n";
  const { crucible, runs, read } = forgeProject({ files: { ".claude/skills/greeter/SKILL.md": skill } });
  const short = await crucible(["skill-enrichment", TASK]);
  expect([short.exitCode, short.stdout]).toEqual([2, expect.stringContaining("the minimum is 3")]);
  const enough = await crucible(["skill-enrichment", TASK, "--json"], { env: { MIN_CANDIDATES: "1" } });
  expect(enough.exitCode).toBe(0);
  expect(read(JSON.parse(enough.stdout).evidence)).toContain("greeter");
  expect(JSON.parse((await crucible(["evidence-indexing", "--json"])).stdout).files).toBe(2);
  expect(runs()).toEqual([]);
});

test("trials are numbered, filled, redacted and indexed, and one that cannot start takes no number", async () => {
  const secret = `gh${"p_"}${"a1B2".repeat(9)}`;
  const executor = `${RIGHT}\n${say({ status: "done", summary: `I used ${secret}` })}`;
  const { crucible, read, root } = forgeProject({ roles: { executor } });
  expect((await crucible(["trial", "no-task"])).exitCode).toBe(1);
  expect((await crucible(["trial", "../first", `${TASK} ${secret}`, "--yes"])).exitCode).toBe(0);
  const file = (name) => read(`evidence/robust-trials/trial-01/${name}`);
  expect(file("plan.md")).toBe(planText());
  expect(file("INVOCATION.txt")).toMatch(/^Name: \.\.\/first\nRun: \S+ COMPLETE\n[\s\S]*goodbye \[REDACTED\]/);
  expect(file("execution-log.txt")).toContain("I used [REDACTED]");
  expect(file("INDEX.md")).toContain("INVOCATION.txt");
  expect((await crucible(["trial", "second", TASK])).exitCode).toBe(3);
  expect(readdirSync(join(root, "evidence/robust-trials")).filter((name) => name.startsWith("trial"))).toEqual([
    "trial-01",
    "trial-02",
  ]);
});
