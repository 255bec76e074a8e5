import { type AuditContext, type AuditEvent, auditApproves, evidenceAudit } from "../../machines/evidence-audit.ts";
import { failure, type Gap } from "../../machines/forge/records.ts";
import type { Usage } from "../../machines/schemas/report.ts";
import { BUILTIN, ORACLES, type SeatRole, seatRoleSchema } from "../../machines/schemas/roles.ts";
import { oracleVerdictSchema, type Vote } from "../../machines/schemas/verdict.ts";
import { seatsOf } from "../../machines/tallies.ts";
import type { RunStatus } from "../../machines/workflow.ts";
import { briefFor, promptFor } from "../agents/briefs/forge.ts";
import { UserError } from "../errors.ts";
import { reveal } from "../evidence/concealment.ts";
import { chosenRun, type ForgeRun, type ForgeState } from "../evidence/current-run.ts";
import { prepareEvidenceRoot } from "../evidence/folders.ts";
import { indexRun } from "../evidence/indexes.ts";
import { artifactPath, hiddenFromSeats, type Place, PLACES } from "../evidence/layout.ts";
import { ensureUnpacked } from "../evidence/proof/unpack.ts";
import { newRunId } from "../evidence/run-ids.ts";
import { Run } from "../evidence/run.ts";
import { usageOf } from "../evidence/usage.ts";
import { decisionText } from "../gate/decision-text.ts";
import { gateGaps } from "../gate/gate.ts";
import { nextCommand, START_COMMAND } from "../gate/next-command.ts";
import { seal, unseal } from "../gate/votes.ts";
import type { Project } from "../project/project.ts";
import { inline, listSection } from "../text/markdown.ts";
import { insistOn } from "./ask.ts";
import { requireCast, settingsFor } from "./forge/cast.ts";
import { hideNeeds } from "./forge/plan-file.ts";
import { presentTree } from "./forge/present-tree.ts";
import type { Host } from "./host.ts";
import { drive, type Job, type Steps } from "./loop.ts";
import { voteFrom } from "./vote.ts";

export interface EvidenceAuditReport extends Pick<AuditContext, "gaps" | "votes"> {
  /** The audit's own status, for the exit code. */
  status: RunStatus;
  decision: "APPROVED" | "BLOCKED" | "NOT_REACHED";
  auditId: string;
  /** The run that was audited, whose verdict is as it was. */
  runId: string;
  runStatus: RunStatus;
  codeHasChanged: boolean;
  halt?: string[];
  /** Project-relative. */
  evidence?: string;
  usage: Usage;
  next: string;
}

export interface AuditChoice {
  runId?: string;
  /** An audit that halted or was killed. An oracle that has answered is not asked again. */
  auditId?: string;
  agent?: string;
}

/** Three fresh oracles judge a finished run again. Its own journal, evidence and verdict are only read. */
export async function auditEvidence(project: Project, host: Host, choice: AuditChoice): Promise<EvidenceAuditReport> {
  const begun = choice.auditId === undefined ? undefined : Run.open(evidenceAudit, project, choice.auditId);
  const subject = await finishedRun(project, begun?.context.subject ?? choice.runId);
  const { cast, options } = settingsFor(project, { agent: choice.agent ?? reveal(project, begun?.context.agent) });
  requireCast(cast, ORACLES, host);
  const sitting = { cast, agent: options.agent, tree: (await presentTree(subject)).tree };
  prepareEvidenceRoot(project.evidenceRoot);
  await begun?.append({ event: { type: "run.resumed", ...sitting } });
  const event = { type: "run.started", subject: subject.id, ...sitting } as const;
  const audit = begun ?? Run.create(evidenceAudit, project, newRunId(project, evidenceAudit.kind), { event });
  if (subject.context.plan) hideNeeds(subject.context.plan.contract);
  const steps: Steps<AuditContext, AuditEvent> = {
    checkEvidence: async () => ({ type: "evidence.checked", gaps: mechanicalGaps(subject) }),
    askSeat: async (job) => {
      const role = seatRoleSchema.parse(job.order.role);
      return { type: "seat.answered", role, sealed: seal(await voteOf(job, subject, role)) };
    },
    decide: (job) => decide(job, subject),
  };
  await drive(audit, steps, host);
  await indexRun(project.evidenceRoot, audit.id);
  return reportOf(audit, subject);
}

