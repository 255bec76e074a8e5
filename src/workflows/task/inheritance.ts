import { posix } from "node:path";
import type { ForgeStart } from "../../../machines/forge/events.ts";
import { planIsApproved } from "../../../machines/forge/conditions.ts";
import { hasPassed, resultOf } from "../../../machines/forge/failures.ts";
import { judgedChanges } from "../../../machines/forge/final-seats.ts";
import { rulingsOf } from "../../../machines/forge/rulings.ts";
import { canonical } from "../../../machines/forge/amendments.ts";
import { type ForgeContext, probeId } from "../../../machines/forge/context.ts";
import type { Inheritance, Pass } from "../../../machines/forge/records.ts";
import type { Criterion } from "../../../machines/schemas/plan.ts";
import type { Probe } from "../../../machines/schemas/replies.ts";
import { forgeRuns, type ForgeState, ifWhole } from "../../evidence/current-run.ts";
import { conceal } from "../../evidence/concealment.ts";
import { redactInstructions } from "../../evidence/redaction.ts";
import { artifactPath, PLACES } from "../../evidence/layout.ts";
import { parseCitation } from "../../gate/citations.ts";
import { runFacts } from "../../gate/facts.ts";
import { artifactGaps } from "../../gate/recorded-files.ts";
import type { Project } from "../../project/project.ts";
import { dissentAfter } from "./dissent.ts";
import { spentUsd } from "../forge/job.ts";
import type { ArtifactWriter } from "../../evidence/artifacts.ts";
import { sha256 } from "../../hash.ts";

export interface CarryOver {
  inherited: Inheritance;
  /** The earlier runs' files that the new run relies on, with their hashes. */
  adopted: Record<string, string>;
}

/** A new task inherits only votes against and failed probes, so that starting the same task again does not escape them. */
export function carryOverToNewTask(project: Project, task: string): CarryOver {
  const latest = latestRun(project);
  const probes = latest?.context.task === task ? probesToKeep(latest.context, false) : [];
  const earlier = latest && { dissent: dissentAfter(latest), failures: failuresAfter(latest.context) };
  return { inherited: { history: [], probes, dissent: [], spentUsd: 0, ...earlier }, adopted: {} };
}

/** The frozen criteria, and whatever else of the previous attempt is still sound and whole. The rest is done again. */
export function carryOverToNextAttempt(previous: ForgeState, mode: ForgeStart["mode"]): CarryOver {
  const { context, project } = previous;
  const damaged = new Set(artifactGaps(previous).map(({ citation }) => citation));
  const isWhole = (path: string): boolean => previous.artifacts.has(path) && !damaged.has(path);

  const notePaths = Object.values(context.notes).filter((path) => typeof path === "string");
  const discovered =
    context.notes.inventory && context.notes.research && context.notes.skills && context.discoveryGaps.length === 0;
  const notes = discovered && notePaths.every(isWhole) ? context.notes : undefined;

  const frozen = frozenAfter(context);
  const frozenPaths = frozen ? [frozen.plan.path, ...filesOfBaseline(previous, frozen.baseline)] : [];

  const ownPlan = artifactPath(project, previous.id, PLACES.plan);
  const refusedPlan = ownPlan !== frozen?.plan.path && isWhole(ownPlan) ? ownPlan : undefined;
  const { refusal, tree } = context;
  const status = previous.status === "COMPLETE" ? "COMPLETE" : "REFUSED";
  const history: Inheritance["history"] = [...context.inherited.history, { runId: previous.id, status, tree, refusal }];
  const isRenewal = mode === "renew" && status === "COMPLETE";
  const passed = (context.probes ?? []).filter((_, index) => hasPassed(context.probing, probeId(index)));
  const serviceLogs = [...previous.artifacts.keys()].filter((path) => path.includes("/_service-") && isWhole(path));
  // A proof holds only its own journal, so what each earlier attempt changed and failed must be among its files.
  const ofHistory = history.flatMap(({ runId, refusal: { gaps = [], blockers = [] } = {} }) => [
    [PLACES.sinceLastAttempt, PLACES.diff].map((place) => artifactPath(project, runId, place)).find(isWhole),
    ...[...gaps, ...blockers].map(({ citation }) => parseCitation(citation).path).filter(isWhole),
    ...gaps.flatMap(({ citation }) => serviceLogs.filter((log) => posix.dirname(log) === posix.dirname(citation))),
  ]);
  const relied = new Set([...(notes ? notePaths : []), ...frozenPaths.filter(isWhole), refusedPlan, ...ofHistory]);
  return {
    inherited: {
      history,
      notes,
      frozen,
      refusedPlan,
      renews: isRenewal ? { runId: previous.id, judged: judgedChanges(context) } : context.inherited.renews,
      probes: isRenewal ? passed : probesToKeep(context, context.kind === "prove"),
      upheld: upheldAfter(previous),
      handover: context.handover ?? context.inherited.handover,
      failures: failuresAfter(context),
      reconsidered: context.proverRequest?.cause === "failure" ? tree : context.inherited.reconsidered,
      // An abandoned attempt may lie between the previous one and this.
      dissent: dissentAfter(latestRun(project) ?? previous),
      spentUsd: spentUsd(previous),
    },
    adopted: Object.fromEntries([...previous.artifacts].filter(([path]) => relied.has(path))),
  };
}

