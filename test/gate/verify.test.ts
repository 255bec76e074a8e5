import { rmSync, symlinkSync } from "node:fs";
import { expect, it } from "vitest";
import { verify, verifyRun } from "../../src/gate/verify.ts";
import { engineProject, GREETS } from "../support/engine.ts";
import { openRepository } from "../support/workspace.ts";
import { soundContext, soundRun, votesOf } from "./sound-run.ts";

const gap = { id: "MSC-1", status: "FAIL", citation: "", reason: "why" };
const refusal = { cause: "criteria", summary: "A criterion failed.", gaps: [gap] };
const halt = { reasons: ["Out of quota.", "Wait."], next: "crucible resume --later" };

it.each([
  ["REFUSED", { refusal }, { summary: refusal.summary, gaps: [gap], next: "crucible remediate" }],
  ["HALTED", { refusal, halt }, { summary: "Out of quota. Wait.", next: halt.next }],
  ["IN_PROGRESS", {}, { summary: "The run has no verdict.", gaps: [], next: "crucible resume" }],
])("does not pass a run that is %s, and says why", async (status, changes, expected) => {
  const verification = await verifyRun({ ...soundRun(), status, context: soundContext(changes) });
  expect(verification).toMatchObject({ ok: false, status, ...expected });
});

it("does not pass a project with no run", async () => {
  expect(await verify((await openRepository()).project)).toMatchObject({ ok: false, status: "NO_RUN", gaps: [] });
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
  expect(await verifyWeaker()).toMatchObject({ ok: false, status: "STALE", gaps: [{ id: "assurance" }] });

  write({ "greet.sh": GREETS.wrong });
  expect(await project.verify()).toMatchObject({ ok: false, status: "STALE", changed: ["greet.sh"] });
  write({ "greet.sh": GREETS.right });

  rmSync(at(`evidence/prd/${run.id}/PRD.md`));
  expect(await project.verify()).toMatchObject({ ok: false, status: "DAMAGED", gaps: [{ id: "artifact" }] });
  expect(await verifyWeaker()).toMatchObject({ ok: false, status: "DAMAGED" });

  const journal = `evidence/runs/${run.id}/journal.jsonl`;
  write({ [journal]: read(journal).replace("goodbye", "welcome") });
  expect(await project.verify()).toMatchObject({
    ok: false,
    status: "DAMAGED",
    summary: expect.stringMatching(/hash/),
  });

  // A failure of the system says nothing about the evidence.
  rmSync(at(journal));
  symlinkSync(at(journal), at(journal));
  await expect(project.verify()).rejects.toThrow("ELOOP");
});
