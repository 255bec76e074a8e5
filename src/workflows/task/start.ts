import { needsExecution } from "../../../machines/forge/conditions.ts";
import type { AttemptKind, ForgeStart } from "../../../machines/forge/events.ts";
import type { Base, ForgeOptions, Refusal } from "../../../machines/forge/records.ts";
import { engineRefusal } from "../../../machines/forge/refusals.ts";
import { FORGE_ROLES, type ForgeRole, JUDGE } from "../../../machines/schemas/roles.ts";
import { readPlan } from "../../checks/plan/read-plan.ts";
import { ArtifactWriter } from "../../evidence/artifacts.ts";
import type { ForgeRun, ForgeState } from "../../evidence/current-run.ts";
import { prepareEvidenceRoot } from "../../evidence/folders.ts";
import { PLACES } from "../../evidence/layout.ts";
import { redactInstructions } from "../../evidence/redaction.ts";
import { Run } from "../../evidence/run.ts";
import { newRunId } from "../../evidence/run-ids.ts";
import { UserError } from "../../errors.ts";
import { fingerprint } from "../../git/fingerprint.ts";
import { readHead } from "../../git/trunk.ts";
import { underTrunkConfig } from "../../project/committed-config.ts";
import { requireUsersConfig } from "../../project/executor-config.ts";
import type { Project } from "../../project/project.ts";
import { treeOfRef } from "../../git/tree-store.ts";
import type { Host } from "../host.ts";
import { ATTEMPT_WORKFLOWS } from "../../../machines/attempts.ts";
import { hideEnvFiles } from "../../evidence/env-files.ts";
import { taskFromCommits } from "../prove/task-from-commits.ts";
import { optionsOf, requireCast, settingsFor } from "../forge/cast.ts";
import { ensureUnpacked } from "../../evidence/proof/unpack.ts";
import { lessReplacedByOthers, refusedFilesForNewTask } from "../../gate/branch/refused-files.ts";
import { uncoveredBase } from "../../gate/branch/uncovered-base.ts";
import { attemptBase } from "./attempt-base.ts";
import { acrossConfigChanges } from "./dissent.ts";
import { type CarryOver, carryOverToNewTask, carryOverToNextAttempt } from "./inheritance.ts";
import { refuse } from "../forge/job.ts";
import { standInForLostFiles } from "./lost-files.ts";
import { hideNeeds, planScope, readPlanFile } from "../forge/plan-file.ts";

export const MAX_TASK_BYTES = 100 * 1024;

export interface TaskRequest {
  /** A forge by default. */
  kind?: AttemptKind;
  /** A prove may leave it empty. */
  task: string;
  options: ForgeOptions;
  /** A git ref, or a tree that was kept. By default the working tree as it is now, less for a prove what no proof covers. */
  base?: string | Base;
  /** The present fingerprint, if the caller has just kept it. */
  tree?: string;
  /** Makes this the first attempt of an autopilot. */
  maxAttempts?: number;
}

/** Opens the journal of a task's first attempt. Bad input throws before anything is written. */
export async function startTask(
  project: Project,
  { kind = "forge", task: stated, options, base: ref, tree, maxAttempts }: TaskRequest,
  host: Host,
): Promise<ForgeRun> {
  const [base] = await Promise.all([baseOfTask(project, kind, ref), hideEnvFiles(project)]);
  const task = kind === "prove" && stated.trim() === "" ? await taskFromCommits(project, base?.commit ?? null) : stated;
  if (task.trim() === "")
    throw new UserError('There is no task. Say what is to be done: crucible forge "Add a /healthz endpoint"');
  if (Buffer.byteLength(task) > MAX_TASK_BYTES)
    throw new UserError("The task is over the limit of 100 KB. Put the details in a file and name it in the task.");
  const id = newRunId(project, kind);
  const autopilot = maxAttempts === undefined ? undefined : { id: `${id.replace(/-.*/, "")}-autopilot`, maxAttempts };
  const start = { id, kind, task, base, tree, mode: "forge" as const, options: { ...options, autopilot } };
  const { inherited, adopted } = carryOverToNewTask(project, redactInstructions(task));
  const refusedFiles = unlessEmpty(await refusedFilesForNewTask(project));
  return openJournal(
    await underTrunkConfig(project),
    { ...start, inherited: { ...inherited, refusedFiles }, adopted },
    host,
  );
}

