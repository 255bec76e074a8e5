import { reasonForFullPanels } from "../../machines/assurance.ts";
import { resultOf } from "../../machines/forge/failures.ts";
import { assuranceOfRun, finalPanels } from "../../machines/forge/final-seats.ts";
import { attemptOf, type ForgeContext, probeId } from "../../machines/forge/context.ts";
import { findingsOf, isRegression, rulingsOf } from "../../machines/forge/rulings.ts";
import type { Gap } from "../../machines/forge/records.ts";
import { titleOf } from "../../machines/forge/title.ts";
import { judgeProjectChecks } from "../../machines/project-checks.ts";
import type { Report } from "../../machines/schemas/report.ts";
import type { Panel, Vote } from "../../machines/schemas/verdict.ts";
import { panelPasses } from "../../machines/forge/conditions.ts";
import type { RunStatus } from "../../machines/workflow.ts";
import type { ForgeState } from "../evidence/current-run.ts";
import { usageOf } from "../evidence/usage.ts";
import { commandOf } from "../text/check-commands.ts";
import { nextCommand } from "./next-command.ts";
import type { CheckResult } from "../../machines/schemas/results.ts";

type CheckOutcome = Omit<Report["probes"][number], "ruling" | "regression" | "baseline">;

/** `overall` is given by the step that writes a run's last line, since the report is one of that line's artifacts. */
export function buildReport(run: ForgeState, overall: RunStatus = run.status): Report {
  const { context, lines } = run;
  const { plan, votes, inherited } = context;
  const { config } = context.settings;
  const size = config.assurance === "scaled" ? context.scan?.size : undefined;
  const checks = checksOf(context);
  const begun = new Set(lines.flatMap(({ phase }) => phase ?? []));
  const phases = [...begun].map((phase) => ({ phase, ...usageOf(lines.filter((line) => line.phase === phase)) }));
  return {
    formatVersion: run.format,
    overall,
    runId: run.id,
    kind: context.kind,
    at: lines.at(-1)?.at ?? "",
    branch: context.head?.branch ?? null,
    commit: context.head?.commit ?? context.base.commit,
    title: titleOf(context),
    task: context.task,
    renews: inherited.renews?.runId,
    attempt: attemptOf(context),
    assurance: assuranceOfRun(context),
    tests: config.tests,
    cast: context.settings.cast,
    tree: context.tree,
    baseTree: context.base.tree,
    leftovers: Object.keys(context.leftovers).filter((path) => !path.endsWith("/")),
    finalPanels: finalPanels(context),
    fullPanelsBecause: size && reasonForFullPanels(size, config),
    passes: passesOf(context),
    beforeUnknown: (context.before ?? context.baseline)?.lostDependencies ?? context.projectChecks?.lostLockfiles ?? [],
    ...checks,
    findings: findingsOf(context),
    unchecked: finalPanels(context)
      .flatMap((panel) => votes[panel] ?? [])
      .flatMap(({ role, unchecked = [] }) => unchecked.map((code) => ({ role, ...code }))),
    amendments: plan?.amendments ?? [],
    plan_review: panelReport(context, "plan"),
    reviewer_consensus: panelReport(context, "consensus"),
    oracle_quorum: votes.judge ? panelReport(context, "judge") : panelReport(context, "quorum"),
    earlierAttempts: inherited.history,
    usage: { total: usageOf(lines), phases, earlierAttemptsCostUsd: inherited.spentUsd },
    refusal: describedRefusal(context, checks),
    halt: context.halt?.reasons,
    next: nextCommand(run, overall),
  };
}

type Checks = Pick<Report, "msc" | "probes" | "blockerChecks" | "projectChecks" | "earlierCriteria">;

function checksOf(context: ForgeContext): Checks {
  const { criteria = [], services } = context.plan?.contract ?? {};
  const before = context.before ?? context.baseline;
  return {
    msc: criteria.map((criterion) => ({
      ...outcomeOf(criterion.id, criterion.claim, resultOf(context.validation, criterion.id)),
      command: commandOf(criterion, services),
      expect: criterion.expect,
      kind: criterion.kind,
      baseline: resultOf(before, criterion.id)?.capture || undefined,
      baselineStatus: resultOf(before, criterion.id)?.status,
      flaky: context.flaky?.includes(criterion.id) || undefined,
    })),
    probes: probesOf(context),
    blockerChecks: (context.scripts ?? []).map(({ probe, result }) => ({
      ...outcomeOf(result.id, probe.claim, result),
      command: commandOf(probe, services),
    })),
    projectChecks: projectChecksOf(context),
    earlierCriteria: (context.earlier ?? [])
      .filter(({ id }) => !context.plan?.amendments.some(({ subject }) => subject === id))
      .map((result) => ({ ...outcomeOf(result.id, result.claim, result), command: result.command })),
  };
}

