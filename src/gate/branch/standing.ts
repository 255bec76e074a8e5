// What a branch changed, and how much of that its own proofs cover.
import { assuranceOfRun } from "../../../machines/forge/final-seats.ts";
import type { Gap } from "../../../machines/forge/records.ts";
import type { Assurance } from "../../../machines/schemas/roles.ts";
import { UserError } from "../../errors.ts";
import { withPrivateIndex } from "../../git/private-index.ts";
import { fingerprintOn } from "../../git/fingerprint.ts";
import { commitOf, mergeBase, treeOfCommit } from "../../git/tree-store.ts";
import { readPosition } from "../../git/trunk.ts";
import type { Project } from "../../project/project.ts";
import { fileCoverage, uncoveredAmong } from "./coverage.ts";
import { type BranchProof, configsSince, proofsSince, type RejectedProof, taskIdOf } from "./proofs.ts";
import { refusedFiles } from "./refused-files.ts";

interface BranchTask {
  /** Its latest proof, and all of them, oldest first. */
  runId: string;
  runIds: string[];
  /** Empty where the proof cannot be read. */
  task: string;
  /** STALE where the proof is whole, but falls short of a config. */
  status: "COMPLETE" | "STALE" | "DAMAGED";
  assurance?: Assurance;
  gaps: Gap[];
}

export interface BranchStanding {
  /** The commit where the branch left its base. */
  base: string;
  tasks: BranchTask[];
  changed: string[];
  uncovered: string[];
  /** The uncovered files that a refused attempt left. */
  refused: string[];
  /** The proofs that count. */
  proofs: BranchProof[];
  /** The tip of the base, whose config binds the branch too. */
  tip: string;
}

/** Against `ref`, or else the trunk. Undefined on the trunk itself. */
export async function branchStanding(project: Project, ref?: string): Promise<BranchStanding | undefined> {
  const against = ref ?? readPosition(project).forkPoint;
  return against === undefined ? undefined : standingAgainst(project, against);
}

export async function standingAgainst(project: Project, ref: string): Promise<BranchStanding> {
  const tip = await commitOf(project, ref);
  const base = await mergeBase(project, ref, tip);
  if (!base) throw new UserError(`HEAD and ${ref} have no commit in common, so there is no change between them.`);
  const { proofs, rejected } = await proofsSince(project, base, { configs: () => configsSince(project, tip) });
  const files = await withPrivateIndex(project, {}, async (index) => {
    const tree = await fingerprintOn(project, index);
    return fileCoverage(index, await treeOfCommit(project, index, base), tree, proofs);
  });
  const uncovered = uncoveredAmong(files).map(({ path }) => path);
  const left = uncovered.length > 0 ? await refusedFiles(project) : [];
  const refused = uncovered.filter((path) => left.some((file) => file.path === path));
  return {
    base,
    tip,
    tasks: tasksOf(proofs, rejected),
    changed: files.map(({ path }) => path),
    uncovered,
    refused,
    proofs,
  };
}

/** A task stands as its latest proof does, unless one of them is damaged. */
function tasksOf(proofs: BranchProof[], rejected: RejectedProof[]): BranchTask[] {
  const sound = proofs.map(({ run }) => ({ runId: run.id, run, status: "COMPLETE" as const, gaps: [] }));
  const tasks = new Map<string, BranchTask>();
  for (const { runId, run, status, gaps } of [...sound, ...rejected].sort((a, b) => (a.runId < b.runId ? -1 : 1))) {
    const key = run ? taskIdOf(run) : runId;
    const earlier = tasks.get(key);
    const about = { task: run?.context.task ?? "", assurance: run && assuranceOfRun(run.context) };
    const verdict = earlier?.status === "DAMAGED" ? earlier : { status, gaps };
    tasks.set(key, {
      ...about,
      runId,
      runIds: [...(earlier?.runIds ?? []), runId],
      status: verdict.status,
      gaps: verdict.gaps,
    });
  }
  return [...tasks.values()];
}
