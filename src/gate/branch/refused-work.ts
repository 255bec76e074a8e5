// Refused work is unproven work that has checks and a refusal to its name. It is known by its content, wherever it turns up.
import type { Base } from "../../../machines/forge/records.ts";
import { type ForgeState, isClosed } from "../../evidence/current-run.ts";
import { startOf } from "../../evidence/journal-start.ts";
import { isAttempt, listRunIds, proofHolding } from "../../evidence/run-ids.ts";
import { isSameVersion } from "../../git/file-versions.ts";
import { toText, unlessGitFails } from "../../git/git.ts";
import { withStore } from "../../git/private-index.ts";
import { treeChanges } from "../../git/tree-changes.ts";
import type { Project } from "../../project/project.ts";
import { runFacts } from "../facts.ts";
import { follow, type Link } from "./chain.ts";
import { comparing, type Comparison, type Presence } from "./comparison.ts";
import { lastEventOf, type Outline, outlineOf, outlinesOf } from "./outlines.ts";
import { unmergedSince } from "./unmerged.ts";
import { treeWithout } from "./earlier-criteria.ts";
import { CONFIG_PATH } from "../../git/checkout.ts";

/** How many of the checkout's latest attempts are searched. */
const RUNS_SEARCHED = 50;

interface RefusedWork {
  /** The task's last attempt. */
  runId: string;
  /** Its changes that are still there, and that no later run has judged. */
  links: Link[];
}

/** In a kept tree, or else the working tree. Newest first. */
export async function refusedWork(project: Project, tree?: string): Promise<RefusedWork[]> {
  const ids = listRunIds(project).filter(isAttempt).slice(0, RUNS_SEARCHED);
  // A run with no journal here came as a proof, and so is complete.
  const ends = new Map(
    ids.map((id) => [id, lastEventOf(project, id)?.type ?? (proofHolding(project, id) && "run.completed")]),
  );
  const judged = ids.filter((id) => ends.get(id) === "run.refused" || ends.get(id) === "run.completed");
  const retried = new Set(
    judged.flatMap((id) => startOf(project, id)?.inherited.history.map(({ runId }) => runId) ?? []),
  );
  const openIds = ids.filter((id) => ends.get(id) === "run.refused" && !retried.has(id) && !isClosed(project, id));
  const oldest = openIds.at(-1);
  if (oldest === undefined) return [];
  const verdicts = [...outlinesOf(project, (id) => id >= oldest && judged.includes(id))].filter(
    (run): run is Outline => !!run.facts,
  );
  for (const { facts } of verdicts) for (const { runId } of facts.report.earlierAttempts) retried.add(runId);
  const open = verdicts.filter(({ runId }) => openIds.includes(runId) && !retried.has(runId));
  return comparing(project, { base: await unmergedSince(project), tree }, async (comparison) => {
    const found: RefusedWork[] = [];
    for (const run of open) {
      const links = await leftBy(comparison, run, verdicts.slice(0, verdicts.indexOf(run)));
      if (links.length > 0) found.push({ runId: run.runId, links });
    }
    return found;
  });
}

export function filesIn(refused: RefusedWork[]): string[] {
  return [...new Set(refused.flatMap(({ links }) => links.map(({ path }) => toText(path))))];
}

/** The base with that work taken out, so that the diff from it to `tree` has all of the work. */
export async function baseBefore(project: Project, base: Base, tree: string, refused: RefusedWork[]): Promise<Base> {
  const links = await linksInBase(project, base, tree, refused);
  return { ...base, tree: (links.length > 0 && (await treeWithout(project, base.tree, links))) || base.tree };
}

/** Those that the diff from `base` to `tree` does not have, oldest first. */
export async function linksInBase(project: Project, base: Base, tree: string, works: RefusedWork[]): Promise<Link[]> {
  if (works.length === 0) return [];
  return comparing(project, { base: base.commit, from: base.tree, tree }, async (comparison) => {
    const found: Link[] = [];
    for (const link of works.toReversed().flatMap(({ links }) => links)) {
      const change = comparison.changes.get(link.path);
      if (!change || (await comparison.holds(change.before, link))) found.push(link);
    }
    return found;
  });
}

/** Whether the diff from `base` is the change that the run judged, carried over whatever lies between the two bases. */
export function isSameChange(run: ForgeState, base: Base, tree: string): Promise<boolean> {
  const { links } = outlineOf(run.id, runFacts(run));
  return comparing(run.project, { base: base.commit, from: base.tree, tree }, async ({ changes, apply }) => {
    for (const link of links) {
      const change = changes.get(link.path);
      const chain = change && (await follow(apply, change.before, [link], change.after));
      if (!chain || !isSameVersion(chain.end, change.after)) return false;
    }
    return links.length === changes.size;
  });
}

async function leftBy(comparison: Comparison, run: Outline, later: Outline[]): Promise<Link[]> {
  const { runId, facts } = run;
  // Earlier formats recorded the changes of a completed run only.
  const changes =
    facts.changes ?? (await unlessGitFails(treeChanges(withStore(comparison.project), facts.base.tree, facts.tree)));
  const files = new Map<Link, Presence>();
  for (const link of outlineOf(runId, facts, changes).links) {
    if (link.path !== CONFIG_PATH && !(await wasProved(comparison, link, later)))
      files.set(link, await comparison.presenceOf(link));
  }
  // Lines that were undone and are then written anew look like the same work, until another verdict comes between.
  if (![...files.values()].includes("here")) {
    for (const other of later) if (await comparison.wasMadeHere(other.facts.report)) return [];
  }
  const isHere = await comparison.includes(facts.report, files);
  return isHere ? [...files].flatMap(([link, presence]) => (presence === "gone" ? [] : link)) : [];
}

async function wasProved(comparison: Comparison, link: Link, later: Outline[]): Promise<boolean> {
  const completed = later.filter(({ facts }) => facts.report.overall === "COMPLETE");
  for (const { before, after } of completed.flatMap(({ links }) => links.filter(({ path }) => path === link.path))) {
    if (!(await comparison.holds(before, link)) && (await comparison.holds(after, link))) return true;
  }
  return false;
}
