import { relative } from "node:path";
import { runIdsIn } from "../../evidence/committed-runs.ts";
import { isFormat1 } from "../../evidence/journal-start.ts";
import { proofPath, runFolder } from "../../evidence/run-ids.ts";
import { git, unlessGitFails } from "../../git/git.ts";
import { withPrivateIndex } from "../../git/private-index.ts";
import { commitOf, treeOfCommit } from "../../git/tree-store.ts";
import { readPosition } from "../../git/trunk.ts";
import type { Project } from "../../project/project.ts";
import { coverageOf, uncoveredAmong } from "./coverage.ts";
import { proofsSince } from "./proofs.ts";

export interface UnprovenInPush {
  /** The commit that the pushed work is counted from. None where the remote has nothing of this history. */
  base?: string;
  /** The files that no proof in the working folder covers. */
  uncovered: string[];
  /** The proof files that the commit needs and lacks, relative to the project. */
  uncommittedProofs: string[];
}

/** What pushing `ref` would publish without proof. On the trunk, the work is whatever the remote lacks. */
export async function unprovenInPush(project: Project, ref = "HEAD"): Promise<UnprovenInPush> {
  const commit = await commitOf(project, ref);
  const { head, trunk } = readPosition(project);
  const branch = ref === "HEAD" ? head.branch : ref.replace(/^refs\/heads\//, "");
  const isOwnBranch = trunk !== undefined && branch !== trunk.name;
  const published = trunk?.refs.filter((name) => isOwnBranch || name.startsWith("refs/remotes/")) ?? [];
  const others = published.length > 0 ? published : [`${branch ?? ""}@{upstream}`];
  const base = (await unlessGitFails(git(project, ["merge-base", "--end-of-options", commit, ...others])))?.trim();
  if (!base) return { uncovered: [], uncommittedProofs: [] };

  const { proofs } = await proofsSince(project, base);
  const committed = runIdsIn(project, commit);
  return withPrivateIndex(project, {}, async (index) => {
    const [from, to] = [await treeOfCommit(project, index, base), await treeOfCommit(project, index, commit)];
    const files = await coverageOf(index, from, to, proofs);
    const inCommit = proofs.filter(({ run }) => committed.has(run.id));
    const bare = inCommit.length === proofs.length ? [] : uncoveredAmong(await coverageOf(index, from, to, inCommit));
    const needed = files
      .filter(({ path }) => bare.some((file) => file.path === path))
      .flatMap(({ toGoal }) => toGoal?.runIds ?? []);
    return {
      base,
      uncovered: uncoveredAmong(files).map(({ path }) => path),
      uncommittedProofs: [...new Set(needed)]
        .filter((id) => !committed.has(id))
        .map((id) => relative(project.root, (isFormat1(project, id) ? runFolder : proofPath)(project, id))),
    };
  });
}
