// The gate before a push or a pull request.
import type { Base } from "../../machines/forge/records.ts";
import { checksToRun } from "../checks/suites/checks-to-run.ts";
import { commitsProofs } from "../evidence/proof/committed.ts";
import { type Coverage, coverageOf } from "../gate/branch/coverage.ts";
import { baseOfPush } from "../gate/branch/push.ts";
import { writeMissingProofs } from "../gate/proof-writing.ts";
import { git, headCommit, lines, resolveRevision, toText } from "../git/git.ts";
import { keptTreeOf } from "../git/tree-store.ts";
import type { Publication } from "../guard/publications.ts";
import type { Project } from "../project/project.ts";
import { ownBase } from "../session/frozen-files.ts";
import { filesChanged, workingTree } from "../session/marks.ts";
import { holdToProjectChecks } from "../workflows/checking/project-checks.ts";
import type { Host } from "../workflows/host.ts";
import { unprovenWork } from "../workflows/task/prove-work.ts";
import { requireAccepted } from "./accepted.ts";
import type { Caller } from "./caller.ts";
import { dispatch } from "./dispatch.ts";
import type { SessionOutcome } from "./in-session.ts";
import type { DispatchRequest } from "./requests.ts";

export interface Obstacle {
  cause: "proofFailed" | "proofUncommitted" | "notCheckedOut" | "uncommitted" | "checksFailed";
  /** The files that it is about, or what the checks found. */
  details: string[];
}

interface Clearance {
  /** The last run that was driven for this push. */
  outcome?: SessionOutcome;
  obstacle?: Obstacle;
}

interface Push {
  base: Base & { isFirst: boolean };
  /** Missing where the working tree is about to be committed. */
  commit?: string;
  /** Kept. */
  tree: string;
  isHead: boolean;
}

/** What `setup` writes. The user's commit of it is no work that a push must wait for. */
const SETUP_FILE =
  /^(?:\.crucible\/config\.json|\.claude\/settings\.json|(?:CLAUDE|AGENTS|GEMINI)\.md|\.github\/workflows\/crucible\.yml|\.(?:prettier|markdownlint)ignore)$/;

export async function clearForPublishing(project: Project, push: Publication, caller: Caller): Promise<Clearance> {
  const { refs, commitsAll } = push;
  const head = await headCommit(project);
  const named = (await Promise.all(refs.map((ref) => refsMatching(project, ref)))).flat();
  // A branch that the same line starts does not exist yet, and will be at HEAD.
  const commits = await Promise.all(
    named.map(async (ref) => (await resolveRevision(project, `${ref}^{commit}`)) ?? head),
  );
  let outcome: SessionOutcome | undefined;
  for (const commit of new Set(commits)) {
    const isHead = commit === head;
    const base = commit ? await baseOfPush(project, commit) : { ...(await ownBase(project)), isFirst: true };
    const sent = commit && !(isHead && commitsAll) ? commit : undefined;
    const tree = await (sent ? keptTreeOf(project, sent) : workingTree(project));
    if (tree === base.tree && !base.isFirst) continue;
    const clearance = await clear(project, { base, commit: sent, tree, isHead }, caller);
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

async function clear(project: Project, push: Push, caller: Caller): Promise<Clearance> {
  const { base, commit, isHead } = push;
  const own = isHead ? await filesChanged(project, (await ownBase(project)).tree, await workingTree(project)) : [];
  const coverage = async (asClone = false): Promise<Coverage> => {
    const found = await coverageOf(project, { base: base.commit, from: base.tree, commit, tree: push.tree, asClone });
    return { ...found, uncovered: found.uncovered.filter((path) => own.includes(path) || !SETUP_FILE.test(path)) };
  };
  let covered = await coverage();
  let outcome: SessionOutcome | undefined;
  const proves = async (request: DispatchRequest): Promise<boolean> => {
    await requireAccepted(project, "prove");
    outcome = (await dispatch(project, request, caller)) ?? outcome;
    covered = await coverage();
    return outcome === undefined || outcome.run.status === "COMPLETE";
  };
  const stopped = (cause: Obstacle["cause"], details = covered.uncovered): Clearance => ({
    outcome,
    obstacle: { cause, details },
  });

  if (covered.uncovered.length > 0 && !isHead) return stopped("notCheckedOut");
  // The agent's own work is held to what the user asked for. It may be in the commit that switched Crucible on.
  const isOwnDue = covered.uncovered.length > 0 || (base.isFirst && own.length > 0);
  if (isOwnDue && !(await proves({ type: "next" }))) return stopped("proofFailed");
  // Whatever else goes out is held to its commits' messages.
  const rest = covered.uncovered.length > 0 && (await unprovenWork(project, base));
  if (rest && !(await proves({ type: "prove", task: "", options: {}, mark: base }))) return stopped("proofFailed");
  if (covered.uncovered.length > 0) return stopped("uncommitted");

  const lacksProof = commitsProofs(project) && (!commit || (await coverage(true)).uncovered.length > 0);
  if (lacksProof && isHead) await writeMissingProofs(project, push.tree);
  if (lacksProof && commit) return stopped("proofUncommitted", [`${project.config.evidenceDir}/proofs`]);
  const failures = await failingPushChecks(project, push, covered, caller.host);
  return failures.length > 0 ? stopped("checksFailed", failures) : { outcome };
}

/** The checks with `when: "push"`, which every run left for now. */
async function failingPushChecks(project: Project, push: Push, { proofs }: Coverage, host: Host): Promise<string[]> {
  const { base, tree } = push;
  const { own, replaced } = await checksToRun(project, base.tree, "push");
  if (own.length + replaced.length === 0 || tree === base.tree) return [];
  await requireAccepted(project, "prove");
  const edits = proofs.flatMap(({ facts }) => facts.contract?.edits ?? []);
  const { results } = await holdToProjectChecks(project, {
    baseTree: base.tree,
    tree,
    edits,
    only: "push",
    signal: host.signal,
  });
  return results.flatMap(({ id, output }) => (output === undefined ? [] : `${id}: ${output}`));
}
