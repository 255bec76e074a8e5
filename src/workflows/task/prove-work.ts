// The right next thing to do with unproven work: begin, retry, continue or renew.
import type { Base, ForgeOptions } from "../../../machines/forge/records.ts";
import { currentRun, ifWhole } from "../../evidence/current-run.ts";
import { uncoveredBase } from "../../gate/branch/uncovered-base.ts";
import { fingerprint } from "../../git/fingerprint.ts";
import type { Head } from "../../git/trunk.ts";
import type { Project } from "../../project/project.ts";
import type { Host } from "../host.ts";
import { carryOn, resume, type TaskOutcome } from "./continuation.ts";
import { startTask } from "./start.ts";

export interface Work {
  /** Where the work began. What lies before it is not asked about. By default where the branch left the trunk. */
  mark?: Base;
  /** A kept tree. By default the working tree as it is now. */
  tree?: string;
}

export interface ProveRequest extends Work {
  /** What the user has asked for since the work began. */
  task?: string;
  /** The user's own choice of base, which settles only the diff from it. */
  base?: string | Base;
  /** Where HEAD was when `tree` was taken. */
  head?: Head;
  /** The user has said something since the last verdict, so the prover is asked again and may amend the checks. */
  hasSpoken?: boolean;
  /** Nobody asked for this proof, so a refusal of these very files stands, and its checks are not run again. */
  isAutomatic?: boolean;
  options: ForgeOptions;
}

/** The base that leaves only what is unproven in the diff. Undefined where nothing is. */
export async function unprovenWork(project: Project, { mark, tree: kept }: Work = {}): Promise<Base | undefined> {
  const tree = kept ?? (await fingerprint(project, { keep: true }));
  const base = await uncoveredBase(project, { mark, tree });
  return base.tree === tree ? undefined : base;
}

/** Undefined where there is nothing to prove, and no verdict on this tree to show. */
export async function proveWork(project: Project, request: ProveRequest, host: Host): Promise<TaskOutcome | undefined> {
  const { task = "", mark, options, hasSpoken } = request;
  const tree = request.tree ?? (await fingerprint(project, { keep: true }));
  const run = ifWhole(() => currentRun(project));
  const goesOn = run && run.status !== "COMPLETE" && (task === "" || task === run.context.task);
  if (goesOn && !hasSpoken && request.base === undefined) {
    return request.isAutomatic && run.finished && run.context.tree === tree ? { run } : resume(project, options, host);
  }
  const base = request.base ?? (await unprovenWork(project, { mark, tree }));
  if (base) return carryOn(await startTask(project, { kind: "prove", task, base, tree, options }, host), host);
  return run?.context.tree === tree ? { run, note: "Nothing has changed since this run completed." } : undefined;
}
