// What a branch changed, and how much of that its own proofs cover.
import type { Gap } from "../../../machines/forge/records.ts";
import type { Assurance } from "../../../machines/schemas/roles.ts";
import { UserError } from "../../errors.ts";
import type { Project } from "../../project/project.ts";
import { runFacts } from "../facts.ts";
import { type Coverage, coverageOf } from "./coverage.ts";
import { type BranchProof, configsSince, type RejectedProof, taskIdOf } from "./proofs.ts";
import { filesIn, refusedWork } from "./refused-work.ts";
import { commitOf, mergeBase } from "../../git/history.ts";

interface BranchTask {
  /** Its latest proof, and all of them, oldest first. */
  runId: string;
  runIds: string[];
  /** Its title. Empty where the proof cannot be read. */
  task: string;
  /** STALE where the proof is whole, but falls short of a config. */
  status: "COMPLETE" | "STALE" | "DAMAGED";
  assurance?: Assurance;
  gaps: Gap[];
}

export interface BranchStanding extends Omit<Coverage, "rejected"> {
  /** The commit where the branch left its base. */
  base: string;
  tasks: BranchTask[];
  /** The uncovered files that a refused attempt left. */
  refused: string[];
  /** The tip of the base, whose config binds the branch too. */
  tip: string;
}

export async function standingAgainst(project: Project, ref: string): Promise<BranchStanding> {
  const tip = await commitOf(project, ref);
  const base = await mergeBase(project, ref, tip);
  if (!base) throw new UserError(`HEAD and ${ref} have no commit in common, so there is no change between them.`);
  const { rejected, ...coverage } = await coverageOf(project, { base, configs: () => configsSince(project, tip) });
  const { proofs, uncovered } = coverage;
  const left = uncovered.length > 0 ? filesIn(await refusedWork(project)) : [];
  // A damaged run on this machine alone is in nobody's way once its work has been proved again.
  const listed = rejected.filter(({ status, isShared }) => status !== "DAMAGED" || isShared || uncovered.length > 0);
  const refused = uncovered.filter((path) => left.includes(path));
  return { ...coverage, base, tip, tasks: tasksOf(proofs, listed), refused };
}

/** A task stands as its latest proof does, unless one of them is damaged. */
function tasksOf(proofs: BranchProof[], rejected: RejectedProof[]): BranchTask[] {
  const sound = proofs
    .filter(({ isUndone }) => !isUndone)
    .map(({ run }) => ({ runId: run.id, run, status: "COMPLETE" as const, gaps: [] }));
  const tasks = new Map<string, BranchTask>();
  for (const proof of [...sound, ...rejected].sort((a, b) => (a.runId < b.runId ? -1 : 1))) {
    const { runId, run } = proof;
    const key = run ? taskIdOf(run) : runId;
    const earlier = tasks.get(key);
    const { title: task = "", assurance } = run ? runFacts(run).report : {};
    const { status, gaps } = earlier?.status === "DAMAGED" ? earlier : proof;
    tasks.set(key, { task, assurance, runId, runIds: [...(earlier?.runIds ?? []), runId], status, gaps });
  }
  return [...tasks.values()];
}
