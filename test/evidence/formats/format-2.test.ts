import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { runFacts } from "../../../src/gate/facts.ts";
import { verify } from "../../../src/gate/verify.ts";
import { openProject } from "../../../src/project/project.ts";
import { expectExit } from "../../support/forge.ts";
import { createProject, REPOSITORY } from "../../support/project.ts";
import { proofsIn } from "../support.ts";

/** One history that release 0.2 made, with a branch for each case. */
const HISTORY = readFileSync(join(REPOSITORY, "test/samples/format-2-edges.fast-export"));

async function sample(branch: string) {
  const repository = createProject({}, { commit: false });
  execFileSync("git", ["fast-import", "--quiet"], { cwd: repository.root, input: HISTORY });
  repository.git("checkout", "-qf", branch);
  return { ...repository, project: await openProject(repository.root) };
}

describe.each([
  ["599-lines", { finalPanels: ["judge"], assurance: "partial", findings: [{ summary: "A scripted finding" }] }],
  ["601-lines", { finalPanels: ["consensus", "quorum"], fullPanelsBecause: "it has 601 changed lines, over 600" }],
  ["forge", { kind: "forge", assurance: "independent", plan_review: { decision: "APPROVED" } }],
  ["retry", { attempt: 2, earlierAttempts: [{ status: "REFUSED" }] }],
  ["renewal", { finalPanels: [], assurance: "partial", renews: expect.any(String) }],
  ["abandon-note", { finalPanels: ["judge"] }],
])("the proof of %s", (branch, concluded) => {
  it("verifies, and says what it said then", async () => {
    const { run, status } = await verify((await sample(branch)).project);
    expect([status, run.format]).toEqual(["COMPLETE", 2]);
    const { report, changes } = runFacts(run);
    expect(report).toMatchObject({ ...concluded, msc: [{ status: "PASS" }] });
    expect(changes.map(({ path }) => path)).toEqual(branch === "renewal" ? [] : ["greet.sh"]);
  });

  it("is damaged by one edited byte", async () => {
    const { project, root, read, write } = await sample(branch);
    const proof = `evidence/proofs/${proofsIn(root).sort().at(-1)}`;
    write({ [proof]: read(proof).replace("Say", "say") });
    expect((await verify(project)).status).toBe("DAMAGED");
  });
});

it("covers and replays a branch that was renewed after a rebase", async () => {
  expectExit(await (await sample("renewal")).crucible(["verify", "--base", "main", "--replay"]), 0);
});

it("does not count the project's rules as code, as the next attempt does", async () => {
  const { project, write, crucible } = await sample("599-lines");
  write({ ".crucible/rules/tone.md": "Greet briefly.\n" });
  expect((await verify(project)).status).toBe("COMPLETE");
  write({ "greet.sh": "echo long\n" });
  expectExit(await crucible(["resume", "--yes"]), 0);
  write({ ".crucible/rules/tone.md": "Greet loudly.\n" });
  expect(await verify(project)).toMatchObject({ status: "STALE", changed: [".crucible/rules/tone.md"] });
});

it("keeps a refusal, whose next attempt is held to the same criteria", async () => {
  const { project, write, crucible } = await sample("refused");
  expect(await verify(project)).toMatchObject({ status: "REFUSED", gaps: [{ id: "MSC-1" }] });
  write({ "greet.sh": "echo yes\n" });
  expectExit(await crucible(["resume", "--yes"]), 0);
  const { run } = await verify(project);
  expect(runFacts(run).report).toMatchObject({ formatVersion: 3, attempt: 2, usage: { total: { calls: 1 } } });
});

it("goes on from a halted run as a new attempt", async () => {
  const { project, read, write, crucible } = await sample("halted");
  const { run: halted, status } = await verify(project);
  expect(status).toBe("HALTED");
  write({ "agent.sh": read("agent.sh").replace("= later", "= never") });
  expectExit(await crucible(["resume", "--yes"]), 0);
  expect(runFacts((await verify(project)).run).report.earlierAttempts).toMatchObject([{ runId: halted.id }]);
});
