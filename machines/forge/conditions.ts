import { lowestAssurance, requiredAssurance } from "../assurance.ts";
import type { CheckResult } from "../schemas/results.ts";
import { judgeProjectChecks, type ProjectChecksJudgement } from "../project-checks.ts";
import { type PlanFault, planFaultsInBaseline } from "../blame.ts";
import type { Config } from "../schemas/config.ts";
import { ASSURANCES, type Assurance, assuranceOf, BUILTIN, meetsAssurance } from "../schemas/roles.ts";
import type { Panel } from "../schemas/verdict.ts";
import { seatsOf, tallyHolds } from "../tallies.ts";
import { canonical } from "./amendments.ts";
import { type ForgeContext, probeId } from "./context.ts";
import { isProse } from "./prose.ts";
import type { Gap, JudgedChange, Pass } from "./records.ts";

const MAX_CORRECTIONS = 2;

export function resultOf(pass: Pass | undefined, id: string): CheckResult | undefined {
  return pass?.results.find((result) => result.id === id);
}

/** The ids in `expected` that have no passing result. */
function unproven(expected: string[], pass: Pass | undefined): Gap[] {
  return expected.flatMap((id) => (resultOf(pass, id)?.status === "PASS" ? [] : [gapOf(id, resultOf(pass, id))]));
}

function gapOf(id: string, result: CheckResult | undefined): Gap {
  if (!result) return { id, status: "MISSING", citation: "", reason: "it was never run" };
  return {
    id,
    status: result.status === "NOT_RUN" ? "MISSING" : "FAIL",
    citation: result.capture,
    reason: result.reason,
  };
}

export function failingCriteria({ plan, validation }: ForgeContext): Gap[] {
  return unproven(plan?.contract.criteria.map(({ id }) => id) ?? [], validation);
}

export function failingProbes({ probes, probing }: ForgeContext): Gap[] {
  return unproven(probes?.map((_, index) => probeId(index)) ?? [], probing);
}

/** A renewal's base tree already holds the work, so its criteria pass there too. */
export function hasBefore({ inherited: { renews, frozen } }: ForgeContext): boolean {
  return !(renews && frozen?.plan.contract.criteria.length);
}

/** The `change` criteria that pass in a pass on the base tree. Where "before" is not known, that shows nothing. */
export function passingBefore({ plan }: ForgeContext, before: Pass | undefined): Gap[] {
  if (before?.lostDependencies) return [];
  const reason = "it passes before the change, so it cannot show that the change was made";
  return (plan?.contract.criteria ?? []).flatMap(({ id, kind }) => {
    const result = resultOf(before, id);
    return kind === "change" && result?.status === "PASS" ? [{ ...gapOf(id, result), reason }] : [];
  });
}

/** Criteria that tell nothing about the change: on the base tree a `change` must fail and a `preserve` must pass. */
export function baselineFaults(context: ForgeContext): Gap[] {
  if (!hasBefore(context)) return [];
  const { plan, baseline } = context;
  const unsound = (plan?.contract.criteria ?? []).flatMap(({ id, kind }) => {
    const result = resultOf(baseline, id);
    if (!result) return [gapOf(id, result)];
    if (kind !== "preserve" || result.status !== "FAIL" || baseline?.lostDependencies) return [];
    return [{ ...gapOf(id, result), reason: `it is marked preserve but fails before the change: ${result.reason}` }];
  });
  const broken = plan && baseline && !baseline.lostDependencies ? planFaultsInBaseline(plan.contract, baseline) : [];
  return [...broken.map(gapOfPlanFault), ...passingBefore(context, baseline), ...unsound];
}

export function gapOfPlanFault({ subject, reason, capture }: PlanFault): Gap {
  return { id: subject, status: "FAIL", citation: capture, reason };
}

export function mayCorrectPlan({ drafts, proverRequest, settings }: ForgeContext): boolean {
  return settings.options.planFile === undefined && drafts - (proverRequest?.drafts ?? 0) <= MAX_CORRECTIONS;
}

/** Whether an earlier attempt's baseline and review hold for this plan too. */
export function keepsFrozenContract({ plan, base, kind, inherited: { frozen } }: ForgeContext): boolean {
  if (!frozen || (frozen.baseTree ?? base.tree) !== base.tree) return false;
  return (kind === "prove" || frozen.votes.length > 0) && canonical(frozen.plan.contract) === canonical(plan?.contract);
}

