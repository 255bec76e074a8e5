// Where HEAD stands to the trunk. Synchronous, since finding the current run is.
import type { ForgeContext } from "../../machines/forge/context.ts";
import { type GitPlace, gitNow, lines, toText } from "./git.ts";

const USUAL_NAMES = ["main", "master", "trunk", "develop"];

/** It has no branch while it is detached. */
export type Head = NonNullable<ForgeContext["head"]>;

export interface Position {
  head: Head;
  /** The tip of each local branch, by name. */
  branches: Map<string, string>;
  /** The trunk's name and its full refs, local and remote. None where no branch looks like one. */
  trunk?: { name: string; refs: string[] };
  /** The commit at which this branch left the trunk. None on the trunk, or where the two share no commit here. */
  forkPoint?: string;
}

interface Ref {
  name: string;
  commit: string;
  target: string;
  isHead: boolean;
}

/** A pull request's `target` takes the place of the trunk. */
export function readPosition(place: GitPlace & { target?: { name: string; commit: string } }): Position {
  const { target } = place;
  const refs = listRefs(place);
  const head = headAmong(place, refs);
  const local = refs.filter(({ name }) => name.startsWith("refs/heads/"));
  const branches = new Map(local.map(({ name, commit }) => [branchOf(name), commit]));
  const trunk = target ? { name: target.name, refs: [target.commit] } : trunkAmong(refs, head);
  if (!trunk || !head.commit || (!target && head.branch === trunk.name)) return { head, branches, trunk };
  const forkPoint = gitNow(place, ["merge-base", head.commit, ...trunk.refs])?.trim();
  const isDetachedOnTrunk = !target && head.branch === null && forkPoint === head.commit;
  return { head, branches, trunk, forkPoint: isDetachedOnTrunk ? undefined : forkPoint };
}

export function isAncestor(place: GitPlace, commit: string, of: string): boolean {
  return commit === of || gitNow(place, ["merge-base", "--is-ancestor", "--end-of-options", commit, of]) !== undefined;
}

function listRefs(place: GitPlace): Ref[] {
  const format = "--format=%(refname) %(objectname) %(symref) %(HEAD)";
  const remote = ["HEAD", ...USUAL_NAMES].map((name) => `refs/remotes/*/${name}`);
  return lines(toText(gitNow(place, ["for-each-ref", format, "refs/heads", ...remote]) ?? "")).map((line) => {
    const [name = "", commit = "", target = "", mark] = line.split(" ");
    return { name, commit, target, isHead: mark === "*" };
  });
}

function headAmong(place: GitPlace, refs: Ref[]): Head {
  const current = refs.find(({ isHead }) => isHead);
  if (current) return { branch: branchOf(current.name), commit: current.commit };
  const unborn = gitNow(place, ["symbolic-ref", "--quiet", "HEAD"]);
  if (unborn) return { branch: branchOf(toText(unborn).trim()), commit: null };
  return { branch: null, commit: gitNow(place, ["rev-parse", "--verify", "--quiet", "HEAD"])?.trim() ?? null };
}

/** The remote's default branch, or else one with a usual name. */
function trunkAmong(refs: Ref[], head: Head): Position["trunk"] {
  const named = (name: string): string[] => refs.map((ref) => ref.name).filter((ref) => branchOf(ref) === name);
  const usual = USUAL_NAMES.find((name) => named(name).length > 0);
  const target = refs.find(({ name }) => name === "refs/remotes/origin/HEAD")?.target;
  const declared = target ? branchOf(target) : undefined;
  // A clone of someone's checkout takes for its default whichever branch they had checked out.
  const isAccident = declared === head.branch && usual !== undefined && !USUAL_NAMES.includes(declared ?? "");
  if (target && declared && !isAccident) return { name: declared, refs: [...new Set([target, ...named(declared)])] };
  return usual === undefined ? undefined : { name: usual, refs: named(usual) };
}

function branchOf(ref: string): string {
  return ref.replace(/^refs\/(?:heads|remotes\/[^/]+)\//, "");
}
