import { tallyHolds } from "../tallies.ts";
import { canonical } from "./amendments.ts";
import type { ForgeContext } from "./context.ts";
import { isProse } from "./prose.ts";
import type { Panel } from "../schemas/verdict.ts";
import { defectsShownBy, failingProbes, baselineFaults, validationGaps } from "./failures.ts";
import { rulingPanel, finalPanels, assuranceOfRun, assuranceShortfall, judgedChanges } from "./final-seats.ts";

const MAX_CORRECTIONS = 2;

export function mayCorrectPlan({ drafts, uncountedDrafts = 0, settings }: ForgeContext): boolean {
  return settings.options.planFile === undefined && drafts - uncountedDrafts <= MAX_CORRECTIONS;
}

/** Whether an earlier attempt's baseline and review hold for this plan too. */
export function keepsFrozenContract({ plan, base, kind, inherited: { frozen } }: ForgeContext): boolean {
  if (!frozen || (frozen.baseTree ?? base.tree) !== base.tree) return false;
  return (kind === "prove" || frozen.votes.length > 0) && canonical(frozen.plan.contract) === canonical(plan?.contract);
}

export type Attempt = Pick<ForgeContext, "kind" | "mode" | "inherited" | "settings">;

export function needsExecution({ kind, mode, inherited, settings }: Attempt): boolean {
  return inherited.frozen || kind === "prove" ? mode === "remediate" : !settings.options.workIsDone;
}

/** A prove has no plan review: its final seats judge the criteria along with the work. */
export function planIsApproved(context: ForgeContext): boolean {
  if (context.plan === undefined || context.baseline === undefined || baselineFaults(context).length > 0) return false;
  return context.kind === "prove" || tallyHolds("plan", context.votes.plan);
}

export function diffIsClean({ scan, inherited }: ForgeContext): boolean {
  return scan !== undefined && (scan.changedFiles > 0 || inherited.renews !== undefined) && scan.breaches.length === 0;
}

/** Only an agent's reading can stand in for checks, and only where nothing but prose changed. */
export function mayGoWithoutChecks(context: ForgeContext): boolean {
  const paths = context.scan?.size?.paths;
  return context.kind === "prove" && paths?.every(isProse) === true && assuranceOfRun(context) !== "mechanical";
}

/** A defect that a seat has shown by a script is no matter of opinion, so the other seats cannot outvote it. */
export function panelPasses(context: ForgeContext, panel: Panel, votes = context.votes[panel]): boolean {
  return tallyHolds(panel, votes) && !votes?.some((vote) => defectsShownBy(context, vote).length > 0);
}

/** What the journal alone says still stands between this run and COMPLETE. */
export function unmetConditions(context: ForgeContext): string[] {
  const { plan, validation, probes, indexed, votes, settings } = context;
  const isOverruled = tallyHolds(rulingPanel(context), votes[rulingPanel(context)]);
  const isMet = {
    "the plan did not pass its baseline and review": planIsApproved(context),
    "the plan has no criteria": plan?.contract.criteria.length !== 0 || mayGoWithoutChecks(context),
    "the diff is empty or breaks the rules": diffIsClean(context),
    "not every criterion passed": validation !== undefined && validationGaps(context).length === 0,
    "a probe failed and was not overruled": probes && (failingProbes(context).length === 0 || isOverruled),
    "the evidence was not indexed": indexed,
    "the final seats did not approve the work": finalPanels(context).every((panel) => panelPasses(context, panel)),
    "the run's assurance is below the project's minimum": !assuranceShortfall(judgedChanges(context), settings.config),
  };
  return Object.entries(isMet).flatMap(([shortfall, holds]) => (holds ? [] : shortfall));
}
