import type * as z from "zod";
import type { ForgeEvent } from "../../../machines/forge/events.ts";
import {
  judgeVerdictSchema,
  type Panel,
  panelSchema,
  reviewerVerdictSchema,
  type Vote,
} from "../../../machines/schemas/verdict.ts";
import type { Probe } from "../../../machines/schemas/replies.ts";
import { approvalOf, seatsOf } from "../../../machines/tallies.ts";
import { indexOwnFolders } from "../../evidence/indexes.ts";
import { artifactPath, panelPlace, PLACES } from "../../evidence/layout.ts";
import { decisionText } from "../../gate/decision-text.ts";
import { artifactGaps } from "../../gate/recorded-files.ts";
import { decisionOf } from "../../gate/report.ts";
import { seal, unseal } from "../../gate/votes.ts";
import { standingRefusal, standingVotes } from "../task/dissent.ts";
import { askRole, type ForgeJob, isBuiltin, refuse } from "./job.ts";
import { probesContract, runPass } from "./passes.ts";
import { failingProbes } from "../../../machines/forge/failures.ts";
import { finalPanels, rulingPanel } from "../../../machines/forge/final-seats.ts";
import { attemptOf, type ForgeContext, planOf } from "../../../machines/forge/context.ts";
import { BUILTIN, type SeatRole, seatRoleSchema } from "../../../machines/schemas/roles.ts";
import { type FurtherField, furtherFields, type Rule } from "../../agents/briefs/seats.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { redact } from "../../evidence/redaction.ts";
import { voteFrom } from "../vote.ts";
import { withRoleCopy } from "./role-copy.ts";
import { readBlobs } from "../../git/blobs.ts";
import { fields, git, toText } from "../../git/git.ts";
import { withStore } from "../../git/private-index.ts";
import { RULES_PATH } from "../../git/checkout.ts";
import { textOfFile } from "../../text/decode.ts";
import { DamagedEvidenceError } from "../../evidence/journal.ts";

/** The seats' mechanical half. Test doubles were ruled out when the diff was scanned. */
export async function openPanel({ run, order }: ForgeJob): Promise<ForgeEvent> {
  const panel = panelSchema.parse(order.item);
  if (artifactGaps(run).length > 0) throw new DamagedEvidenceError("Evidence was altered during the run.");
  const standing = panel === "plan" && standingRefusal(run.context, panel);
  if (standing) return refuse(standing);
  if (run.context.indexed) indexOwnFolders(run.project.evidenceRoot, run.id);
  return { type: "panel.opened" };
}

export async function runScripts(job: ForgeJob): Promise<ForgeEvent> {
  const { context } = job.run;
  const count = context.scripts?.length ?? 0;
  const due = (context.scriptsDue ?? []).flatMap((role) =>
    scriptsOf(unseal(context.sealed[role] ?? "")).map((probe) => ({ role, probe })),
  );
  const probes = due.map(({ probe }) => probe);
  const contract = probesContract(job.run, probes, (index) => `BLOCKER-${count + index + 1}`);
  const { results } = await runPass(job, contract, `blockers-${count + 1}/`);
  const scripts = results.flatMap((result, index) => (due[index] ? [{ ...due[index], result }] : []));
  return { type: "scripts.ran", scripts };
}

export async function closePanel({ run, order, artifacts }: ForgeJob): Promise<ForgeEvent> {
  const panel = panelSchema.parse(order.item);
  const votes = seatsOf(panel).map((role) => unseal(run.context.sealed[role] ?? ""));
  const decision = decisionOf(run.context, panel, votes);
  for (const vote of votes)
    await artifacts.writeVerbatim(panelPlace(panel, `${vote.role}.json`), `${JSON.stringify(vote, null, 2)}\n`);
  await artifacts.writeVerbatim(panelPlace(panel, "decision.md"), decisionText(decision, votes));
  return { type: "panel.closed", panel, votes, tree: run.context.tree };
}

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
  const backend = context.settings.cast[role];
  // The copy is held until the citations have been resolved in it.
  return withRoleCopy(job, { role, backend }, async (copy) => {
    const reply = await askRole(job, role, replySchemaFor(context, panel, role), { panel, rules });
    const request = reply.checksWanted?.trim();
    if (request && reply.verdict !== "BLOCK") return { type: "checks.requested", request: redact(request) };
    const vote = voteFrom(run, panel, { role, backend, copy }, reply);
    const hasScripts = (panel !== "plan" && scriptsOf(vote).length > 0) || undefined;
    return { type: "seat.answered", panel, role, sealed: seal(vote), hasScripts };
  });
}

/** The blockers that refuse and carry a script. A minor one's would otherwise become a probe that refuses. */
function scriptsOf({ blockers }: Vote): Probe[] {
  return blockers.flatMap(({ run, severity, summary }) =>
    run && severity !== "minor" ? { claim: `This defect is absent: ${summary}`, run } : [],
  );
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
  const objection = seatsOf(panel).every((seat) => isBuiltin(run, seat)) && needOfAnAgent(run.context, panel);
  const summary = objection || "The mechanical checks hold. No agent judged from this seat.";
  return { role, backend: BUILTIN, citations, blockers: [], verdict: objection ? "BLOCK" : approvalOf(panel), summary };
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

/** From before the work, or in CI from the target branch, so that work cannot loosen the rules that it is held to. */
async function projectRules({ project, context }: ForgeState): Promise<Rule[]> {
  const base = project.target?.commit ?? context.base.tree;
  const place = withStore(project);
  const listing = await git(place, ["ls-tree", "-z", "--name-only", base, `${RULES_PATH}/`]);
  const paths = fields(listing).filter((path) => /\/[^./][^/\n]*\.md$/.test(path));
  const rules: Rule[] = [];
  const names = paths.map((path) => `${base}:${path}`);
  await readBlobs(place, names, (bytes, index) =>
    rules.push({ path: toText(paths[index] ?? ""), text: redact(textOfFile(bytes) ?? "") }),
  );
  return rules;
}
