import { canonical } from "../../../machines/forge/amendments.ts";
import type { ForgeContext } from "../../../machines/forge/context.ts";
import { finalPanels, rulingPanel } from "../../../machines/forge/final-seats.ts";
import type { Dissent, Refusal } from "../../../machines/forge/records.ts";
import { panelRefusal } from "../../../machines/forge/refusals.ts";
import { BUILTIN } from "../../../machines/schemas/roles.ts";
import type { Panel, Vote } from "../../../machines/schemas/verdict.ts";
import { dissents, seatsOf, sinks } from "../../../machines/tallies.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { sha256 } from "../../hash.ts";
import { unseal } from "../../gate/votes.ts";
import { changedPaths } from "../../git/diff.ts";
import { unlessGitFails } from "../../git/git.ts";
import type { Project } from "../../project/project.ts";
import { CONFIG_PATH } from "../../git/checkout.ts";

const MOST_KEPT = 30;

/** Rewording a plan's steps, ids or claims is a new plan for its own review, but does not reopen a verdict on the work. */
function subjectOf({ task, plan, base, settings }: ForgeContext, panel: Panel): string {
  if (panel === "plan") return sha256(canonical([task, plan?.hash, base.tree]));
  const criteria = plan?.contract.criteria.map(({ id: _id, claim: _claim, ...check }) => check);
  return sha256(canonical([task, { ...plan?.contract, criteria }, settings.config.tests]));
}

/** Earlier votes against this very subject, from seats that are still filled in the same way. They are not asked again. */
export function standingVotes(context: ForgeContext, panel: Panel): Vote[] {
  const subject = subjectOf(context, panel);
  return context.inherited.dissent
    .filter((dissent) => dissent.panel === panel && dissent.subject === subject)
    .filter(({ tree }) => panel === "plan" || tree === context.tree)
    .map(({ vote }) => vote)
    .filter((vote) => !isReplaced(context, vote));
}

/** Only another agent, or the project's config, replaces a seat. A flag that empties it would be a way round its vote. */
function isReplaced({ settings: { cast, options } }: ForgeContext, { role, backend }: Vote): boolean {
  if (cast[role] === BUILTIN && (options.quick || options.agent === BUILTIN)) return false;
  return cast[role].replace(/\s/g, "") !== backend.replace(/\s/g, "");
}

/** The refusal that standing votes make certain, so that no call is paid for on the way to it. By default, of the work. */
export function standingRefusal(context: ForgeContext, only?: "plan"): Refusal | undefined {
  for (const panel of only ? [only] : [rulingPanel(context), ...finalPanels(context)]) {
    const votes = standingVotes(context, panel);
    const everySeatIsAnAgent = seatsOf(panel).every((seat) => context.settings.cast[seat] !== BUILTIN);
    if (!sinks(panel, votes, everySeatIsAnAgent)) continue;
    const refusal = panelRefusal(context, panel, votes);
    const summary = `${refusal.summary} That verdict was given earlier, on the same ${panel === "plan" ? "plan" : "code and criteria"}, and stands.`;
    return { ...refusal, summary, gaps: [] };
  }
  return undefined;
}

/** Every vote against that the next run must know of, also from a panel that was void or never closed. */
export function dissentAfter({ context, lines }: ForgeState): Dissent[] {
  // A seat that was asked once more is held to its last answer.
  const answers = lines.flatMap(({ event }) => (event.type === "seat.answered" ? [event] : []));
  const own = [...new Map(answers.map((answer) => [`${answer.panel} ${answer.role}`, answer])).values()]
    .map(({ panel, sealed }) => ({ panel, vote: unseal(sealed) }))
    .filter(({ panel, vote }) => dissents(panel, vote))
    .map(({ panel, vote }) => ({ panel, subject: subjectOf(context, panel), tree: context.tree, vote }));
  const identityOf = ({ panel, subject, tree, vote }: Dissent): string =>
    canonical([panel, subject, panel !== "plan" && tree, vote.role, vote.backend]);
  const latest = new Map([...context.inherited.dissent, ...own].map((dissent) => [identityOf(dissent), dissent]));
  return [...latest.values()].slice(-MOST_KEPT);
}

/** The config counts in the fingerprint, but editing it changes no code: votes on the code before that edit are on `tree`. */
export async function acrossConfigChanges(project: Project, dissent: Dissent[], tree: string): Promise<Dissent[]> {
  const sameCode = new Set<string>();
  for (const judged of new Set(dissent.map((earlier) => earlier.tree))) {
    const changes = await unlessGitFails(changedPaths(project, judged, tree));
    if (changes?.every(({ path }) => path === CONFIG_PATH)) sameCode.add(judged);
  }
  return dissent.map((earlier) => (sameCode.has(earlier.tree) ? { ...earlier, tree } : earlier));
}
