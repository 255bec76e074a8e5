// `$BASE` for a completed task's checks on a later tree: that tree less the task, so that the two still differ by it alone.
import type { Contract } from "../../../machines/schemas/plan.ts";
import { storedAmong, treeWith, type Version } from "../../git/file-versions.ts";
import type { Project } from "../../project/project.ts";
import { type Link, reversed } from "./chain.ts";
import { comparing } from "./comparison.ts";
import { linksOfTask } from "./earlier-criteria.ts";
import { attemptIdsOf, type Outline, outlinesOf } from "./outlines.ts";

export function mentionsBase(part: unknown): boolean {
  return /\bBASE\b/.test(JSON.stringify(part));
}

/** Where later changes are in the way, a file is as it was before. Undefined where git no longer has that version. */
export function treeWithout(project: Project, tree: string, links: Link[]): Promise<string | undefined> {
  return comparing(project, { base: null, from: tree, tree, keep: true }, async (comparison) => {
    const without = new Map<string, Version>();
    for (const link of links.toReversed()) {
      const present = without.has(link.path) ? without.get(link.path) : (await comparison.versionsOf(link.path)).after;
      without.set(link.path, ((await comparison.apply(present, reversed(link))) ?? { version: link.before }).version);
    }
    const versions = [...without.values()];
    return versions.every(await storedAmong(comparison.index, versions))
      ? treeWith(comparison.index, tree, without)
      : undefined;
  });
}

/** Undefined where the checks do not ask for one. */
export async function baseForProvedTask(
  project: Project,
  { runId, contract }: { runId: string; contract: Contract },
  tree: string,
): Promise<string | undefined> {
  if (!mentionsBase(contract)) return undefined;
  const completed = (ids: string[]): Outline[] =>
    [...outlinesOf(project, (id) => ids.includes(id))].filter(
      (run): run is Outline => run.facts?.report.overall === "COMPLETE",
    );
  return treeWithout(project, tree, linksOfTask(completed(completed([runId]).flatMap(attemptIdsOf)).reverse()));
}
