import { attemptOf, planOf } from "../../../machines/forge/context.ts";
import type { ForgeEvent } from "../../../machines/forge/events.ts";
import { engineRefusal, staleRefusal } from "../../../machines/forge/refusals.ts";
import { BUILTIN, type SeatRole, seatRoleSchema } from "../../../machines/schemas/roles.ts";
import {
  oracleVerdictSchema,
  type Panel,
  panelSchema,
  reviewerVerdictSchema,
  type Vote,
} from "../../../machines/schemas/verdict.ts";
import { approvalOf, seatsOf } from "../../../machines/tallies.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { indexRun, unindexedFolders } from "../../evidence/indexes.ts";
import { artifactPath, PLACES, panelPlace } from "../../evidence/layout.ts";
import { redact } from "../../evidence/redaction.ts";
import { decisionText } from "../../gate/decision-text.ts";
import { artifactGaps } from "../../gate/gate.ts";
import { decisionOf } from "../../gate/report.ts";
import { admitVote, seal, unseal } from "../../gate/votes.ts";
import { NoData } from "../host.ts";
import { standingRefusal, standingVotes } from "../task/dissent.ts";
import { presentTree } from "./freshness.ts";
import { askRole, type ForgeJob, isBuiltin, refuse } from "./job.ts";

/** The seats' mechanical half. Test doubles were ruled out when the diff was scanned. */
export async function openPanel({ run, order }: ForgeJob): Promise<ForgeEvent> {
  const panel = panelSchema.parse(order.item);
  const gaps = artifactGaps(run);
  if (gaps.length > 0)
    return refuse(engineRefusal("evidence", order.phase ?? "", "Evidence was altered during the run.", gaps));
  const standing = panel === "plan" && standingRefusal(run.context, [panel]);
  if (standing) return refuse(standing);
  // The other panels open straight after a step that took the fingerprint.
  if (panel === "consensus") {
    const { tree, changed } = await presentTree(run);
    if (tree !== run.context.tree) return refuse(staleRefusal(order.phase ?? "", changed));
  }
  const { evidenceRoot } = run.project;
  if (run.context.indexed && unindexedFolders(evidenceRoot, run.id).length > 0) await indexRun(evidenceRoot, run.id);
  return { type: "panel.opened" };
}

export async function askSeat(job: ForgeJob): Promise<ForgeEvent> {
  const { run, order } = job;
  const panel = panelSchema.parse(order.item);
  const role = seatRoleSchema.parse(order.role);
  const vote = isBuiltin(run, role)
    ? builtinVote(run, panel, role)
    : (standingVotes(run.context, panel).find((standing) => standing.role === role) ??
      (await agentVote(job, panel, role)));
  return { type: "seat.answered", panel, role, sealed: seal(vote) };
}

export async function closePanel({ run, order, artifacts }: ForgeJob): Promise<ForgeEvent> {
  const panel = panelSchema.parse(order.item);
  const votes = seatsOf(panel).map((role) => unseal(run.context.sealed[role] ?? ""));
  const { tree, changed } = await presentTree(run);
  const decision =
    tree === run.context.tree ? decisionOf(panel, votes) : "VOID, because the code changed while the panel sat";
  await Promise.all([
    ...votes.map((vote) =>
      artifacts.writeVerbatim(panelPlace(panel, `${vote.role}.json`), `${JSON.stringify(vote, null, 2)}\n`),
    ),
    artifacts.writeVerbatim(panelPlace(panel, "decision.md"), decisionText(decision, votes)),
  ]);
  return { type: "panel.closed", panel, votes, tree, changed };
}

async function agentVote(job: ForgeJob, panel: Panel, role: SeatRole): Promise<Vote> {
  const reply = await (panel === "consensus"
    ? askRole(job, role, reviewerVerdictSchema, { panel })
    : askRole(job, role, oracleVerdictSchema, { panel }));
  const admission = admitVote(job.run, panel, {
    ...reply,
    role,
    backend: job.run.context.settings.cast[role],
    summary: redact(reply.summary),
    blockers: reply.blockers.map((blocker) => ({ ...blocker, summary: redact(blocker.summary) })),
  });
  if (!admission.ok) throw new NoData(role, admission.problem, false);
  return admission.vote;
}

/** Code can vouch for the mechanical half alone. What takes judgement it leaves to the panel's agents, or else turns down. */
function builtinVote(run: ForgeState, panel: Panel, role: SeatRole): Vote {
  const { context, project } = run;
  const citations = [artifactPath(project, run.id, panel === "plan" ? PLACES.plan : PLACES.changes)];
  const common = { role, backend: BUILTIN, citations, blockers: [] };
  const amended = planOf(context).amendments.filter(({ attempt }) => attempt === attemptOf(context));
  if (seatsOf(panel).every((seat) => isBuiltin(run, seat))) {
    if (panel === "appeal") return { ...common, verdict: "BLOCK", summary: "Only an agent can find a probe wrong." };
    if (panel === "plan" && amended.length > 0) {
      const summary =
        `Only an agent can approve an amendment (${amended.map(({ subject }) => subject).join(", ")}). Undo it, give an oracle's ` +
        "seat to an agent, or start a new task with `crucible forge --base`.";
      return { ...common, verdict: "BLOCK", summary };
    }
  }
  return {
    ...common,
    verdict: approvalOf(panel),
    summary: "The mechanical checks hold. No agent judged from this seat.",
  };
}
