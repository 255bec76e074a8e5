import type { ForgeEvent } from "../../../machines/forge/events.ts";
import { type ForgeState, wholeAttempt } from "../../evidence/current-run.ts";
import { changedPaths } from "../../git/diff.ts";
import { unlessGitFails } from "../../git/git.ts";
import { broughtByMerges } from "../../git/merges.ts";

/** Two trees, between which all that changed is the task's own work. */
type TreePair = [from: string, to: string];

/**
 * The paths that a person's merge or pull brought while the task was open. Whoever wrote it, what was there when the task
 * began is the work that was offered, and what came while an executor ran is that executor's.
 */
export async function mergedPaths(run: ForgeState, tree: string): Promise<Set<string>> {
  const { project, context } = run;
  const brought = new Set(await broughtByMerges(project, context.base, tree));
  if (brought.size === 0) return brought;
  const earlier = context.inherited.history.flatMap(({ runId, tree: last }): TreePair[] => {
    const attempt = wholeAttempt(project, runId);
    return attempt ? ownWork(attempt, last) : [[context.base.tree, last]];
  });
  for (const [from, to] of [...earlier, ...ownWork(run, tree)]) {
    // Another clone lacks the trees that were never committed.
    for (const { path } of (await unlessGitFails(changedPaths(project, from, to))) ?? []) brought.delete(path);
  }
  return brought;
}

function ownWork({ context, lines }: ForgeState, last: string): TreePair[] {
  const events = lines.map(({ event }) => event);
  const handedOver = events.findIndex(({ type }) => type === "work.started");
  const offered = context.inherited.history.length === 0 ? treesIn(events).slice(0, 1) : [];
  const executed = handedOver === -1 ? [] : treesIn(events.slice(0, handedOver)).slice(-1);
  return [...offered.map((to): TreePair => [context.base.tree, to]), ...executed.map((from): TreePair => [from, last])];
}

function treesIn(events: ForgeEvent[]): string[] {
  return events.flatMap((event) => ("tree" in event ? [event.tree] : []));
}
