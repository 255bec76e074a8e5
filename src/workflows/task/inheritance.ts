import { failingProbes, planIsApproved, probesHold } from "../../../machines/forge/conditions.ts";
import { type ForgeContext, probeId } from "../../../machines/forge/context.ts";
import type { Inheritance } from "../../../machines/forge/records.ts";
import type { Probe } from "../../../machines/schemas/replies.ts";
import { type ForgeState, forgeRuns } from "../../evidence/current-run.ts";
import { DamagedEvidenceError } from "../../evidence/journal.ts";
import { artifactPath, PLACES } from "../../evidence/layout.ts";
import { parseCitation } from "../../gate/citations.ts";
import { artifactGaps } from "../../gate/gate.ts";
import type { Project } from "../../project/project.ts";
import { dissentAfter } from "./dissent.ts";
import { spentUsd } from "../forge/job.ts";

export interface Bequest {
  inherited: Inheritance;
  /** The earlier runs' files that the new run relies on, with their hashes. */
  adopted: Record<string, string>;
}

/** A new task starts afresh, except that starting again is no way round a verdict or a failed probe. */
export function bequestToNewTask(project: Project, task: string): Bequest {
  const latest = latestRun(project);
  const probes = latest?.context.task === task ? upheldProbes(latest.context) : [];
  return { inherited: { history: [], probes, dissent: latest ? dissentAfter(latest) : [], spentUsd: 0 }, adopted: {} };
}

/** The frozen criteria, and whatever else of the previous attempt is still sound and whole. The rest is done again. */
export function bequestToNextAttempt(previous: ForgeState): Bequest {
  const { context, project } = previous;
  const damaged = new Set(artifactGaps(previous).map(({ citation }) => citation));
  const isWhole = (path: string): boolean => previous.artifacts.has(path) && !damaged.has(path);

  const notePaths = Object.values(context.notes).filter((path) => path !== undefined);
  const discovered =
    context.notes.inventory && context.notes.research && context.notes.skills && context.discoveryGaps.length === 0;
  const notes = discovered && notePaths.every(isWhole) ? context.notes : undefined;

  const frozen = frozenAfter(context);
  const frozenPaths = frozen ? [frozen.plan.path, ...frozen.baseline.results.map(({ capture }) => capture)] : [];

  const ownPlan = artifactPath(project, previous.id, PLACES.plan);
  const refusedPlan = ownPlan !== frozen?.plan.path && isWhole(ownPlan) ? ownPlan : undefined;
  const { refusal, tree } = context;
  const cited = [...(refusal?.gaps ?? []), ...(refusal?.blockers ?? [])].map(
    ({ citation }) => parseCitation(citation).path,
  );
  const relied = new Set([
    ...(notes ? notePaths : []),
    ...frozenPaths.filter(isWhole),
    refusedPlan,
    ...cited.filter(isWhole),
  ]);
  return {
    inherited: {
      history: [
        ...context.inherited.history,
        { runId: previous.id, status: refusal ? "REFUSED" : "COMPLETE", tree, refusal },
      ],
      notes,
      frozen,
      refusedPlan,
      probes: upheldProbes(context),
      // An abandoned attempt may lie between the previous one and this.
      dissent: dissentAfter(latestRun(project) ?? previous),
      spentUsd: spentUsd(previous),
    },
    adopted: Object.fromEntries([...previous.artifacts].filter(([path]) => relied.has(path))),
  };
}

function frozenAfter(context: ForgeContext): Inheritance["frozen"] {
  const { plan, baseline, votes } = context;
  return plan && baseline && votes.plan && planIsApproved(context)
    ? { plan, baseline, votes: votes.plan }
    : context.inherited.frozen;
}

/** A probe that has once caught a fault is kept, also after it passes, until the oracles find it wrong. */
function upheldProbes(context: ForgeContext): Probe[] {
  const { probing, probes = [], inherited } = context;
  if (!probing) return inherited.probes;
  const failed = new Set(failingProbes(context).map(({ id }) => id));
  const caughtBefore = new Set(inherited.probes.map(({ run }) => run));
  const overruled = probesHold(context);
  return probes.filter(({ run }, index) => (failed.has(probeId(index)) ? !overruled : caughtBefore.has(run)));
}

/** Abandoned or not. A damaged journal must not keep the user from starting again. */
function latestRun(project: Project): ForgeState | undefined {
  try {
    const [latest] = forgeRuns(project);
    return latest;
  } catch (error) {
    if (error instanceof DamagedEvidenceError) return undefined;
    throw error;
  }
}
