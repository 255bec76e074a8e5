import { auditApproves, type EvidenceAuditContext, type EvidenceAuditEvent } from "../../../machines/evidence-audit.ts";
import type { Gap } from "../../../machines/forge/records.ts";
import { BUILTIN, type SeatRole, seatRoleSchema } from "../../../machines/schemas/roles.ts";
import { oracleVerdictSchema, type Vote } from "../../../machines/schemas/verdict.ts";
import { seatsOf } from "../../../machines/tallies.ts";
import { briefFor } from "../../agents/briefs/forge.ts";
import { promptFor } from "../../agents/prompts.ts";
import { reveal } from "../../evidence/concealment.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { artifactPath, hiddenFromSeats, PLACES, type Place } from "../../evidence/layout.ts";
import { inline, listSection } from "../../text/markdown.ts";

import { decisionText } from "../../gate/decision-text.ts";
import { gateGaps } from "../../gate/gate.ts";
import { seal, unseal } from "../../gate/votes.ts";
import { insistOn } from "../ask.ts";
import { presentTree } from "../forge/present-tree.ts";
import { voteFrom } from "../vote.ts";
import type { Job, Steps } from "../loop.ts";

type AuditJob = Job<EvidenceAuditContext, EvidenceAuditEvent>;

export const AUDIT_DECISION: Place = ["reviews", "decision.md"];

/** A second opinion is worth little from a seat that has read the first. */
const EARLIER_VERDICTS = ["reviewer-consensus", "final-oracle-evidence-audit", "completion-gate", "reviews"];

const MOVED_ON = `## The project has moved on

The project's files were edited after this work was finished, so they are no longer the work. Judge the diff and the \
captures, and hold nothing against the work that is only in the files as they are now.`;

export function auditSteps(subject: ForgeState): Steps<EvidenceAuditContext, EvidenceAuditEvent> {
  return {
    checkEvidence: async () => ({ type: "evidence.checked", gaps: mechanicalGaps(subject) }),
    askSeat: async (job) => {
      const role = seatRoleSchema.parse(job.order.role);
      return { type: "seat.answered", role, sealed: seal(await voteOf(job, subject, role)) };
    },
    decide: (job) => decide(job, subject),
  };
}

/** A refused run has nothing to audit that its own refusal does not say, and no audit may seem to lift it. */
function mechanicalGaps(subject: ForgeState): Gap[] {
  const { refusal } = subject.context;
  if (!refusal) return gateGaps(subject);
  return [{ id: "run", status: "FAIL", citation: "", reason: `it was refused: ${refusal.summary}` }, ...refusal.gaps];
}

async function voteOf(job: AuditJob, subject: ForgeState, role: SeatRole): Promise<Vote> {
  const { project, context } = job.run;
  const backend = context.cast[role];
  if (backend === BUILTIN) {
    const citations = [artifactPath(project, subject.id, PLACES.changes)];
    return {
      role,
      backend,
      verdict: "APPROVE",
      summary: "Only the mechanical checks were made.",
      citations,
      blockers: [],
    };
  }
  const notice = context.tree === subject.context.tree ? [] : [MOVED_ON];
  const reply = await insistOn(job, {
    role,
    backend: reveal(project, context.cast)[role],
    prompt: promptFor(role),
    brief: (retry) => [briefFor(subject, { role, panel: "quorum", retry }), ...notice].join("\n\n"),
    schema: oracleVerdictSchema,
    access: "read",
    hidden: [
      ...hiddenFromSeats(project),
      ...EARLIER_VERDICTS.map((name) => `${project.config.evidenceDir}/${name}/**`),
    ],
  });
  return voteFrom(subject, "quorum", { role, backend }, reply);
}

async function decide({ run, artifacts }: AuditJob, subject: ForgeState): Promise<EvidenceAuditEvent> {
  const { sealed, tree } = run.context;
  const votes = seatsOf("quorum")
    .flatMap((role) => sealed[role] ?? [])
    .map(unseal);
  const gaps = votes.length === 0 ? [...run.context.gaps] : mechanicalGaps(subject);
  if (votes.length > 0 && (await presentTree(subject)).tree !== tree) {
    gaps.push({ id: "tree", status: "FAIL", citation: "", reason: "the code changed while the oracles sat" });
  }
  const heading = `${auditApproves({ gaps, votes }) ? "APPROVED" : "BLOCKED"}, in an audit of run ${subject.id}`;
  const findings = listSection(
    "Mechanical checks",
    gaps.map(({ id, reason }) => inline(`${id}: ${reason}`)),
  );
  await artifacts.writeVerbatim(
    AUDIT_DECISION,
    [decisionText(heading, votes).trimEnd(), ...findings].join("\n\n") + "\n",
  );
  for (const vote of votes) {
    await artifacts.writeVerbatim(["reviews", `${vote.role}.json`], `${JSON.stringify(vote, null, 2)}\n`);
  }
  return { type: "audit.decided", votes, gaps };
}
