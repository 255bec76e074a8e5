// A file is covered when it is as the completed runs leave it.
import { isSameVersion, storedAmong, type Version } from "../../git/file-versions.ts";
import { toText } from "../../git/git.ts";
import type { Project } from "../../project/project.ts";
import { type Chain, follow, type Link } from "./chain.ts";
import { type Comparison, comparing, type Sides } from "./comparison.ts";
import { type BranchProof, type Configs, proofsOf, type RejectedProof } from "./proofs.ts";
import { linksOfSetup } from "./setup-files.ts";

export interface FileCoverage {
  /** Raw. */
  path: string;
  before: Version;
  after: Version;
  /** All that the runs did to it, and those among them that lead to what they leave. */
  links: Link[];
  chain: Chain;
}

export interface Coverage {
  changed: string[];
  /** The files that are not as the runs leave them. */
  uncovered: string[];
  /** Those among them that the work leaves as they were, though a run was judged with a change to them. */
  lacking: string[];
  /** The runs that count, oldest first. */
  proofs: BranchProof[];
  rejected: RejectedProof[];
}

export function coverageOf(project: Project, request: Sides & { configs?: Configs }): Promise<Coverage> {
  return comparing(project, request, async (comparison) => {
    const found = await proofsOf(comparison, request.configs);
    const uncovered = (await filesOf(comparison, found.proofs)).filter((file) => !isCovered(file));
    return {
      ...found,
      changed: [...comparison.changes.keys()].map(toText),
      uncovered: uncovered.map(({ path }) => toText(path)),
      lacking: uncovered.filter(({ path }) => !comparison.changes.has(path)).map(({ path }) => toText(path)),
    };
  });
}

export function isCovered({ chain, after }: FileCoverage): boolean {
  return isSameVersion(chain.end, after);
}

/** The runs that these files' coverage rests on. */
export function runIdsBehind(files: FileCoverage[]): Set<string> {
  return new Set(files.flatMap(({ chain }) => chain.links.flatMap(({ runIds }) => runIds)));
}

/** Each changed file, and then each other one that was changed by a run on which those rest. */
export async function filesOf(comparison: Comparison, proofs: BranchProof[]): Promise<FileCoverage[]> {
  const sound = new Set(proofs.map(({ runId }) => runId));
  const undone = new Set(proofs.filter(({ isUndone }) => isUndone).map(({ runId }) => runId));
  const missed = new Set(
    proofs.flatMap(({ isMissed, links }) => (isMissed ? links.filter(({ before }) => !before) : [])),
  );
  const isStanding = (link: Link): boolean => missed.has(link) || !link.runIds.some((id) => undone.has(id));
  const byPath = new Map<string, Link[]>();
  for (const link of proofs.flatMap(({ carried, links }) => [...carried, ...links])) {
    if (link.runIds.every((id) => sound.has(id))) byPath.set(link.path, [...(byPath.get(link.path) ?? []), link]);
  }
  const cover = async (path: string, links: Link[]): Promise<FileCoverage> => {
    const { before, after } = await comparison.versionsOf(path);
    const all = await follow(comparison.apply, before, links, after);
    const isSettled = isSameVersion(all.end, after) || links.every(isStanding);
    const chain = isSettled ? all : await follow(comparison.apply, before, links.filter(isStanding), after);
    return { path, before, after, links, chain };
  };

  const files: FileCoverage[] = [];
  for (const path of comparison.changes.keys())
    files.push(await cover(path, byPath.get(path) ?? (await linksOfSetup(comparison, path))));
  const used = runIdsBehind(files);
  for (const [path, links] of byPath) {
    const first = links.findIndex(
      (link) => missed.has(link) || (isStanding(link) && link.runIds.some((id) => used.has(id))),
    );
    if (first === -1 || comparison.changes.has(path)) continue;
    files.push(await withDroppedChange(comparison, await cover(path, links.slice(first)), isStanding));
  }
  return files;
}

/** A conflict that was settled for the trunk leaves the file unchanged, and the work without a part of what was judged. */
async function withDroppedChange(
  { index, sides }: Comparison,
  file: FileCoverage,
  isStanding: (link: Link) => boolean,
): Promise<FileCoverage> {
  const last = file.links.findLast(isStanding);
  if (!last || file.chain.links.includes(last) || sides.asClone) return file;
  const isConflict = [last.before, last.after].every(await storedAmong(index, [last.before, last.after]));
  return isConflict ? { ...file, chain: { end: last.after, links: [last] } } : file;
}
