import { rmSync } from "node:fs";
import * as z from "zod";
import type { ForgeContext } from "../../../machines/forge/context.ts";
import { git, lines, unlessGitFails } from "../../git/git.ts";
import { withStore } from "../../git/private-index.ts";
import { treeChanges } from "../../git/tree-changes.ts";
import type { Project } from "../../project/project.ts";
import { type ArtifactOwner, isLeftOut, readArtifact } from "../artifacts.ts";
import type { ProofContents } from "../formats/v2/proof-text.ts";
import { isBinary } from "../formats/v2/write-proof.ts";
import { unlessDamaged } from "../journal.ts";
import { proofPath } from "../run-ids.ts";
import { readProof } from "./proof-file.ts";

const MB = 1024 * 1024;
const LARGEST_FILE = 2 * MB;
const MOST_BINARY_BYTES = 4 * MB;
const DOCUMENTATION_SOURCE = /\/documentation-research\/[^/]+\/source-\d+\.txt$/;
const ALWAYS_KEPT = /\/(?:diff\.patch|changes\.md|plan\.md|report\.json)$/;
const startSchema = z.object({ event: z.object({ base: z.object({ tree: z.string() }) }) });

/** What git knows of an attempt's change, and its journal does not. */
export async function describeChange(
  project: Project,
  { base, tree }: ForgeContext,
): Promise<Pick<ProofContents, "changes" | "rootCommit">> {
  const [changes, roots] = await Promise.all([treeChanges(withStore(project), base.tree, tree), rootCommits(project)]);
  return { changes, rootCommit: roots?.at(-1) ?? null };
}

/** The commits that HEAD's history begins with. Undefined in a shallow clone, which cannot tell. */
export async function rootCommits(project: Project): Promise<string[] | undefined> {
  const [shallow, roots] = await Promise.all([
    git(project, ["rev-parse", "--is-shallow-repository"]),
    unlessGitFails(git(project, ["rev-list", "--max-parents=0", "HEAD", "--"])),
  ]);
  return shallow.trim() === "true" ? undefined : lines(roots ?? "");
}

/**
 * The recorded files that go into the proof whole. Where not all pictures fit, those of the finished work come first.
 * `before/` comes next, since a report shows it in place of `baseline/`.
 */
export function filesForProof(run: ArtifactOwner): Map<string, Buffer> {
  const rank = (path: string): number =>
    (path.includes(`/${run.id}/`) ? 0 : 3) + ["/before/", "/baseline/"].findIndex((folder) => path.includes(folder));
  const files = new Map<string, Buffer>();
  const binaries = new Set<string | undefined>();
  let room = MOST_BINARY_BYTES;
  for (const [path, hash] of [...run.artifacts].sort(([a], [b]) => rank(a) - rank(b))) {
    if (DOCUMENTATION_SOURCE.test(path) || isLeftOut(run, path)) continue;
    const content = readArtifact(run, path);
    if (content.length > LARGEST_FILE && !ALWAYS_KEPT.test(path)) continue;
    if (isBinary(content) && !binaries.has(hash)) {
      if (content.length > room) continue;
      room -= content.length;
      binaries.add(hash);
    }
    files.set(path, content);
  }
  return files;
}

/**
 * An attempt that proves the whole task again from the same base makes an earlier proof of it needless, so the task still
 * adds one file. A renewal rests on the earlier proof, and one that git tracks may be shared already: both stay.
 */
export async function removeSupersededProofs(project: Project, { base, inherited }: ForgeContext): Promise<void> {
  for (const { runId, status } of inherited.renews ? [] : inherited.history) {
    if (status !== "COMPLETE" || baseOfProof(project, runId) !== base.tree) continue;
    const path = proofPath(project, runId);
    if ((await git(project, ["ls-files", "--", `:(literal)${path}`])) === "") rmSync(path, { force: true });
  }
}

function baseOfProof(project: Project, runId: string): string | undefined {
  const proof = unlessDamaged(() => readProof(project, runId));
  const start = proof instanceof Error ? undefined : proof?.rows[0];
  return start && startSchema.safeParse(JSON.parse(start)).data?.event.base.tree;
}
