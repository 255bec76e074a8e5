import { relative, resolve } from "node:path";
import { MOST_LINES_FOR_ONE_JUDGE } from "../../machines/assurance.ts";
import { probeId } from "../../machines/forge/context.ts";
import { resultOf } from "../../machines/forge/failures.ts";
import { judgedChanges } from "../../machines/forge/final-seats.ts";
import type { Facts } from "../../machines/schemas/facts.ts";
import type { RunStatus } from "../../machines/workflow.ts";
import type { ForgeState } from "../evidence/current-run.ts";
import { unlessGitFails } from "../git/git.ts";
import { withStore } from "../git/private-index.ts";
import { isNested, type TreeChange, treeChanges } from "../git/tree-changes.ts";
import { buildReport } from "./report.ts";
import { rootCommits } from "../git/history.ts";

/** Of an attempt in any format and state. Those of a finished one are what it recorded. */
export function runFacts(run: ForgeState): Facts {
  const last = run.lines.at(-1)?.event;
  if (last && "facts" in last && last.facts) return last.facts;
  const { recorded, proof } = run;
  const derived = derivedFacts(run, run.status);
  const ofProof = proof && { rootCommit: proof.rootCommit, changes: ownChanges(run, proof.changes) };
  return { ...derived, ...ofProof, ...recorded, report: { ...derived.report, ...recorded?.report } };
}

/** For the line that gives a run its verdict: with what git knows of its change, which the kept trees may not outlast. */
export async function finalFacts(run: ForgeState, verdict: RunStatus): Promise<Facts> {
  const { project, context } = run;
  const comparing = treeChanges(withStore(project), context.base.tree, context.tree);
  const [changes, roots] = await Promise.all([
    verdict === "COMPLETE" ? comparing : unlessGitFails(comparing),
    rootCommits(project),
  ]);
  const facts = derivedFacts(run, verdict);
  return { ...facts, changes: changes && ownChanges(run, changes), rootCommit: roots?.at(-1) ?? null };
}

function derivedFacts(run: ForgeState, status: RunStatus): Facts {
  const { context } = run;
  const { base, tree, plan, probes = [], probing, inherited } = context;
  return {
    report: buildReport(run, status),
    appeal: context.votes.appeal,
    base,
    tree,
    rootCommit: null,
    forkPoint: inherited.forkPoint,
    carried: inherited.carried,
    contract: plan?.contract,
    probes: probes
      .map((probe, index) => ({
        id: probeId(index),
        ...probe,
        upheld: (inherited.upheld ?? inherited.probes.map((earlier) => earlier.run)).includes(probe.run),
      }))
      .filter(({ id }) => resultOf(probing, id)?.status === "PASS"),
    local: [...(context.validation?.local ?? []), ...(probing?.local ?? [])],
    judged: judgedChanges(context),
    mostLinesForOneJudge: MOST_LINES_FOR_ONE_JUDGE,
    tests: context.settings.config.tests,
  };
}

/** A merge during the task brings files that no rule was applied to, and that did not count towards its size. */
function ownChanges({ project, context }: ForgeState, changes: TreeChange[]): TreeChange[] {
  const measured = context.scan?.size?.paths ?? [];
  const { planFile } = context.settings.options;
  const own = new Set([...measured, planFile && relative(project.root, resolve(project.root, planFile))]);
  return changes.filter(
    (change) =>
      own.has(change.path) || (isNested(change) && measured.some((path) => path.startsWith(`${change.path}/`))),
  );
}
