import { rmSync, symlinkSync } from "node:fs";
import { expect, it } from "vitest";
import { verify, verifyRun } from "../../src/gate/verify.ts";
import { withWorkingTree } from "../../src/git/working-tree.ts";
import { engineProject, GREETS } from "../support/engine.ts";
import { openRepository } from "../support/workspace.ts";
import { branchProject, page } from "./branch/support.ts";
import { soundContext, soundRun, votesOf } from "./sound-run.ts";

const gap = { id: "MSC-1", status: "FAIL", citation: "", reason: "why" };
const refusal = { cause: "criteria", summary: "A criterion failed.", gaps: [gap] };
const halt = { reasons: ["Out of quota.", "Wait."], next: "crucible resume --later" };

it.each([
  ["REFUSED", { refusal }, { summary: refusal.summary, gaps: [gap], next: "crucible remediate" }],
  ["HALTED", { refusal, halt }, { summary: "Out of quota. Wait.", next: halt.next }],
  ["IN_PROGRESS", {}, { summary: "The run has no verdict.", gaps: [], next: "crucible resume" }],
])("does not pass a run that is %s, and says why", async (status, changes, expected) => {
  const verification = await verifyRun({
    ...soundRun(),
    status,
    context: soundContext({ tree: "judged", ...changes }),
  });
  expect(verification).toMatchObject({ ok: false, status, ...expected });
});

it("does not offer to repair a run from a proof that is all there is of it", async () => {
  const { project } = await openRepository();
  const run = { ...soundRun({ quorum: undefined }), status: "COMPLETE", proofFile: "a.proof", isProofAlone: true };
  const verification = await withWorkingTree(project, (workingTree) => verifyRun(run, workingTree));
  expect(verification).toMatchObject({ status: "DAMAGED", next: "crucible resume" });
});

it("does not pass a project with no run", async () => {
  expect(await verify((await openRepository()).project)).toMatchObject({ ok: false, status: "NO_RUN", gaps: [] });
});

it("says what to do about later work, by where it stands", async () => {
  const project = await branchProject({ branch: "main" });
  const { run } = await project.committedTask({ "a.md": "one\n" });
  const advice = async (runId?) => {
    const { status, summary, next } = await verify(project.project, runId);
    return [status, summary.startsWith("The last verdict came with the trunk") ? "the trunk's" : "its own", next].join(
      ", ",
    );
  };
  project.write({ "b.md": "later\n", ".crucible/note": "" });
  project.git("add", "-f", ".crucible/note");
  expect(await advice()).toBe("STALE, its own, crucible prove");
  project.git("commit", "-qm", "Later", "b.md");
  expect(await advice()).toBe("STALE, its own, crucible resume");

  project.git("checkout", "-qb", "topic", "HEAD~");
  expect(await advice()).toBe("COMPLETE, its own, ");
  project.write({ "b.md": "other\n" });
  project.commit();
  expect([await advice(), await advice(run.id)]).toEqual([
    "STALE, the trunk's, crucible prove",
    "STALE, its own, crucible prove",
  ]);
  await project.committedTask({ "c.md": "one\n" });
  project.write({ "b.md": "later\n" });
  expect(await advice()).toBe("STALE, its own, crucible prove");
});

it("offers `fix` for damage only where a proof is left to repair it from", async () => {
  const project = await branchProject();
  const { run } = await project.committedTask({ "a.md": "one\n" });
  const advice = async (runId?) => {
    const { status, next } = await verify(project.project, runId);
    return [status, next];
  };
  rmSync(project.at([...run.artifacts.keys()][0]));
  expect(await advice()).toEqual(["DAMAGED", "crucible fix"]);
  const journal = `evidence/runs/${run.id}/journal.jsonl`;
  project.write({ [journal]: project.read(journal).replace("Task 1", "Task 2") });
  expect([await advice(), await advice(run.id)]).toEqual([
    ["DAMAGED", "crucible fix"],
    ["DAMAGED", expect.stringContaining("--base")],
  ]);
});

it("does not pass beside refused work, unless a run is named", async () => {
  const project = await branchProject();
  const { run: refused } = await project.task({ "a.md": "wrong\n" }, { refuse: true });
  expect((await project.verify()).summary).not.toContain("still here");
  const { run } = await project.task({ "b.md": "right\n" });
  const expected = {
    ok: false,
    status: "REFUSED",
    gaps: [{ reason: `a.md holds work that run ${refused.id} refused` }],
  };
  expect(await project.verify()).toMatchObject(expected);
  expect(await verify(project.project, run.id)).toMatchObject({ ok: true });
  project.write({ "c.md": "later\n" });
  expect(await project.verify()).toMatchObject(expected);
});

it("names refused work that has come to a branch with no run, and been added to", async () => {
  const project = await branchProject();
  project.commit();
  await project.task({ "a.md": page({ 1: "wrong" }) }, { refuse: true });
  project.git("checkout", "-qb", "other", "main");
  project.write({ "a.md": page({ 1: "wrong", 18: "more" }) });
  const { status, runId, gaps } = await project.verify();
  expect([status, runId, gaps]).toMatchObject(["REFUSED", undefined, [{ citation: "a.md" }]]);
});

it("passes a complete run only while its code, its evidence and the required assurance stand", async () => {
  const project = await engineProject({ config: { assurance: "independent" } });
  const { run } = await project.forge();
  const { write, read, at } = project;
  expect(await project.verify()).toMatchObject({ ok: true, status: "COMPLETE", runId: run.id, gaps: [] });

  const [citations, backend] = [run.context.votes.quorum[0].citations, "builtin"];
  const weaker = {
    ...run.context,
    settings: { ...run.context.settings, config: { assurance: "partial" } },
    votes: {
      ...run.context.votes,
      quorum: votesOf("quorum", ...Array.from({ length: 3 }, () => ({ citations, backend }))),
    },
  };
  const verifyWeaker = () =>
    verifyRun({
      id: run.id,
      project: run.project,
      artifacts: run.artifacts,
      lines: [],
      status: "COMPLETE",
      context: weaker,
    });
  expect(await verifyWeaker()).toMatchObject({
    ok: false,
    status: "STALE",
    gaps: [{ id: "assurance" }],
    summary: "The verdict falls short of the config.",
    next: "crucible resume",
  });

  write({ "greet.sh": GREETS.wrong });
  expect(await project.verify()).toMatchObject({
    ok: false,
    status: "STALE",
    changed: ["greet.sh"],
    gaps: [],
    summary: "The code has changed since it was judged.",
  });
  write({ "greet.sh": GREETS.right });

  rmSync(at(`evidence/prd/${run.id}/PRD.md`));
  expect(await project.verify()).toMatchObject({
    ok: false,
    status: "DAMAGED",
    gaps: [{ id: "artifact" }],
    next: "crucible resume",
  });
  expect(await verifyWeaker()).toMatchObject({ ok: false, status: "DAMAGED" });

  const journal = `evidence/runs/${run.id}/journal.jsonl`;
  write({ [journal]: read(journal).replace("goodbye", "welcome") });
  expect(await project.verify()).toMatchObject({
    ok: false,
    status: "DAMAGED",
    summary: expect.stringMatching(/hash/),
    next: expect.stringContaining("--base"),
  });

  // A failure of the system says nothing about the evidence.
  rmSync(at(journal));
  symlinkSync(at(journal), at(journal));
  await expect(project.verify()).rejects.toThrow("ELOOP");
});
