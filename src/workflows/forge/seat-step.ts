import type * as z from "zod";
import { failingProbes } from "../../../machines/forge/failures.ts";
import { finalPanels, rulingPanel } from "../../../machines/forge/final-seats.ts";
import { attemptOf, type ForgeContext, planOf } from "../../../machines/forge/context.ts";
import type { ForgeEvent } from "../../../machines/forge/events.ts";
import { BUILTIN, type SeatRole, seatRoleSchema } from "../../../machines/schemas/roles.ts";
import {
  type Blocker,
  judgeVerdictSchema,
  type Panel,
  panelSchema,
  reviewerVerdictSchema,
  type Vote,
} from "../../../machines/schemas/verdict.ts";
import { approvalOf, seatsOf } from "../../../machines/tallies.ts";
import { type FurtherField, furtherFields } from "../../agents/briefs/seats.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { artifactPath, PLACES } from "../../evidence/layout.ts";
import { redact } from "../../evidence/redaction.ts";
import { seal } from "../../gate/votes.ts";
import { standingVotes } from "../task/dissent.ts";
import { voteFrom } from "../vote.ts";
import { askRole, type ForgeJob, isBuiltin } from "./job.ts";
import { withRoleCopy } from "./role-copy.ts";
import { projectRules } from "./project-rules.ts";

type SeatReply = Parameters<typeof voteFrom>[3] & { checksWanted?: string };

export async function askSeat(job: ForgeJob): Promise<ForgeEvent> {
  const { run, order } = job;
  const { context } = run;
  const panel = panelSchema.parse(order.item);
  const role = seatRoleSchema.parse(order.role);
  const known = isBuiltin(run, role)
    ? builtinVote(run, panel, role)
    : standingVotes(context, panel).find((standing) => standing.role === role);
  if (known) return { type: "seat.answered", panel, role, sealed: seal(known) };

  const rules = await projectRules(run);
  // The copy is held until the citations have been resolved in it.
  return withRoleCopy(job, { role, backend: context.settings.cast[role] }, async ({ root: copy }) => {
    const reply = await askRole(job, role, replySchemaFor(context, panel, role), { panel, rules });
    const request = reply.checksWanted?.trim();
    if (request && reply.verdict !== "BLOCK") return { type: "checks.requested", request: redact(request) };
    const vote = voteFrom(run, panel, { role, backend: context.settings.cast[role], copy }, reply);
    const hasScripts = (panel !== "plan" && scriptsOf(vote).length > 0) || undefined;
    return { type: "seat.answered", panel, role, sealed: seal(vote), hasScripts };
  });
}

/** The blockers that refuse and carry a script. A minor one's would otherwise become a probe that refuses. */
export function scriptsOf({ blockers }: Vote): (Blocker & { run: string })[] {
  return blockers.flatMap(({ run, ...blocker }) => (run && blocker.severity !== "minor" ? [{ ...blocker, run }] : []));
}

function replySchemaFor(context: ForgeContext, panel: Panel, role: SeatRole): z.ZodType<SeatReply> {
  if (panel === "consensus") return reviewerVerdictSchema;
  const unwanted = Object.entries(furtherFields(context, panel, role)).filter(([, isWanted]) => !isWanted);
  const mask: Partial<Record<FurtherField, true>> = Object.fromEntries(unwanted.map(([field]) => [field, true]));
  return judgeVerdictSchema.omit(mask);
}

/** Code can vouch for the mechanical half alone. What takes judgement it leaves to the panel's agents, or else turns down. */
function builtinVote(run: ForgeState, panel: Panel, role: SeatRole): Vote {
  const citations = [artifactPath(run.project, run.id, panel === "plan" ? PLACES.plan : PLACES.changes)];
  const common = { role, backend: BUILTIN, citations, blockers: [] };
  const objection = seatsOf(panel).every((seat) => isBuiltin(run, seat)) && needOfAnAgent(run.context, panel);
  if (objection) return { ...common, verdict: "BLOCK", summary: objection };
  return {
    ...common,
    verdict: approvalOf(panel),
    summary: "The mechanical checks hold. No agent judged from this seat.",
  };
}

function needOfAnAgent(context: ForgeContext, panel: Panel): string | undefined {
  if (panel === rulingPanel(context) && failingProbes(context).length > 0)
    return "Only an agent can find a probe wrong.";
  const isProve = context.kind === "prove";
  if (panel !== (isProve ? finalPanels(context).at(-1) : "plan")) return undefined;
  // With no agent at all, the plan is the user's own file, and an earlier task's criterion is theirs to retire.
  const { amendments, contract } = planOf(context);
  const amended = amendments
    .filter(({ attempt, subject }) => (isProve || attempt === attemptOf(context)) && !contract.retire?.[subject])
    .map(({ subject }) => subject);
  if (amended.length === 0) return undefined;
  return (
    `Only an agent can approve an amendment (${amended.join(", ")}). Undo it, give an oracle's seat to an agent, ` +
    `or start a new task with \`crucible ${context.kind} --base\`.`
  );
}
