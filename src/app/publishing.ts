// The gate before a push or a pull request.
import { runIdsIn } from "../evidence/committed-runs.ts";
import { listProofIds } from "../evidence/run-ids.ts";
import { unprovenInPush } from "../gate/branch/push.ts";
import { refusedFiles } from "../gate/branch/refused-files.ts";
import { uncoveredBase } from "../gate/branch/uncovered-base.ts";
import { git, headCommit, lines, resolveRevision, toText } from "../git/git.ts";
import { treeOfRef } from "../git/tree-store.ts";
import type { Publication } from "../guard/session-rules.ts";
import type { Project } from "../project/project.ts";
import { ownBase } from "../session/frozen-files.ts";
import { workingTree } from "../session/marks.ts";
import { filesChanged } from "../session/changes.ts";
import { requireAccepted } from "./accepted.ts";
import type { Caller } from "./caller.ts";
import { dispatch } from "./dispatch.ts";
import type { SessionOutcome } from "./in-session.ts";
import type { DispatchRequest } from "./requests.ts";

export interface Obstacle {
  cause: "proofFailed" | "proofUncommitted" | "refused" | "notCheckedOut" | "uncommitted";
  paths: string[];
}

interface Clearance {
  /** The last run that was driven for this push. */
  outcome?: SessionOutcome;
  obstacle?: Obstacle;
}

interface Outgoing {
  /** The commit that the work is counted from. Missing while there is none. */
  base?: string;
  isFirst: boolean;
  uncovered: string[];
  uncommittedProofs: string[];
}

/** What `setup` writes. The user's commit of it is no work that a push must wait for. */
const SETUP_FILE = /^(?:\.crucible\/config\.json|\.claude\/settings\.json|(?:CLAUDE|AGENTS|GEMINI)\.md)$/;

export async function clearForPublishing(
  project: Project,
  { refs, commitsAll }: Publication,
  caller: Caller,
): Promise<Clearance> {
  let outcome: SessionOutcome | undefined;
  for (const ref of (await Promise.all(refs.map((named) => refsMatching(project, named)))).flat()) {
    const commit = await resolveRevision(project, `${ref}^{commit}`);
    // A branch that the same line starts does not exist yet, and will be at HEAD.
    const isHead = commit === undefined || commit === (await headCommit(project));
    const target = { ref: commit === undefined ? "HEAD" : ref, isHead, commitsAll: commitsAll && isHead };
    const clearance = await clear(project, target, caller);
    outcome = clearance.outcome ?? outcome;
    if (clearance.obstacle) return { outcome, obstacle: clearance.obstacle };
  }
  return { outcome };
}

/** Of the refs that a pattern such as `refs/heads/*` takes in, those with commits that no remote has. */
async function refsMatching(project: Project, ref: string): Promise<string[]> {
  if (!ref.includes("*")) return [ref];
  const [unpublished, named] = await Promise.all([
    git(project, ["rev-list", `--glob=${ref}`, "--not", "--remotes"]),
    git(project, ["for-each-ref", "--format=%(refname) %(objectname) %(*objectname)", ref.replace(/\/?[^/]*\*.*/, "")]),
  ]);
  const commits = new Set(lines(unpublished));
  return lines(toText(named)).flatMap((line) => {
    const [name = "", ...objects] = line.split(" ");
    return objects.some((object) => commits.has(object)) ? name : [];
  });
}

interface PushedRef {
  ref: string;
  isHead: boolean;
  commitsAll: boolean;
}

async function clear(project: Project, target: PushedRef, caller: Caller): Promise<Clearance> {
  let outgoing = await outgoingOf(project, target, caller);
  let outcome: SessionOutcome | undefined;
  const proves = async (request: DispatchRequest): Promise<boolean> => {
    await requireAccepted(project, "prove");
    outcome = (await dispatch(project, request, caller)) ?? outcome;
    outgoing = await outgoingOf(project, target, caller);
    return outcome === undefined || outcome.run.status === "COMPLETE";
  };
  const stopped = (cause: Obstacle["cause"], paths = outgoing.uncovered): Clearance => ({
    outcome,
    obstacle: { cause, paths },
  });

  if (outgoing.uncovered.length > 0 && !target.isHead) return stopped("notCheckedOut");
  // The session's own work is held to what the user asked for. Whatever else goes out is held to its commits' messages.
  if (outgoing.uncovered.length > 0 && !(await proves({ type: "next" }))) return stopped("proofFailed");
  const refused = (await refusedFiles(project)).map(({ path }) => path);
  const goesOut = outgoing.isFirst ? refused : refused.filter((path) => outgoing.uncovered.includes(path));
  if (goesOut.length > 0) return stopped("refused", goesOut);
  if (outgoing.uncovered.length > 0 && outgoing.base !== undefined && !target.commitsAll) {
    const base = await uncoveredBase(project, { mark: await treeOfRef(project, outgoing.base) });
    const isLeft = base.tree !== (await workingTree(project));
    if (isLeft && !(await proves({ type: "prove", task: "", options: {}, base }))) return stopped("proofFailed");
  }
  if (outgoing.uncovered.length > 0) return stopped("uncommitted");
  return outgoing.uncommittedProofs.length > 0 ? stopped("proofUncommitted", outgoing.uncommittedProofs) : { outcome };
}

async function outgoingOf(
  project: Project,
  { ref, isHead, commitsAll }: PushedRef,
  { session }: Caller,
): Promise<Outgoing> {
  const head = await headCommit(project);
  const tree = await workingTree(project, true);
  const own = session && isHead ? await filesChanged(project, (await ownBase(project)).tree, tree) : [];
  if (head === null) return { isFirst: true, uncovered: own, uncommittedProofs: [] };
  const { base, isFirst, ...committed } = await unprovenInPush(project, ref);
  const left = commitsAll && (await uncoveredBase(project, { mark: await treeOfRef(project, base) }));
  const changed = left ? await filesChanged(project, left.tree, tree) : committed.uncovered;
  const uncovered = changed.filter((path) => own.includes(path) || !SETUP_FILE.test(path));
  // In a new project, the commit that switches Crucible on may hold the session's work too.
  const missing = isFirst && isHead ? proofsMissingFrom(project, head) : committed.uncommittedProofs;
  return {
    base,
    isFirst,
    uncovered: isFirst ? [...new Set([...uncovered, ...own])] : uncovered,
    uncommittedProofs: commitsAll ? [] : missing,
  };
}

function proofsMissingFrom(project: Project, commit: string): string[] {
  const committed = runIdsIn(project, commit);
  const missing = listProofIds(project).filter((id) => !committed.has(id));
  return missing.map((id) => `${project.config.evidenceDir}/proofs/${id}.proof`);
}