export function needsExecution({
  kind,
  mode,
  inherited,
  settings,
}: Pick<ForgeContext, "kind" | "mode" | "inherited" | "settings">): boolean {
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

export function projectJudgement({ projectChecks, plan }: ForgeContext): ProjectChecksJudgement {
  return judgeProjectChecks(projectChecks ?? { checks: [], lostLockfiles: [] }, plan?.contract.edits);
}

/** Without a plan, only what no plan could excuse. */
export function failingProjectChecks(context: ForgeContext): Gap[] {
  return projectJudgement(context).results.flatMap((result) =>
    result.status === "FAIL" ? gapOf(result.id, result) : [],
  );
}

/** The criteria of earlier proofs that fail, and that the plan does not retire. */
export function failingEarlierCriteria({ earlier = [], plan }: ForgeContext): Gap[] {
  return earlier
    .filter(({ id, status }) => status !== "PASS" && !plan?.amendments.some(({ subject }) => subject === id))
    .map((result) => ({
      ...gapOf(result.id, result),
      reason: `an earlier task proved "${result.claim}", but now ${result.reason}`,
    }));
}

/** Everything that validation holds against the work, short of the probes. */
export function validationGaps(context: ForgeContext): Gap[] {
  return [
    ...failingCriteria(context),
    ...failingProjectChecks(context),
    ...failingEarlierCriteria(context),
    ...passingBefore(context, context.before),
  ];
}

/** The panel that rules on failed probes. */
export function rulingPanel(context: ForgeContext): Panel {
  return hasOneJudge(context) ? "judge" : "appeal";
}

function probesHold(context: ForgeContext): boolean {
  if (context.probes === undefined) return false;
  const panel = rulingPanel(context);
  return failingProbes(context).length === 0 || tallyHolds(panel, context.votes[panel]);
}

/** Until the diff is measured, the least that any change could need. */
function assuranceNeeded({ settings: { config }, scan }: ForgeContext): Assurance {
  return scan ? requiredAssurance(config, scan.size) : lowestAssurance(config);
}

export function hasOneJudge(context: ForgeContext): boolean {
  return context.kind === "prove" && assuranceNeeded(context) !== "independent";
}

/** A renewal in which nothing differs from what was proved leaves nothing to judge. */
export function needsNoSeat(context: ForgeContext): boolean {
  const { inherited, scan, plan, probing } = context;
  if (!inherited.renews || scan?.changedFiles !== 0) return false;
  const isAmended = plan?.amendments.some(({ attempt }) => attempt > attemptOfRenewed(context));
  return !isAmended && (probing === undefined || failingProbes(context).length === 0);
}

function attemptOfRenewed({ inherited: { history, renews } }: ForgeContext): number {
  return history.findIndex(({ runId }) => runId === renews?.runId) + 1;
}

/** The panels whose votes complete the run. */
export function finalPanels(context: ForgeContext): Exclude<Panel, "plan" | "appeal">[] {
  if (needsNoSeat(context)) return [];
  return hasOneJudge(context) ? ["judge"] : ["consensus", "quorum"];
}

/** From who did vote, and for seats that have not yet, from who is to. */
function assuranceOfSeats(context: ForgeContext): Assurance {
  const { votes, settings } = context;
  return assuranceOf(
    finalPanels(context).flatMap((panel) =>
      seatsOf(panel).map(
        (seat) => votes[panel]?.find(({ role }) => role === seat)?.backend ?? settings.cast[seat] ?? BUILTIN,
      ),
    ),
  );
}

/** The run's own diff, after those of the run that it renews. */
export function judgedChanges(context: ForgeContext): JudgedChange[] {
  const own = needsNoSeat(context) ? [] : [{ assurance: assuranceOfSeats(context), size: context.scan?.size }];
  return [...(context.inherited.renews?.judged ?? []), ...own];
}

export function assuranceOfRun(context: ForgeContext): Assurance {
  const levels = judgedChanges(context).map(({ assurance }) => assurance);
  return ASSURANCES.find((level) => levels.includes(level)) ?? "mechanical";
}

/** The first diff whose seats fall short of what `config` asks for a change of its size. */
export function assuranceShortfall(
  context: ForgeContext,
  config: Pick<Config, "assurance" | "sensitive">,
): { actual: Assurance; required: Assurance } | undefined {
  return judgedChanges(context)
    .map(({ assurance, size }) => ({ actual: assurance, required: requiredAssurance(config, size) }))
    .find(({ actual, required }) => !meetsAssurance(actual, required));
}

export function hasEnoughSeats(context: ForgeContext): boolean {
  return needsNoSeat(context) || meetsAssurance(assuranceOfSeats(context), assuranceNeeded(context));
}

const CONDITIONS: [shortfall: string, holds: (context: ForgeContext) => boolean][] = [
  ["the plan did not pass its baseline and review", planIsApproved],
  [
    "the plan has no criteria",
    (context) => context.plan?.contract.criteria.length !== 0 || mayGoWithoutChecks(context),
  ],
  ["the diff is empty or breaks the rules", diffIsClean],
  ["not every criterion passed", (context) => context.validation !== undefined && validationGaps(context).length === 0],
  ["a probe failed and was not overruled", probesHold],
  ["the evidence was not indexed", ({ indexed }) => indexed === true],
  [
    "the final seats did not approve the work",
    (context) => finalPanels(context).every((panel) => tallyHolds(panel, context.votes[panel])),
  ],
  [
    "the run's assurance is below the project's minimum",
    (context) => !assuranceShortfall(context, context.settings.config),
  ],
];

/** What the journal alone says still stands between this run and COMPLETE. */
export function unmetConditions(context: ForgeContext): string[] {
  return CONDITIONS.filter(([, holds]) => !holds(context)).map(([shortfall]) => shortfall);
}
