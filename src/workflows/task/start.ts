import { type Attempt, needsExecution } from "../../../machines/forge/conditions.ts";
import type { AttemptKind, ForgeStart } from "../../../machines/forge/events.ts";
import { type Base, failure, type ForgeOptions, type Refusal } from "../../../machines/forge/records.ts";
import { engineRefusal } from "../../../machines/forge/refusals.ts";
import { FORGE_ROLES, type ForgeRole, JUDGE } from "../../../machines/schemas/roles.ts";
import { readPlan } from "../../checks/plan/read-plan.ts";
import { ArtifactWriter } from "../../evidence/artifacts.ts";
import { type ForgeRun, type ForgeState, wholeAttempt } from "../../evidence/current-run.ts";
import { prepareEvidenceRoot } from "../../evidence/folders.ts";
import { PLACES } from "../../evidence/layout.ts";
import { redactInstructions } from "../../evidence/redaction.ts";
import { Run } from "../../evidence/run.ts";
import { newRunId } from "../../evidence/run-ids.ts";
import { UserError } from "../../errors.ts";
import { fingerprint } from "../../git/fingerprint.ts";
import { type Head, readPosition } from "../../git/trunk.ts";
import { underTrunkConfig } from "../../project/committed-config.ts";
import { requireUsersConfig } from "../../project/executor-config.ts";
import type { Project } from "../../project/project.ts";
import { treeOfRef } from "../../git/tree-store.ts";
import type { Host } from "../host.ts";
import { hideEnvFiles } from "../../evidence/env-files.ts";
import { optionsOf, requireCast, settingsFor } from "../forge/cast.ts";
import { ensureUnpacked } from "../../evidence/proof/unpack.ts";
import { baseBefore, linksInBase, refusedWork } from "../../gate/branch/refused-work.ts";
import { carriedTo } from "../../gate/branch/renewal.ts";
import { unmergedSince } from "../../gate/branch/unmerged.ts";
import { attemptBase } from "./attempt-base.ts";
import { acrossConfigChanges } from "./dissent.ts";
import { type CarryOver, carryOverToNewTask, carryOverToNextAttempt, standInForLostFiles } from "./inheritance.ts";
import { refuse } from "../forge/job.ts";
import { hideNeeds, planScope, readPlanFile } from "../forge/plan-file.ts";
import { isSameTask, MAX_TASK_BYTES, taskFromCommits, taskOnTopOf } from "./task-text.ts";
import { forge } from "../../../machines/forge/machine.ts";
import { prove } from "../../../machines/prove/machine.ts";

export interface TaskRequest {
  /** A forge by default. */
  kind?: AttemptKind;
  /** A prove may leave it empty. */
  task: string;
  options: ForgeOptions;
  /** A git ref, or a tree that was kept. By default the working tree as it is now, less refused work. */
  base?: string | Base;
  /** The present fingerprint, if the caller has just kept it. */
  tree?: string;
  /** Makes this the first attempt of an autopilot. */
  maxAttempts?: number;
  /** Where HEAD was when `tree` was taken. */
  head?: Head;
  /** The user has spoken since a refusal, so its checks may be amended. By default they have if `task` is another one. */
  hasSpoken?: boolean;
}

/** What a next attempt is about. `options` are those that change. */
export interface AttemptRequest extends Pick<TaskRequest, "options" | "tree" | "head"> {
  mode: Exclude<ForgeStart["mode"], "forge">;
  base?: Base;
  /** The user's words since the last attempt, which let the prover amend the checks. */
  task?: string;
  /** The change is the one that the last attempt judged, though perhaps on another trunk. */
  isUnchanged?: boolean;
}

/** Where a command left the task: its latest attempt, and what else the user should know. */
export interface TaskOutcome {
  run: ForgeRun;
  note?: string;
}

/** Opens the journal of a task's first attempt, which takes in any refused work that lies after its base. */
export async function startTask(project: Project, request: TaskRequest, host: Host): Promise<ForgeRun> {
  const { kind = "forge", task: stated, maxAttempts, head } = request;
  if (kind === "forge" && stated.trim() === "")
    throw new UserError('There is no task. Say what is to be done: crucible forge "Add a /healthz endpoint"');
  if (Buffer.byteLength(stated) > MAX_TASK_BYTES)
    throw new UserError("The task is over the limit of 100 KB. Put the details in a file and name it in the task.");
  const [given] = await Promise.all([
    typeof request.base === "string" ? treeOfRef(project, request.base) : request.base,
    hideEnvFiles(project),
  ]);
  const tree = request.tree ?? (await fingerprint(project, { keep: true }));
  const refused = await refusedWork(project, tree);
  const base = given ?? (await baseBefore(project, { tree, commit: readPosition(project).head.commit }, tree, refused));

  const id = newRunId(project, kind);
  const autopilot = maxAttempts === undefined ? undefined : { id: `${id.replace(/-.*/, "")}-autopilot`, maxAttempts };
  const start = { id, kind, base, tree, head, mode: "forge" as const, options: { ...request.options, autopilot } };
  const inBase = await linksInBase(project, base, tree, refused);
  const under = refused.find(({ links }) => !links.some((link) => inBase.includes(link)));
  const previous = under && wholeAttempt(project, under.runId);
  if (previous) return openJournal(await underTrunkConfig(project), onTopOf(previous, start, request), host);
  const task = stated.trim() === "" ? await taskFromCommits(project, base.commit) : stated;
  const carried = carryOverToNewTask(project, redactInstructions(task));
  return openJournal(await underTrunkConfig(project), { ...start, ...carried, task }, host);
}

