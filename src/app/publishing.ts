// The gate before a push or a pull request.
import { runIdsIn } from "../evidence/committed-runs.ts";
import { listProofIds } from "../evidence/run-ids.ts";
import { unprovenInPush } from "../gate/branch/push.ts";
import { refusedFiles } from "../gate/branch/refused-files.ts";
import { uncoveredBase } from "../gate/branch/uncovered-base.ts";
import { git, headCommit, unlessGitFails } from "../git/git.ts";
import { treeOfRef } from "../git/tree-store.ts";
import type { Publication } from "../guard/session-rules.ts";
import type { Project } from "../project/project.ts";
import { baseOf, workingTree } from "../session/marks.ts";
import { filesChanged } from "../session/session-marks.ts";
import { readSession } from "../session/sessions.ts";
import { requireAccepted } from "./accepted.ts";
import type { Caller } from "./caller.ts";
import { dispatch } from "./dispatch.ts";
import type { SessionOutcome } from "./in-session.ts";
import type { Request } from "./requests.ts";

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
  /** The commit that the work is counted from. Missing where the remote has nothing of this history. */
  base?: string;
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
  for (const ref of refs) {
    const commit = await unlessGitFails(git(project, ["rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`]));
    // A branch that the same line starts does not exist yet, and will be at HEAD.
    const isHead = commit === undefined || commit.trim() === (await headCommit(project));
    const target = { ref: commit === undefined ? "HEAD" : ref, isHead, commitsAll: commitsAll && isHead };
    const clearance = await clear(project, target, caller);
    outcome = clearance.outcome ?? outcome;
    if (clearance.obstacle) return { outcome, obstacle: clearance.obstacle };
  }
  return { outcome };
}

interface Target {
  ref: string;
  isHead: boolean;
  commitsAll: boolean;
}

async function clear(project: Project, target: Target, caller: Caller): Promise<Clearance> {
  const present = (): Caller => ({
    ...caller,
    session: caller.session && readSession(project.root, caller.session.id),
  });
  let outgoing = await outgoingOf(project, target, present());
  let outcome: SessionOutcome | undefined;
  const proves = async (request: Request): Promise<boolean> => {
    await requireAccepted(project, "prove");
    outcome = (await dispatch(project, request, present())) ?? outcome;
    outgoing = await outgoingOf(project, target, present());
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
  const goesOut = outgoing.base === undefined ? refused : refused.filter((path) => outgoing.uncovered.includes(path));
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
  { ref, isHead, commitsAll }: Target,
  { session }: Caller,
): Promise<Outgoing> {
  const { base, ...committed } = (await headCommit(project))
    ? await unprovenInPush(project, ref)
    : { uncovered: [], uncommittedProofs: [] };
  const tree = await workingTree(project, true);
  const own = session && isHead ? await filesChanged(project, (await baseOf(project, session.mark)).tree, tree) : [];
  // In a first push there is no telling old work from new, so only the session's own counts.
  if (base === undefined)
    return { uncovered: own, uncommittedProofs: commitsAll ? [] : await proofsMissingFrom(project, ref) };
  const left = commitsAll && (await uncoveredBase(project, { mark: await treeOfRef(project, base) }));
  const uncovered = left ? await filesChanged(project, left.tree, tree) : committed.uncovered;
  return {
    base,
    uncovered: uncovered.filter((path) => own.includes(path) || !SETUP_FILE.test(path)),
    uncommittedProofs: commitsAll ? [] : committed.uncommittedProofs,
  };
}

async function proofsMissingFrom(project: Project, ref: string): Promise<string[]> {
  const commit = await unlessGitFails(git(project, ["rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`]));
  const committed = commit ? runIdsIn(project, commit.trim()) : undefined;
  const missing = listProofIds(project).filter((id) => committed?.has(id) === false);
  return missing.map((id) => `${project.config.evidenceDir}/proofs/${id}.proof`);
}
