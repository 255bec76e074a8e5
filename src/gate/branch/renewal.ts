// What is left to judge of a completed task after a rebase, a merge or a squash.
import type { Base } from "../../../machines/forge/records.ts";
import { runIdsIn } from "../../evidence/committed-runs.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { contentOf, isSameVersion, treeWith, type FileVersion, versionsIn } from "../../git/file-versions.ts";
import { fingerprint } from "../../git/fingerprint.ts";
import { git, lines, resolveRevision, toRaw, unlessGitFails } from "../../git/git.ts";
import { broughtByMerges, foreignCommits } from "../../git/merges.ts";
import { type PrivateIndex, withPrivateIndex } from "../../git/private-index.ts";
import { readReflog } from "../../git/reflog.ts";
import { rawPathOf, treeChanges } from "../../git/tree-changes.ts";
import { treeOfCommit } from "../../git/tree-store.ts";
import { type Position, readPosition } from "../../git/trunk.ts";
import { isInFolders, ownFolders } from "../../project/project.ts";
import { type Link, searchChains } from "./chain.ts";
import { attemptIdsOf, linksTo, proofsSince } from "./proofs.ts";

/**
 * The present tree, with each file that neither the proofs nor the trunk account for put back to what they lead to. The
 * diff from it is empty after a clean rebase. Undefined where no history has moved, and the code was simply edited.
 */
export async function renewalBase(run: ForgeState): Promise<Base | undefined> {
  const { project, context } = run;
  const position = readPosition(project);
  const commit = position.forkPoint ?? (await trunkBefore(run, position));
  if (!commit) return undefined;
  const [tree, { proofs }] = await Promise.all([fingerprint(project, { keep: true }), proofsSince(project, commit)]);
  const taskProofs = proofs.filter((proof) => attemptIdsOf(run).includes(proof.run.id));
  const taskPaths = new Set(taskProofs.flatMap(({ links }) => [...links.keys()]));
  const brought = position.forkPoint ? [] : await broughtByMerges(project, { ...context.base, commit }, tree);

  const shared =
    context.base.commit && (await unlessGitFails(git(project, ["merge-base", context.base.commit, commit])));
  const began = shared ? shared.trim() : undefined;

  return withPrivateIndex(project, { keep: true }, async (index) => {
    const from = await treeOfCommit(project, index, commit);
    const [atStart, present] = [await versionsIn(index, from), await versionsIn(index, tree)];
    const pathsBetween = async (a: string | undefined, b: string): Promise<string[] | undefined> =>
      a === undefined ? undefined : (await unlessGitFails(treeChanges(index, a, b)))?.map(rawPathOf);
    const sinceJudged = await pathsBetween(context.tree, tree);
    // A file can be as it was judged and still have changed: resolving a conflict that way undoes the trunk's work in it.
    const byTrunk = (await pathsBetween(began, commit))?.filter((path) => !isInFolders(path, ownFolders(project)));
    // Another clone lacks the judged tree. There, whatever differs from the trunk has to be accounted for.
    const changed = [
      ...new Set([
        ...(sinceJudged ?? (await pathsBetween(from, tree)) ?? []),
        ...(sinceJudged && byTrunk ? byTrunk : taskPaths),
      ]),
    ];
    const others = new Set(brought.map(toRaw).filter((path) => !taskPaths.has(path)));

    const expected = new Map<string, FileVersion | undefined>();
    for (const path of changed.filter((one) => !others.has(one))) {
      const version = await expectedVersion(
        index,
        atStart(path),
        present(path),
        linksTo(path, proofs),
        linksTo(path, taskProofs),
      );
      if (!isSameVersion(version, present(path))) expected.set(path, version);
    }
    if (began === commit && sinceJudged && expected.size === changed.length) return undefined;
    return { tree: await treeWith(index, tree, expected), commit };
  });
}

/** Whether the code is as it was judged, but now differs from the trunk in another way, as when a merge kept only our side. */
export async function isPatchChanged(run: ForgeState): Promise<boolean> {
  const base = await renewalBase(run);
  return base !== undefined && base.tree !== run.context.tree;
}

/** Where the task's branch left the trunk, or where the trunk stood before the task came into it. */
export async function commitBeforeTask(run: ForgeState): Promise<string | undefined> {
  const position = readPosition(run.project);
  return position.forkPoint ?? trunkBefore(run, position);
}

/**
 * What the proofs say that a file should hold. If a rebase dropped the task's change, the file counts as covered, but the
 * task is no longer what was judged: so the version with the change is expected, and a seat sees the loss.
 */
async function expectedVersion(
  index: PrivateIndex,
  start: FileVersion | undefined,
  present: FileVersion | undefined,
  links: Link[],
  ofTask: Link[],
): Promise<FileVersion | undefined> {
  const search = await searchChains(index, start, links, present);
  if (!search.toGoal) return (await search.nearest()).end;
  const last = ofTask.at(-1);
  if (!last || search.toGoal.runIds.includes(last.runId)) return present;
  if (search.longest.runIds.includes(last.runId)) return search.longest.end;
  return !last.after || (await contentOf(index, last.after)) !== undefined ? last.after : present;
}

/** On the trunk: its newest commit that is neither the task's nor has the task in it. */
async function trunkBefore(run: ForgeState, { head, branches }: Position): Promise<string | undefined> {
  const { project, context } = run;
  const hasSwitched = context.head !== undefined && context.head.branch !== head.branch;
  const start = hasSwitched ? await commitCarriedTo(run, branches) : context.base.commit;
  const began = start && (await resolveRevision(project, `${start}^{commit}`));
  const proofs = attemptIdsOf(run).map((id) => `:(literal)${project.config.evidenceDir}/proofs/${id}.proof`);
  const log = ["rev-list", "--first-parent", "HEAD", "--", ...proofs];
  const landing = lines((await unlessGitFails(git(project, log))) ?? "").at(-1);
  if (!began) {
    return landing ? resolveRevision(project, `${landing}^`) : (head.commit ?? undefined);
  }
  const lacksTask = (commit: string): boolean => {
    const held = runIdsIn(project, commit);
    return !attemptIdsOf(run).some((id) => held.has(id));
  };
  const later = new Set(
    landing ? [landing, ...lines(await git(project, ["rev-list", "--ancestry-path", `${landing}..HEAD`]))] : [],
  );
  return (await foreignCommits(project, began)).find((commit) => !later.has(commit) && lacksTask(commit)) ?? began;
}

/**
 * Where a task's proof was never committed on its own branch: the commit that was checked out under it on leaving that
 * branch. The user's commits from there on may hold further work on the task, so they are not the trunk's.
 */
async function commitCarriedTo(run: ForgeState, branches: Position["branches"]): Promise<string | undefined> {
  const { project, context, lines: journal } = run;
  const branch = context.head?.branch ?? "";
  const finished = Math.floor(Date.parse(journal.at(-1)?.at ?? "") / 1000);
  const moves = await readReflog(project, "HEAD");
  const position = moves.findIndex(({ left, at }) => left === branch && at >= finished);
  // The branch may have been deleted since. The move before that one says where it ended.
  const tip = branches.get(branch) ?? moves[position + 1]?.hash;
  if (position === -1 || !tip) return undefined;
  const held = runIdsIn(project, tip);
  return attemptIdsOf(run).some((id) => held.has(id)) ? undefined : moves[position]?.hash;
}
