import { requiredAssurance } from "../assurance.ts";
import type { CheckResult } from "../schemas/results.ts";
import { type Assurance, assuranceOf, BUILTIN, FINAL_SEATS, meetsAssurance } from "../schemas/roles.ts";
import { tallyHolds } from "../tallies.ts";
import { canonical } from "./amendments.ts";
import { type ForgeContext, probeId } from "./context.ts";
import type { Gap, Pass } from "./records.ts";

const MAX_CORRECTIONS = 2;

/** The ids in `expected` that have no passing result. */
function unproven(expected: string[], pass: Pass | undefined): Gap[] {
  const results = new Map(pass?.results.map((result) => [result.id, result]));
  return expected.flatMap((id) => (results.get(id)?.status === "PASS" ? [] : [gapOf(id, results.get(id))]));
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

/** Criteria that tell nothing about the change: on the base tree a `change` must fail and a `preserve` must pass. */
export function baselineFaults({ plan, baseline }: ForgeContext): Gap[] {
  const results = new Map(baseline?.results.map((result) => [result.id, result]));
  return (plan?.contract.criteria ?? []).flatMap(({ id, kind }) => {
    const result = results.get(id);
    if (!result) return [gapOf(id, result)];
    if (kind === "change" && result.status === "PASS") {
      return [
        { ...gapOf(id, result), reason: "it passes before the change, so it cannot show that the change was made" },
      ];
    }
    if (kind === "preserve" && result.status === "FAIL") {
      return [{ ...gapOf(id, result), reason: `it is marked preserve but fails before the change: ${result.reason}` }];
    }
    return [];
  });
}

export function mayCorrectPlan({ drafts, settings }: ForgeContext): boolean {
  return settings.options.planFile === undefined && drafts <= MAX_CORRECTIONS;
}

export function keepsFrozenContract({ plan, inherited }: ForgeContext): boolean {
  return inherited.frozen !== undefined && canonical(inherited.frozen.plan.contract) === canonical(plan?.contract);
}

export function needsExecution({
  mode,
  inherited,
  settings,
}: Pick<ForgeContext, "mode" | "inherited" | "settings">): boolean {
  return inherited.frozen ? mode === "remediate" : !settings.options.workIsDone;
}

export function planIsApproved(context: ForgeContext): boolean {
  return context.plan !== undefined && baselineFaults(context).length === 0 && tallyHolds("plan", context.votes.plan);
}

export function diffIsClean({ scan }: ForgeContext): boolean {
  return scan !== undefined && scan.changedFiles > 0 && scan.breaches.length === 0;
}

export function probesHold(context: ForgeContext): boolean {
  if (context.probes === undefined) return false;
  return failingProbes(context).length === 0 || tallyHolds("appeal", context.votes.appeal);
}

/** From who did vote, and for seats that have not yet, from who is to. */
export function assuranceOfRun({ votes, settings }: ForgeContext): Assurance {
  const cast = [...(votes.consensus ?? []), ...(votes.quorum ?? [])];
  return assuranceOf(
    FINAL_SEATS.map((seat) => cast.find(({ role }) => role === seat)?.backend ?? settings.cast[seat] ?? BUILTIN),
  );
}

const CONDITIONS: [shortfall: string, holds: (context: ForgeContext) => boolean][] = [
  ["the plan did not pass its baseline and review", planIsApproved],
  ["the diff is empty or breaks the rules", diffIsClean],
  ["not every criterion passed", (context) => failingCriteria(context).length === 0],
  ["a probe failed and was not overruled", probesHold],
  ["the evidence was not indexed", ({ indexed }) => indexed === true],
  ["the reviewers did not all pass the work", ({ votes }) => tallyHolds("consensus", votes.consensus)],
  ["the oracles did not reach their quorum", ({ votes }) => tallyHolds("quorum", votes.quorum)],
  [
    "the run's assurance is below the project's minimum",
    (context) =>
      meetsAssurance(assuranceOfRun(context), requiredAssurance(context.settings.config, context.scan?.size)),
  ],
];

/** What the journal alone says still stands between this run and COMPLETE. */
export function unmetConditions(context: ForgeContext): string[] {
  return CONDITIONS.filter(([, holds]) => !holds(context)).map(([shortfall]) => shortfall);
}
