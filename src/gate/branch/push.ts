import { statSync } from "node:fs";
import { join, relative } from "node:path";
import { runIdsIn } from "../../evidence/committed-runs.ts";
import { isFormat1 } from "../../evidence/journal-start.ts";
import { proofPath, runFolder } from "../../evidence/run-ids.ts";
import { git, lines, unlessGitFails } from "../../git/git.ts";
import { commitOf } from "../../git/tree-store.ts";
import { type Position, readPosition } from "../../git/trunk.ts";
import { ACTIVE_SENTINEL } from "../../project/controls.ts";
import type { Project } from "../../project/project.ts";
import { coverageOf } from "./coverage.ts";

export interface UnprovenInPush {
  /** The commit that the pushed work is counted from. */
  base: string;
  /** The remote has nothing of this history, so what goes out includes `base` and all before it. */
  isFirst: boolean;
  /** The files that no proof in the working folder covers. */
  uncovered: string[];
  /** The proof files that the commit needs and lacks, relative to the project. */
  uncommittedProofs: string[];
}

/** What pushing `ref` would publish without proof. The work is whatever the remote's trunk lacks. */
export async function unprovenInPush(project: Project, ref = "HEAD"): Promise<UnprovenInPush> {
  const commit = await commitOf(project, ref);
  const position = readPosition(project);
  const published = await lastPublished(project, position, ref, commit);
  const isFirst = published === undefined;
  const start = published ?? (await whenSwitchedOn(project, commit));
  // A branch answers for all of its own change, also where Crucible was switched on after it began.
  const base = published ?? (await lastShared(project, start, position.trunk?.refs ?? [])) ?? start;

  const { uncovered, proofs } = await coverageOf(project, { base, commit });
  const inClone = await coverageOf(project, { base, commit, source: "committed" });
  const committed = runIdsIn(project, commit);
  const missing = proofs.filter(({ runId, isUndone }) => !isUndone && !committed.has(runId));
  const uncommittedProofs = (inClone.uncovered.length > uncovered.length ? missing : []).map(({ runId }) =>
    relative(project.root, (isFormat1(project, runId) ? runFolder : proofPath)(project, runId)),
  );
  return { base, isFirst, uncovered, uncommittedProofs };
}

/** The local trunk is no measure: commits made on it would go out unproved under a new branch's name. */
function lastPublished(
  project: Project,
  { head, trunk }: Position,
  ref: string,
  commit: string,
): Promise<string | undefined> {
  const branch = ref === "HEAD" ? head.branch : ref.replace(/^refs\/heads\//, "");
  const ofRemotes = trunk?.refs.filter((name) => name.startsWith("refs/remotes/")) ?? [];
  return lastShared(project, commit, ofRemotes.length > 0 ? ofRemotes : [`${branch ?? ""}@{upstream}`]);
}

async function lastShared(project: Project, commit: string, others: string[]): Promise<string | undefined> {
  return (await unlessGitFails(git(project, ["merge-base", "--end-of-options", commit, ...others])))?.trim();
}

/** History from before Crucible needs no proof. It ends at the commit that added the sentinel, or else at the sentinel's time. */
async function whenSwitchedOn(project: Project, commit: string): Promise<string> {
  const list = async (...args: string[]): Promise<string[]> =>
    lines(await git(project, ["rev-list", "--first-parent", commit, ...args]));
  const made = statSync(join(project.root, ACTIVE_SENTINEL), { throwIfNoEntry: false })?.mtime ?? new Date();
  return (
    (await list("--", ACTIVE_SENTINEL)).at(-1) ??
    (await list(`--until=${made.toISOString()}`, "--max-count=1", "--"))[0] ??
    (await list("--max-parents=0", "--"))[0] ??
    commit
  );
}