/** Its captures, and the screenshots and logs beside them. */
export function filesOfBaseline({ artifacts }: ForgeState, { results }: Pass): string[] {
  const captures = results.map(({ capture }) => capture);
  const folders = new Set(captures.map((path) => posix.dirname(path)).filter((folder) => folder.endsWith("/baseline")));
  const beside = [...artifacts.keys()].filter((path) => folders.has(posix.dirname(path)));
  return [...new Set([...captures, ...beside])];
}

function frozenAfter(context: ForgeContext): Inheritance["frozen"] {
  const { plan, baseline, base, votes, inherited } = context;
  if (!plan || !baseline || !planIsApproved(context)) return inherited.frozen;
  return { plan, baseline, baseTree: base.tree, votes: votes.plan ?? [] };
}

/**
 * A probe that has once caught a fault is kept, also after it passes, until it is ruled wrong. A retry of a prove asks no
 * agent for new ones, so there the others are kept too.
 */
function probesToKeep(context: ForgeContext, keepsAll: boolean): Probe[] {
  const { probing, inherited } = context;
  const probes = (probing || keepsAll ? context.probes : undefined) ?? inherited.probes;
  const rulings = new Map(rulingsOf(context).map(({ probe, ruling }) => [probe, ruling]));
  const kept = probes.filter(({ run }, index) => {
    const id = probeId(index);
    if (keepsAll) return rulings.get(id) !== "wrong";
    if (probing && !hasPassed(probing, id)) return (rulings.get(id) ?? "defect") === "defect";
    return inherited.probes.some((earlier) => earlier.run === run);
  });
  const shown = (context.scripts ?? []).flatMap(({ probe, result }) => (result.status === "FAIL" ? [probe] : []));
  return [...new Map([...kept, ...shown].map((probe) => [probe.run, probe])).values()];
}

/** Those of earlier attempts, and then the new ones as the journal may hold them. */
export function withInheritedProbes({ project, context }: ForgeState, proposed: Probe[]): Probe[] {
  const { probes } = context.inherited;
  const concealed = proposed.map((probe) => conceal(project, probe, redactInstructions));
  return [...probes, ...concealed.filter(({ run }) => !probes.some((earlier) => earlier.run === run))];
}

function upheldAfter(previous: ForgeState): string[] {
  const { context } = previous;
  const caught = probesToKeep({ ...context, inherited: { ...context.inherited, probes: [] } }, false);
  const earlier =
    context.inherited.upheld ?? runFacts(previous).probes.flatMap(({ upheld, run }) => (upheld ? run : []));
  return [...new Set([...earlier, ...caught.map(({ run }) => run)])];
}

function failuresAfter({ plan, validation, tree, inherited: { failures } }: ForgeContext): Inheritance["failures"] {
  if (!validation) return failures;
  const own = (plan?.contract.criteria ?? []).filter(({ id }) => resultOf(validation, id)?.status === "FAIL");
  const checks = [...new Set([...(failures?.tree === tree ? failures.checks : []), ...own.map(hashOfCheck)])];
  return checks.length > 0 ? { tree, checks } : undefined;
}

/** The same for a check under another id or claim. */
export function hashOfCheck({ id: _id, claim: _claim, ...check }: Criterion): string {
  return sha256(canonical(check)).slice(0, 16);
}

/** Abandoned or not. A damaged journal must not keep the user from starting again. */
function latestRun(project: Project): ForgeState | undefined {
  return ifWhole(() => forgeRuns(project).next().value ?? undefined);
}

type Frozen = NonNullable<Inheritance["frozen"]>;

const LOST = "The original of this file was altered or deleted. This is what the journal holds of it.";

/**
 * Deleting a file must not release the work from its frozen criteria. Where the frozen plan or one of its baseline captures is not among the
 * `whole` files, this writes what the journal says of it.
 */
export async function standInForLostFiles(
  frozen: Frozen,
  whole: Record<string, string>,
  artifacts: ArtifactWriter,
): Promise<Frozen> {
  const standIn = (path: string, text: string): Promise<string> =>
    artifacts.writeVerbatim(["oracle-plan-reviews", `from-journal/${posix.basename(path)}`], text);

  let { plan } = frozen;
  if (!Object.hasOwn(whole, plan.path)) {
    const text = `---\n${JSON.stringify(plan.contract, null, 2)}\n---\n${LOST}\n\n## Required Skills\n\nNone.\n`;
    plan = { ...plan, path: await standIn(plan.path, text), hash: sha256(text) };
  }
  const results = await Promise.all(
    frozen.baseline.results.map(async (result) => {
      if (Object.hasOwn(whole, result.capture)) return result;
      const text = `${LOST}\ncheck: ${result.id}\noutcome: ${result.status}\nreason: ${result.reason}\n`;
      return { ...result, capture: await standIn(`${result.id}.txt`, text) };
    }),
  );
  return { ...frozen, plan, baseline: { ...frozen.baseline, results } };
}