/** A task on top of refused work is held to its checks, and sees why it was refused. What it knew of its own task is left. */
function onTopOf(refused: ForgeState, start: Omit<Opening, keyof CarryOver | "task">, request: TaskRequest): Opening {
  const { inherited, adopted } = carryOverToNextAttempt(refused, "recheck");
  // The checks of a renewal are those of a completed task, which holds the new one to them anyway.
  const ofRenewal = { history: inherited.history.slice(-1), renews: undefined, frozen: undefined, probes: [] };
  const own = { ...inherited, notes: undefined, handover: undefined, spentUsd: 0, ...(inherited.renews && ofRenewal) };
  const isSame = isSameTask(request.task, refused.context.task);
  const { fromConversation } = isSame ? refused.context.settings.options : start.options;
  return {
    ...start,
    task: taskOnTopOf(refused, request.task, start.options),
    mode: start.kind === "forge" && !start.options.workIsDone ? "remediate" : "forge",
    options: { ...start.options, fromConversation },
    inherited: { ...own, hasSpoken: (request.hasSpoken ?? !isSame) || start.options.planFile !== undefined },
    adopted,
  };
}

/** Opens the journal of the attempt after `previous`, under the project's present config. */
export async function startAttempt(previous: ForgeState, work: AttemptRequest, host: Host): Promise<ForgeRun> {
  const { project, context } = previous;
  await Promise.all([hideEnvFiles(project), ensureUnpacked(previous)]);
  const tree = work.tree ?? (await fingerprint(project, { keep: true }));
  const mayRenew = work.mode !== "remediate";
  const { base, change } = work.base ? { base: work.base } : await attemptBase(previous, tree, mayRenew);
  const mode = change === "renewed" ? "renew" : work.mode;
  const kind = mode === "renew" ? "prove" : context.kind;
  const workIsDone = context.settings.options.workIsDone || context.scan !== undefined;
  const options = { ...optionsOf(previous), autopilot: undefined, workIsDone, ...work.options };
  const task = taskOnTopOf(previous, work.task ?? "", work.options);
  const { inherited, adopted } = carryOverToNextAttempt(previous, mode);
  if (change === "anew") inherited.renews = undefined;
  if (work.isUnchanged && tree !== context.tree) inherited.reconsidered = tree;
  if (work.task !== undefined) inherited.hasSpoken = true;
  if (task === context.task) options.fromConversation = context.settings.options.fromConversation;
  const start = { id: newRunId(project, kind), kind, task, mode, options, base, tree, head: work.head };
  return openJournal(project, { ...start, inherited, adopted }, host);
}

interface Opening extends CarryOver, Omit<ForgeStart, "type" | "settings"> {
  id: string;
  options: ForgeOptions;
}

async function openJournal(
  project: Project,
  { id, options, adopted, ...start }: Opening,
  host: Host,
): Promise<ForgeRun> {
  const { kind, mode, inherited, base, tree, head = readPosition(project).head } = start;
  requireUsersConfig(project);
  const reusesPlan = (mode === "recheck" || mode === "renew") && inherited.frozen !== undefined;
  const planRefusal =
    options.planFile === undefined || reusesPlan ? undefined : lintPlanFile(project, kind, options.planFile);
  const settings = settingsFor(project, options);
  requireCast(settings.cast, rolesNeeded({ kind, mode, inherited, settings }), host);

  prepareEvidenceRoot(project.evidenceRoot);
  const forkPoint = await unmergedSince(project);
  const carried = await carriedTo(project, forkPoint, base.tree);
  const task = redactInstructions(start.task);
  const artifacts = new ArtifactWriter({ id, project, artifacts: new Map() });
  await artifacts.writeVerbatim(PLACES.task, task);
  const frozen = inherited.frozen && (await standInForLostFiles(inherited.frozen, adopted, artifacts));
  const dissent = await acrossConfigChanges(project, inherited.dissent, tree);
  const whole = { ...inherited, frozen, dissent, carried, forkPoint: forkPoint ?? undefined };
  const event = { type: "run.started", ...start, task, settings, head, inherited: whole } as const;
  const first = { event, artifacts: { ...adopted, ...artifacts.hashes } };
  const run = Run.create({ forge, prove }[kind], project, id, first);
  if (planRefusal) await run.append({ event: refuse(planRefusal) });
  return run;
}

/** A prove's other seats, and every seat of a renewal, are looked for once the diff shows that it needs them. */
function rolesNeeded(start: Attempt): ForgeRole[] {
  const { kind, mode, inherited } = start;
  if (mode === "renew") return [];
  const reusesPlan = inherited.frozen !== undefined && !inherited.hasSpoken && (mode === "recheck" || kind === "prove");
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
  const gaps = reading.errors.map((reason) => failure("plan", reason, planFile));
  return engineRefusal("plan", "planning", "The plan cannot be accepted.", gaps);
}
