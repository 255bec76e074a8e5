import { expect, test } from "vitest";
import { verify } from "../../src/gate/verify.ts";
import { openProject } from "../../src/project/project.ts";
import { evidenceAuditText } from "../../src/views/evidence-audit.ts";
import { auditEvidence } from "../../src/workflows/evidence-audit.ts";
import { forgeProject, objection, say, verdict, WRONG } from "../support/forge.ts";

const host = { signal: new AbortController().signal };

async function forged(...flags) {
  const fixture = forgeProject();
  await fixture.forge(...flags);
  return { ...fixture, project: await openProject(fixture.root) };
}

test("fresh oracles are tallied as a quorum, and the run's verdict stands whatever they say", async () => {
  const { project, agent, read, runs } = await forged();
  const view = read("evidence/completion-gate/report.json");
  agent.cast({ "oracle-auditor-1": objection("BLOCK") });
  expect(await auditEvidence(project, host, {})).toMatchObject({ decision: "APPROVED", runId: runs()[0] });
  expect(agent.calls("oracle")).toBe(9);
  expect(agent.brief("oracle-auditor-2")).toBe(agent.brief("oracle-auditor-2", 2));

  agent.cast({ "oracle-auditor-1": objection("BLOCK", "critical") });
  const vetoed = await auditEvidence(project, host, {});
  expect(vetoed).toMatchObject({ status: "REFUSED", evidence: `evidence/reviews/${vetoed.auditId}/decision.md` });
  expect(read(vetoed.evidence ?? "")).toContain("It misses the point");
  expect(evidenceAuditText(vetoed)).toContain("own verdict stays COMPLETE");
  expect((await verify(project)).ok).toBe(true);
  expect(read("evidence/completion-gate/report.json")).toBe(view);
});

test("a silent oracle halts the audit, resuming asks it alone, and one that edits the code voids it", async () => {
  const { project, agent } = await forged();
  agent.cast({ "oracle-auditor-3": say("no idea") });
  const { status, auditId } = await auditEvidence(project, host, {});
  expect(status).toBe("HALTED");
  const calls = agent.calls();
  agent.cast({ "oracle-auditor-3": verdict("APPROVE") });
  expect((await auditEvidence(project, host, { auditId })).decision).toBe("APPROVED");
  expect(agent.calls()).toBe(calls + 1);

  agent.cast({ "oracle-auditor-3": `echo >> greet.sh\n${verdict("APPROVE")}` });
  expect(await auditEvidence(project, host, {})).toMatchObject({ decision: "BLOCKED", gaps: [{ id: "tree" }] });
});

test("altered evidence is blocked before any oracle is paid", async () => {
  const { project, agent, write, runs } = await forged();
  write({ [`evidence/validation-artifacts/${runs()[0]}/MSC-1.txt`]: "outcome: PASS\n" });
  expect(await auditEvidence(project, host, {})).toMatchObject({ decision: "BLOCKED", gaps: [{ id: "artifact" }] });
  expect(agent.calls("oracle")).toBe(6);
});

test("no audit approves a refused run", async () => {
  const { project, agent } = await forged("--exec", WRONG);
  expect(await auditEvidence(project, host, {})).toMatchObject({ decision: "BLOCKED", next: "crucible remediate" });
  expect(agent.calls("oracle")).toBe(3);
});
