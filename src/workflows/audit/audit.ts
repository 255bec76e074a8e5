import { type EvidenceAuditContext, type EvidenceAuditEvent, evidenceAudit } from "../../../machines/evidence-audit.ts";
import type { Gap } from "../../../machines/forge/records.ts";
import type { Usage } from "../../../machines/schemas/report.ts";
import { ORACLES } from "../../../machines/schemas/roles.ts";
import type { Vote } from "../../../machines/schemas/verdict.ts";
import type { RunStatus } from "../../../machines/workflow.ts";
import { reveal } from "../../evidence/concealment.ts";
import { chosenRun, type ForgeRun } from "../../evidence/current-run.ts";
import { prepareEvidenceRoot } from "../../evidence/folders.ts";
import { ensureUnpacked } from "../../evidence/proof/unpack.ts";
import { indexRun } from "../../evidence/indexes.ts";
import { artifactPath } from "../../evidence/layout.ts";
import { Run } from "../../evidence/run.ts";
import { newRunId } from "../../evidence/run-ids.ts";
import { usageOf } from "../../evidence/usage.ts";
import { nextCommand, START_COMMAND } from "../../gate/next-command.ts";
import { UserError } from "../../errors.ts";
import type { Project } from "../../project/project.ts";
import { AUDIT_DECISION, auditSteps } from "./steps.ts";
import { requireCast, settingsFor } from "../forge/cast.ts";
import { presentTree } from "../forge/present-tree.ts";
import { hideNeeds } from "../forge/plan-file.ts";
import type { Host } from "../host.ts";
import { drive } from "../loop.ts";

export interface EvidenceAuditReport {
  /** The audit's own status, for the exit code. */
  status: RunStatus;
  decision: "APPROVED" | "BLOCKED" | "NOT_REACHED";
  auditId: string;
  /** The run that was audited, whose verdict is as it was. */
  runId: string;
  runStatus: RunStatus;
  codeHasChanged: boolean;
  gaps: Gap[];
  votes: Vote[];
  halt?: string[];
  /** Project-relative. */
  evidence?: string;
  usage: Usage;
  next: string;
}

type AuditRun = Run<EvidenceAuditContext, EvidenceAuditEvent>;

/** Three fresh oracles judge a finished run again. Its own journal, evidence and verdict are only read. */
export async function auditEvidence(
  project: Project,
  host: Host,
  { runId, agent }: { runId?: string; agent?: string } = {},
): Promise<EvidenceAuditReport> {
  const subject = await finishedRun(project, runId);
  const event = { type: "run.started", subject: subject.id, ...(await sittingFor(subject, agent, host)) } as const;
  prepareEvidenceRoot(project.evidenceRoot);
  return driveAudit(
    Run.create(evidenceAudit, project, newRunId(project, evidenceAudit.kind), { event }),
    subject,
    host,
  );
}

/** Continues an audit that halted or was killed. An oracle that has answered is not asked again. */
export async function resumeEvidenceAudit(
  project: Project,
  host: Host,
  { auditId, agent }: { auditId: string; agent?: string },
): Promise<EvidenceAuditReport> {
  const audit = Run.open(evidenceAudit, project, auditId);
  const subject = await finishedRun(project, audit.context.subject);
  if (!audit.finished) {
    const sitting = await sittingFor(subject, agent ?? reveal(project, audit.context.agent), host);
    await audit.append({ event: { type: "run.resumed", ...sitting } });
  }
  return driveAudit(audit, subject, host);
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

async function sittingFor(
  subject: ForgeRun,
  agent: string | undefined,
  host: Host,
): Promise<Pick<EvidenceAuditContext, "cast" | "agent" | "tree">> {
  const { cast, options } = settingsFor(subject.project, { agent });
  requireCast(cast, ORACLES, host);
  return { cast, agent: options.agent, tree: (await presentTree(subject)).tree };
}

async function driveAudit(audit: AuditRun, subject: ForgeRun, host: Host): Promise<EvidenceAuditReport> {
  if (subject.context.plan) hideNeeds(subject.context.plan.contract);
  await drive(audit, auditSteps(subject), host);
  const { id, project, status, finished, context, lines } = audit;
  await indexRun(project.evidenceRoot, id);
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
    next: context.halt?.next ?? nextAfter(audit, subject),
  };
}

function nextAfter({ status, context }: AuditRun, subject: ForgeRun): string {
  const isOracleObjection = status === "REFUSED" && context.gaps.length === 0;
  return isOracleObjection ? START_COMMAND : nextCommand(subject, subject.status);
}