/** Opens the journal of the attempt after `previous`, under the project's present config. */
export async function startAttempt(
  previous: ForgeState,
  asked: "remediate" | "recheck",
  changes: ForgeOptions,
  host: Host,
): Promise<ForgeRun> {
  const { project, context } = previous;
  await Promise.all([hideEnvFiles(project), ensureUnpacked(previous)]);
  const { base, change } = await attemptBase(previous, asked);
  const [kind, mode] = change === "renewed" ? (["prove", "renew"] as const) : [context.kind, asked];
  const workIsDone = context.settings.options.workIsDone || context.scan !== undefined;
  const options = { ...optionsOf(previous), autopilot: undefined, workIsDone, ...changes };
  const { inherited, adopted } = carryOverToNextAttempt(previous, mode);
  const start = { id: newRunId(project, kind), kind, task: context.task, mode, options, base, adopted };
  const renews = change === "anew" ? undefined : inherited.renews;
  const refusedFiles =
    inherited.refusedFiles && unlessEmpty(await lessReplacedByOthers(project, inherited.refusedFiles));
  return openJournal(project, { ...start, inherited: { ...inherited, renews, refusedFiles } }, host);
}

function unlessEmpty<T>(items: T[]): T[] | undefined {
  return items.length > 0 ? items : undefined;
}

async function baseOfTask(project: Project, kind: AttemptKind, given: TaskRequest["base"]): Promise<Base | undefined> {
  if (typeof given === "string") return treeOfRef(project, given);
  if (given || kind === "forge") return given;
  const base = await uncoveredBase(project);
  if (base.tree !== (await fingerprint(project))) return base;
  throw new UserError(
    "There is nothing to prove: no change here lacks a proof. To judge commits that are on the trunk already, give --base <ref before the work>.",
  );
}

interface Opening extends CarryOver, Pick<ForgeStart, "kind" | "task" | "mode"> {
  id: string;
  options: ForgeOptions;
  base: Base | undefined;
  tree?: string;
}

async function openJournal(project: Project, opening: Opening, host: Host): Promise<ForgeRun> {
  const { id, kind, mode, options, inherited } = opening;
  requireUsersConfig(project);
  const reusesPlan = (mode === "recheck" || mode === "renew") && inherited.frozen !== undefined;
  const planRefusal =
    options.planFile === undefined || reusesPlan ? undefined : lintPlanFile(project, kind, options.planFile);
  const settings = settingsFor(project, options);
  requireCast(settings.cast, rolesNeeded({ kind, mode, inherited, settings }), host);

  prepareEvidenceRoot(project.evidenceRoot);
  const tree = opening.tree ?? (await fingerprint(project, { keep: true }));
  const head = readHead(project);
  const task = redactInstructions(opening.task);
  const artifacts = new ArtifactWriter({ id, project, artifacts: new Map() });
  await artifacts.writeVerbatim(PLACES.task, task);
  const frozen = inherited.frozen && (await standInForLostFiles(inherited.frozen, opening.adopted, artifacts));
  const dissent = await acrossConfigChanges(project, inherited.dissent, tree);
  const run = Run.create(ATTEMPT_WORKFLOWS[kind], project, id, {
    event: {
      type: "run.started",
      kind,
      task,
      mode,
      settings,
      base: opening.base ?? { tree, commit: head.commit },
      tree,
      head,
      inherited: { ...inherited, frozen, dissent },
    },
    artifacts: { ...opening.adopted, ...artifacts.hashes },
  });
  if (planRefusal) await run.append({ event: refuse(planRefusal) });
  return run;
}

/** A prove's other seats, and every seat of a renewal, are looked for once the diff shows that it needs them. */
function rolesNeeded(start: Parameters<typeof needsExecution>[0]): ForgeRole[] {
  const { kind, mode, inherited } = start;
  if (mode === "renew") return [];
  const reusesPlan = inherited.frozen !== undefined && (mode === "recheck" || kind === "prove");
  const roles =
    kind === "prove" ? (["prover", "executor", JUDGE] as const) : FORGE_ROLES.filter((role) => role !== "prover");
  return roles.filter((role) =>
    role === "executor" ? needsExecution(start) : !(reusesPlan && (role === "planner" || role === "prover")),
  );
}

/** Before any agent is paid. A file that is not a plan at all is a usage error; one that fails the lint is refused. */
function lintPlanFile(project: Project, kind: AttemptKind, planFile: string): Refusal | undefined {
  const reading = readPlan(readPlanFile(project, planFile), planScope(project, kind));
  if (reading.ok) {
    hideNeeds(reading.contract);
    return undefined;
  }
  if (reading.malformed)
    throw new UserError(`${planFile} is not a valid plan:\n${reading.errors.map((error) => `  ${error}`).join("\n")}`);
  const gaps = reading.errors.map((reason) => ({ id: "plan", status: "FAIL" as const, citation: planFile, reason }));
  return engineRefusal("plan", "planning", "The plan cannot be accepted.", gaps);
}