/** With its files on disk, where the oracles can read and cite them. */
async function finishedRun(project: Project, runId: string | undefined): Promise<ForgeRun> {
  const run = chosenRun(project, runId);
  if (!run) throw new UserError(`There is no run to audit. Start one with: ${START_COMMAND}`);
  if (run.isProofAlone) {
    throw new UserError(`Only the proof of run ${run.id} is here. Audit it in the checkout that has its evidence.`);
  }
  if (run.status === "COMPLETE" || run.status === "REFUSED") return ensureUnpacked(run).then(() => run);
  throw new UserError(
    `Run ${run.id} is ${run.status}, so it has no verdict to audit. Next: ${nextCommand(run, run.status)}`,
  );
}

function reportOf(audit: AuditJob["run"], subject: ForgeRun): EvidenceAuditReport {
  const { id, project, status, finished, context, lines } = audit;
  const isOracleObjection = status === "REFUSED" && context.gaps.length === 0;
  return {
    status,
    decision: status === "COMPLETE" ? "APPROVED" : status === "REFUSED" ? "BLOCKED" : "NOT_REACHED",
    auditId: id,
    runId: subject.id,
    runStatus: subject.status,
    codeHasChanged: context.tree !== subject.context.tree,
    gaps: context.gaps,
    votes: context.votes,
    halt: context.halt?.reasons,
    evidence: finished ? artifactPath(project, id, AUDIT_DECISION) : undefined,
    usage: usageOf(lines),
    next: context.halt?.next ?? (isOracleObjection ? START_COMMAND : nextCommand(subject, subject.status)),
  };
}

type AuditJob = Job<AuditContext, AuditEvent>;

const AUDIT_DECISION: Place = ["reviews", "decision.md"];

/** A second opinion is worth little from a seat that has read the first. */
const EARLIER_VERDICTS = ["reviewer-consensus", "final-oracle-evidence-audit", "completion-gate", "reviews"];

const MOVED_ON = `## The project has moved on

The project's files were edited after this work was finished, so they are no longer the work. Judge the diff and the \
captures, and hold nothing against the work that is only in the files as they are now.`;

/** A refused run has nothing to audit that its own refusal does not say, and no audit may seem to lift it. */
function mechanicalGaps(subject: ForgeState): Gap[] {
  const { refusal } = subject.context;
  if (!refusal) return gateGaps(subject);
  return [failure("run", `it was refused: ${refusal.summary}`), ...refusal.gaps];
}

async function voteOf(job: AuditJob, subject: ForgeState, role: SeatRole): Promise<Vote> {
  const { project, context } = job.run;
  const backend = context.cast[role];
  if (backend === BUILTIN) {
    const citations = [artifactPath(project, subject.id, PLACES.changes)];
    const summary = "Only the mechanical checks were made.";
    return { role, backend, verdict: "APPROVE", summary, citations, blockers: [] };
  }
  const notice = context.tree === subject.context.tree ? [] : [MOVED_ON];
  const earlier = EARLIER_VERDICTS.map((name) => `${project.config.evidenceDir}/${name}/**`);
  const reply = await insistOn(job, {
    role,
    backend: reveal(project, context.cast)[role],
    prompt: promptFor(role),
    brief: (retry) => [briefFor(subject, { role, panel: "quorum", retry }), ...notice].join("\n\n"),
    schema: oracleVerdictSchema,
    access: "read",
    hidden: [...hiddenFromSeats(project), ...earlier],
  });
  return voteFrom(subject, "quorum", { role, backend }, reply);
}

async function decide({ run, artifacts }: AuditJob, subject: ForgeState): Promise<AuditEvent> {
  const { sealed, tree } = run.context;
  const votes = seatsOf("quorum").flatMap((role) => (sealed[role] ? unseal(sealed[role]) : []));
  const gaps = votes.length === 0 ? [...run.context.gaps] : mechanicalGaps(subject);
  const hasMoved = votes.length > 0 && (await presentTree(subject)).tree !== tree;
  if (hasMoved) gaps.push(failure("tree", "the code changed while the oracles sat"));
  const heading = `${auditApproves({ gaps, votes }) ? "APPROVED" : "BLOCKED"}, in an audit of run ${subject.id}`;
  const faults = gaps.map(({ id, reason }) => inline(`${id}: ${reason}`));
  const blocks = [decisionText(heading, votes).trimEnd(), ...listSection("Mechanical checks", faults)];
  await artifacts.writeVerbatim(AUDIT_DECISION, `${blocks.join("\n\n")}\n`);
  for (const vote of votes) {
    await artifacts.writeVerbatim(["reviews", `${vote.role}.json`], `${JSON.stringify(vote, null, 2)}\n`);
  }
  return { type: "audit.decided", votes, gaps };
}
