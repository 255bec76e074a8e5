// The right next thing to do with unproven work: begin, retry, continue or renew.
import type { Base } from "../../../machines/forge/records.ts";
import { faultsTheWork } from "../../../machines/next-action.ts";
import { currentRun, type ForgeRun, ifWhole, openAttempt, runsOfBranch } from "../../evidence/current-run.ts";
import { commitsProofs } from "../../evidence/proof/committed.ts";
import { coverageOf } from "../../gate/branch/coverage.ts";
import { baseBefore, isSameChange, refusedWork } from "../../gate/branch/refused-work.ts";
import { renewalOf } from "../../gate/branch/renewal.ts";
import { uncoveredBase, type Work } from "../../gate/branch/uncovered-base.ts";
import { gateFailures } from "../../gate/gate.ts";
import { writeMissingProofs } from "../../gate/proof-writing.ts";
import { changedPaths } from "../../git/diff.ts";
import { fingerprint } from "../../git/fingerprint.ts";
import { fields, git, toText } from "../../git/git.ts";
import { underTrunkConfig } from "../../project/committed-config.ts";
import type { Project } from "../../project/project.ts";
import { named } from "../../text/phrases.ts";
import type { Host } from "../host.ts";
import { attemptAgain, carryOn, continueRun, hasVerdict, noting } from "./continuation.ts";
import { startTask, type TaskOutcome, type TaskRequest } from "./start.ts";
import { isSameTask } from "./task-text.ts";

const MOST_NAMED = 20;

/** A `base` is the user's own choice, and settles only the diff from it. */
export interface ProveRequest extends Work, Pick<TaskRequest, "base" | "head" | "hasSpoken" | "options"> {
  /** What the user has asked for since the work began. */
  task?: string;
  /** Nobody asked for this proof, so a refusal of this very change stands, and its checks are not run again. */
  isAutomatic?: boolean;
}

type Request = ProveRequest & { task: string; tree: string };

/** The base that leaves only what is unproven in the diff, refused work included. Undefined where nothing is. */
export async function unprovenWork(project: Project, mark: Base): Promise<Base | undefined> {
  const tree = await fingerprint(project, { keep: true });
  const uncovered = await uncoveredBase(project, { mark, tree });
  const base = await baseBefore(project, uncovered, tree, await refusedWork(project, tree));
  return base.tree === tree ? undefined : base;
}

/** Undefined where there is nothing to prove, and no verdict on this tree to show. */
export async function proveWork(opened: Project, asked: ProveRequest, host: Host): Promise<TaskOutcome | undefined> {
  const [project, tree] = await Promise.all([
    underTrunkConfig(opened),
    asked.tree ?? fingerprint(opened, { keep: true }),
  ]);
  const request = { ...asked, task: asked.task ?? "", tree };
  const current = ifWhole(() => currentRun(project));
  const unfinished = current && !hasVerdict(current) ? current : undefined;
  if (unfinished && isAboutThis(unfinished, request))
    return namingUntracked(await continueRun(unfinished, request, host));
  const superseded = unfinished?.context.kind === "prove" ? unfinished : undefined;
  const outcome = await goOn(project, superseded ? withTaskOf(superseded, request) : request, host);
  if (superseded && (outcome || !request.mark)) {
    await superseded.append({ event: { type: "run.abandoned", reason: "The work has changed since." } });
  }
  return outcome;
}

/** Editing the files of a halted proof does not take its task back. */
function withTaskOf({ context }: ForgeRun, request: Request): Request {
  if (request.task !== "" || request.mark) return request;
  const { fromConversation } = context.settings.options;
  return { ...request, task: context.task, options: { ...request.options, fromConversation } };
}

/** A proof's task is fixed when it starts. More of the conversation is no reason to pay for it twice. */
function isAboutThis({ context }: ForgeRun, { task, tree, base, options }: Request): boolean {
  const isJudging = context.kind === "prove" || context.scan !== undefined;
  if (!isJudging || context.tree !== tree || base !== undefined) return false;
  return options.fromConversation || isSameTask(task, context.task);
}

