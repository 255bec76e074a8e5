// What the checkout's machine is told of the files.
import type { Checkout, Frozen, Mark, Place, Work } from "../../machines/checkout/records.ts";
import type { Base } from "../../machines/forge/records.ts";
import { git, toText, unlessGitFails } from "../git/git.ts";
import { readReflog } from "../git/reflog.ts";
import { keptTreeOf } from "../git/tree-store.ts";
import type { Project } from "../project/project.ts";
import { readCheckout } from "./checkout.ts";
import { baseOf, filesChanged, stillAway, takeMark, workingTree } from "./marks.ts";

const MOST_TURNS = 30;

/** Keeps the files as they are now. Looking for a proof of them is costly, and is left to the engine unless `isLastWord`. */
export async function freeze(project: Project, checkout: Checkout, isLastWord = false): Promise<Frozen> {
  const { works, proved } = checkout;
  const [tree, branch] = await Promise.all([workingTree(project), branchOf(project)]);
  // Most turns that could write changed nothing, and need no new mark.
  const now = works.length === 0 && checkout.mark?.tree === tree ? checkout.mark : await takeMark(project, tree);
  const { commit } = now;
  const mark = checkout.mark ?? now;
  const moved = (from: Mark): Promise<Base> | Base => (from.tree === tree ? { tree, commit } : baseOf(project, from));
  const base = await moved(mark);
  const bases: Frozen["bases"] = {};
  for (const work of works) bases[work.since] = await moved(work.mark);

  const start = works.find(({ isAside }) => !isAside);
  const unproven = (start && bases[start.since]) ?? base;
  const mayBeProved = unproven.tree !== tree && (isLastWord || proved.some((change) => change.tree === tree));
  const isProved =
    proved.some((change) => change.base === tree) || (mayBeProved && (await isCovered(project, unproven, tree)));
  const earlier = unproven.tree === tree ? withTurnEnded(start?.mark ?? mark) : await stillAway(project, mark);
  return { mark: { ...now, earlier }, head: { branch, commit }, base, bases, isProved };
}

/** A proof that began at the mark's commit has judged the work too, along with what the user had left uncommitted. */
export async function isCovered(project: Project, mark: Base, tree: string): Promise<boolean> {
  const { uncoveredBase } = await import("../gate/branch/uncovered-base.ts");
  const covers = async (from: Base): Promise<boolean> =>
    (await uncoveredBase(project, { mark: from, tree })).tree === tree;
  if (await covers(mark)) return true;
  const committed = await keptTreeOf(project, mark.commit);
  return committed !== tree && committed !== mark.tree && covers({ ...mark, tree: committed });
}

function withTurnEnded({ earlier = [], ...turn }: Mark): Mark["earlier"] {
  return [...earlier, { ...turn, until: Math.floor(Date.now() / 1000) }].slice(-MOST_TURNS);
}

async function branchOf(project: Project): Promise<string | null> {
  const name = await unlessGitFails(git(project, ["symbolic-ref", "--quiet", "HEAD"]));
  return name === undefined ? null : toText(name).trim().replace("refs/heads/", "");
}

/** Where each work has got to, now that the user has had the files. `tree` is kept. */
export async function placesOf(project: Project, { works }: Checkout, tree: string): Promise<Record<number, Place>> {
  const places: Record<number, Place> = {};
  for (const work of works) if (!work.forge?.isOpen) places[work.since] = await placeOf(project, work, tree);
  return places;
}

async function placeOf(project: Project, work: Work, tree: string): Promise<Place> {
  if (tree === work.tree) return "here";
  const [files, sinceBase, sinceFrozen, branch] = await Promise.all([
    filesChanged(project, work.base.tree, work.tree),
    filesChanged(project, work.base.tree, tree).then((paths) => new Set(paths)),
    filesChanged(project, work.tree, tree).then((paths) => new Set(paths)),
    branchOf(project),
  ]);
  if (files.length === 0) return "here";
  if (branch !== work.head.branch && files.every((path) => sinceFrozen.has(path))) return "aside";
  if (files.some((path) => sinceBase.has(path))) return "here";
  const moves = await Promise.all([readReflog(project, "HEAD"), readReflog(project, "refs/stash")]);
  const isPutAway = moves.flat().some(({ kind, at }) => kind === "wrote" && at >= Math.floor(work.frozenAt / 1000));
  return isPutAway ? "aside" : "undone";
}

/** The work only takes back the last change that was proved, or leaves the files as they came from a remote. */
export async function isUndoing(project: Project, { base, tree }: Work, { proved }: Checkout): Promise<boolean> {
  const last = proved.at(-1);
  if (last) {
    const [files, before, left] = await Promise.all([
      filesChanged(project, base.tree, tree),
      filesChanged(project, last.base, last.tree),
      filesChanged(project, last.base, tree),
    ]);
    const isSame = files.length > 0 && files.join() === before.join();
    if (isSame && new Set([...files, ...left]).size === files.length + left.length) return true;
  }
  if (base.commit === null) return false;
  const unpushed = await unlessGitFails(git(project, ["rev-list", "--boundary", base.commit, "--not", "--remotes"]));
  const fetched = unpushed === "" ? base.commit : /^-(\w+)/m.exec(unpushed ?? "")?.[1];
  return fetched !== undefined && (await keptTreeOf(project, fetched)) === tree;
}

/** What the agents' unproven work is counted from. */
export async function ownBase(project: Project): Promise<Base> {
  const { works, mark } = readCheckout(project.root);
  const from = works.find(({ isAside }) => !isAside)?.mark ?? mark;
  return from ? baseOf(project, from) : { tree: await workingTree(project), commit: null };
}