/** The refusal, with the claim and the command of each check that it names. */
function describedRefusal(context: ForgeContext, checks: Checks): Report["refusal"] {
  const { refusal } = context;
  const all = Object.values(checks).flat();
  const described = (gap: Gap): Gap => {
    const { claim, command } = all.find(({ id }) => id === gap.id) ?? {};
    return { ...gap, claim, command };
  };
  return refusal && { ...refusal, gaps: refusal.gaps.map(described) };
}

function probesOf(context: ForgeContext): Report["probes"] {
  const rulings = rulingsOf(context);
  return (context.probes ?? []).map((definition, index) => {
    const outcome = outcomeOf(probeId(index), definition.claim, resultOf(context.probing, probeId(index)));
    const ruled = rulings.find(({ probe }) => probe === outcome.id);
    return {
      ...outcome,
      command: commandOf(definition, context.plan?.contract.services),
      status: ruled && ruled.ruling !== "defect" ? "OVERRULED" : outcome.status,
      ruling: ruled && { ruling: ruled.ruling, reason: ruled.reason },
      regression: isRegression(context, outcome.id),
      baseline: resultOf(context.probingBefore, outcome.id)?.capture,
    };
  });
}

function projectChecksOf({ projectChecks, plan }: ForgeContext): Report["projectChecks"] {
  return (projectChecks?.checks ?? []).map((check) => {
    const { results, excused, notes } = judgeProjectChecks(
      { checks: [check], lostLockfiles: [] },
      plan?.contract.edits,
    );
    return {
      ...outcomeOf(results[0]?.id ?? "", check.run, results[0]),
      testsPassed: check.passed,
      passOnOldCode: check.passOnOldCode,
      excused,
      notes,
    };
  });
}

function passesOf(context: ForgeContext): Report["passes"] {
  const { plan, baseline, before, validation, probing, projectChecks, settings } = context;
  const network = plan?.contract.network ?? false;
  const ofPlan = Object.entries({ baseline, before, criteria: validation, probes: probing }).flatMap(([name, pass]) =>
    pass?.results.length ? [{ name, sandboxed: pass.sandboxed === true, network }] : [],
  );
  const ofProject = (projectChecks?.checks ?? []).map(({ name, sandboxed }) => {
    const named = settings.config.checks?.[name];
    return { name: `checks.${name}`, sandboxed, network: typeof named === "object" && named?.network === true };
  });
  return [...ofPlan, ...ofProject];
}

export function reportText(report: Report): string {
  return `${JSON.stringify(report, null, 2)}\n`;
}

const DECISIONS = {
  plan: ["APPROVED", "BLOCKED"],
  appeal: ["OVERRULED", "UPHELD"],
  consensus: ["UNANIMOUS PASS", "REFUSED"],
  quorum: ["APPROVED", "BLOCKED"],
  judge: ["APPROVED", "BLOCKED"],
} as const;

type Decision<P extends Panel> = (typeof DECISIONS)[P][number] | "NOT_REACHED";

export function decisionOf<P extends Panel>(context: ForgeContext, panel: P, votes?: Vote[]): Decision<P> {
  if (!votes) return "NOT_REACHED";
  return DECISIONS[panel][panelPasses(context, panel, votes) ? 0 : 1];
}

function panelReport<P extends Panel>(context: ForgeContext, panel: P): { decision: Decision<P>; votes: Vote[] } {
  const votes = context.votes[panel];
  return { decision: decisionOf(context, panel, votes), votes: votes ?? [] };
}

function outcomeOf(id: string, claim: string, result: CheckResult | undefined): CheckOutcome {
  const { status = "NOT_RUN", reason = "", capture } = result ?? {};
  return { id, claim, status, reason, citations: capture ? [capture] : [] };
}