async function goOn(project: Project, request: Request, host: Host): Promise<TaskOutcome | undefined> {
  const { task, tree, mark, head, options } = request;
  const hasSpokenSince = ({ context }: ForgeRun): boolean => request.hasSpoken ?? !isSameTask(task, context.task);
  const begin = async (base: string | Base): Promise<TaskOutcome> =>
    namingUntracked(await carryOn(await startTask(project, { ...request, kind: "prove", base }, host), host));
  if (request.base !== undefined) return begin(request.base);

  const [refused, uncovered] = [await refusedWork(project, tree), await uncoveredBase(project, { mark, tree })];
  const base = await baseBefore(project, uncovered, tree, refused);
  const last = ifWhole(() => firstOf(runsOfBranch(project), hasVerdict));
  const isRefusedRenewal = last?.status === "REFUSED" && last.context.inherited.renews !== undefined;
  const previous = refused[0] ? openAttempt(project, refused[0].runId) : isRefusedRenewal ? last : undefined;
  if (previous) {
    const hasSpoken = hasSpokenSince(previous);
    if (hasSpoken && base.tree !== tree) return begin(base);
    const isUnchanged = previous.context.tree === tree || (await isSameChange(previous, base, tree));
    if (request.isAutomatic && !hasSpoken && isUnchanged && stands(previous, tree)) return { run: previous };
    // The user may have chosen that attempt's base.
    const keepsBase = previous.id === last?.id && !mark && !project.target;
    const work = { tree, head, base: keepsBase ? undefined : base, isUnchanged, task: hasSpoken ? task : undefined };
    return namingUntracked(await attemptAgain(previous, { ...work, mode: "recheck", options }, host));
  }

  await writeMissingProofs(project, tree, last);
  const proved = last?.status === "COMPLETE" && gateFailures(last).length === 0 ? last : undefined;
  const renewal = proved && !mark ? await renewalOf(proved, tree) : undefined;
  const isNew = base.tree !== tree && (renewal?.base.tree !== base.tree || (proved && hasSpokenSince(proved)));
  if (proved && renewal?.isUnmerged && !renewal.hasNewWork && !isNew) {
    const isDue = renewal.base.tree !== tree || (proved.context.tree !== tree && renewal.hasMoved);
    if (isDue || (await isLostInClones(project, renewal.base.commit, tree))) {
      return attemptAgain(proved, { mode: "renew", options, tree, head, base: renewal.base }, host);
    }
  }
  if (base.tree !== tree) return begin(base);
  return proved?.context.tree === tree
    ? namingUntracked({ run: proved, note: "Nothing has changed since this run completed." })
    : undefined;
}

function firstOf<T>(items: Iterable<T>, isWanted: (item: T) => boolean): T | undefined {
  for (const item of items) if (isWanted(item)) return item;
  return undefined;
}

/** A new trunk may mend a failing check, but not what a seat held against the change itself. */
function stands({ context }: ForgeRun, tree: string): boolean {
  const cause = context.refusal?.cause;
  return context.tree === tree ? faultsTheWork(cause) : cause === "panel" || cause === "probe";
}

/** Whether carrying the committed proofs takes a blob that only this checkout still has. */
async function isLostInClones(project: Project, base: string | null, tree: string): Promise<boolean> {
  if (project.target || !commitsProofs(project)) return false;
  const inClone = await coverageOf(project, { base, tree, asClone: true });
  if (inClone.uncovered.length === 0) return false;
  const { uncovered } = await coverageOf(project, { base, tree });
  return inClone.uncovered.some((path) => !uncovered.includes(path));
}

/** One may be private, or may be left out of the commit. */
async function namingUntracked(outcome: TaskOutcome): Promise<TaskOutcome> {
  const { project, context } = outcome.run;
  const changes = await changedPaths(project, context.base.tree, context.tree);
  const untracked = new Set(fields(toText(await git(project, ["ls-files", "-z", "--others", "--exclude-standard"]))));
  const names = changes.flatMap(({ path, status }) => (status !== "deleted" && untracked.has(path) ? path : []));
  const note = `Judged as part of the work, though git does not track them yet: ${named(names, MOST_NAMED)}.`;
  return noting(outcome, names.length > 0 ? note : undefined);
}
