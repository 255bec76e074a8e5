import { roleName } from "../schemas/roles.ts";
import { bySeverity, type Panel, type Vote } from "../schemas/verdict.ts";
import { dissents } from "../tallies.ts";
import { defectsShownBy, failingCriteria, gapOfPlanFault, passingBefore, regressionsOf } from "./failures.ts";
import { finalPanels, rulingPanel } from "./final-seats.ts";
import { upheldProbes } from "./rulings.ts";
import { planFaultsInValidation } from "../blame.ts";
import { type ForgeContext, planOf } from "./context.ts";
import { failure, type Gap, type Refusal } from "./records.ts";

const NAMED_FILES = 20;

/** The other panels are phases themselves. */
const PHASE_OF_PANEL: Record<string, string> = { plan: "plan-review", appeal: "validation", judge: "judgement" };

export function engineRefusal(cause: Refusal["cause"], phase: string, summary: string, gaps: Gap[] = []): Refusal {
  return { cause, phase, triggeredBy: "engine", summary, gaps, blockers: [] };
}

export function discoveryRefusal({ discoveryGaps }: ForgeContext): Refusal {
  const phase = discoveryGaps.every(({ id }) => id === "skills") ? "skill-enrichment" : "documentation-research";
  return engineRefusal("discovery", phase, "Discovery did not find what the task needs.", discoveryGaps);
}

export function planRefusal({ kind, correction, baseline }: ForgeContext): Refusal {
  const phase = baseline && kind === "forge" ? "plan-review" : "planning";
  const summary = baseline
    ? "The plan's checks do not work, or do not tell before from after."
    : "The plan cannot be accepted.";
  return engineRefusal("plan", phase, summary, correction?.faults);
}

export function diffRefusal({ kind, scan, plan }: ForgeContext): Refusal {
  const phase = kind === "forge" ? "execute" : plan ? "validation" : "scan";
  return scan?.breaches.length
    ? engineRefusal("diff", phase, "The change touches what it must not.", scan.breaches)
    : engineRefusal("diff", phase, "Nothing was changed, and an empty diff never completes.");
}

export function criteriaRefusal(context: ForgeContext): Refusal {
  const { validation, baseline } = context;
  const { contract } = planOf(context);
  const planFaults = planFaultsInValidation(contract, validation ?? {}, baseline).map(gapOfPlanFault);
  const unworkable = "The plan's own commands cannot work, whatever the code does.";
  if (planFaults.length > 0) return engineRefusal("plan", "validation", unworkable, planFaults);
  const own = failingCriteria(context);
  if (own.length === 0) return regressionsOf(context).length > 0 ? checksRefusal(context) : bothTreesRefusal(context);
  const summary = `${own.length} of ${contract.criteria.length} criteria did not pass.`;
  const gaps = [...own, ...regressionsOf(context)];
  return engineRefusal("criteria", "validation", validation?.setupFailure ?? summary, gaps);
}

export function checksRefusal(context: ForgeContext): Refusal {
  const phase = context.plan ? "validation" : "scan";
  return engineRefusal("checks", phase, "The change breaks something that worked before.", regressionsOf(context));
}

/** The baseline failed and the same tree passes now, so what made the difference is outside git. */
function bothTreesRefusal(context: ForgeContext): Refusal {
  const { changedIgnored = [] } = context;
  const more = changedIgnored.length > NAMED_FILES ? ` and ${changedIgnored.length - NAMED_FILES} more` : "";
  const named = `These git-ignored files changed during the task: ${changedIgnored.slice(0, NAMED_FILES).join(", ")}${more}.`;
  const summary = [
    "A criterion now passes without the diff, so the diff is not what makes it pass.",
    ...(changedIgnored.length > 0 ? [named] : []),
    "Undo any edit to an ignored file or outside the project, and make the change in tracked code. If they are build output, rebuild them in `prepare`.",
  ].join(" ");
  return engineRefusal("criteria", "validation", summary, passingBefore(context, context.before));
}

export function staleRefusal(phase: string, changed: readonly string[]): Refusal {
  const gaps = changed.slice(0, NAMED_FILES).map((path) => failure("tree", "changed while it was being judged", path));
  const summary = "The code changed while it was being judged, so the evidence no longer covers it.";
  return engineRefusal("stale", phase, summary, gaps);
}

export function panelRefusal(context: ForgeContext, panel: Panel, votes: readonly Vote[]): Refusal {
  const against = votes.filter((vote) => dissents(panel, vote) || defectsShownBy(context, vote).length > 0);
  const triggeredBy = against.map(({ role }) => role).join(", ");
  const blockers = against.flatMap(({ role, summary, citations, blockers: cited }) =>
    cited.length > 0
      ? cited.map(({ run: _script, ...blocker }) => ({ role, ...blocker }))
      : [{ role, severity: "major" as const, summary, citation: citations[0] ?? "" }],
  );
  const common = { phase: PHASE_OF_PANEL[panel] ?? panel, triggeredBy, blockers: blockers.sort(bySeverity) };
  const hasJudge = finalPanels(context).includes("judge");
  const who = panel === "judge" ? "the judge" : against.map(({ role }) => roleName(role, hasJudge)).join(" and ");
  const upheld = panel === rulingPanel(context) ? upheldProbes(context) : [];
  if (panel === "appeal" || upheld.length > 0) {
    return { ...common, cause: "probe", summary: `A probe failed, and ${who} upheld it.`, gaps: upheld };
  }
  const shown = against.flatMap((vote) => defectsShownBy(context, vote));
  const summary = `The ${panel === "plan" ? "plan" : "work"} was turned down by ${who}.`;
  return { ...common, cause: panel === "plan" ? "plan" : "panel", summary, gaps: shown };
}
