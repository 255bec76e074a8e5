import { needsExecution } from "../../../machines/forge/conditions.ts";
import type { AttemptKind, ForgeStart } from "../../../machines/forge/events.ts";
import type { Base, ForgeOptions, Refusal } from "../../../machines/forge/records.ts";
import { engineRefusal } from "../../../machines/forge/refusals.ts";
import { FORGE_ROLES, type ForgeRole, JUDGE } from "../../../machines/schemas/roles.ts";
import { readPlan } from "../../checks/plan.ts";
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
import { requireUsersConfig } from "../../project/executor-config.ts";
import type { Project } from "../../project/project.ts";
import { hasTree, treeOfRef } from "../../git/tree-store.ts";
import type { Host } from "../host.ts";
import { ATTEMPT_WORKFLOWS } from "../../../machines/attempts.ts";
import { hideEnvFiles } from "../../evidence/env-files.ts";
import { taskFromCommits } from "../prove/task-from-commits.ts";
import { optionsOf, requireCast, settingsFor } from "../forge/cast.ts";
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
  /** A git ref, or a tree that was kept. By default the working tree as it is now. */
  base?: string | Base;
  /** Makes this the first attempt of an autopilot. */
  maxAttempts?: number;
}

/** Opens the journal of a task's first attempt. Bad input throws before anything is written. */
export async function startTask(
  project: Project,
  { kind = "forge", task: stated, options, base: ref, maxAttempts }: TaskRequest,
  host: Host,
): Promise<ForgeRun> {
  const [base] = await Promise.all([typeof ref === "string" ? treeOfRef(project, ref) : ref, hideEnvFiles(project)]);
  const task = kind === "prove" && stated.trim() === "" ? await taskFromCommits(project, base?.commit ?? null) : stated;
  if (task.trim() === "")
    throw new UserError('There is no task. Say what is to be done: crucible forge "Add a /healthz endpoint"');
  if (Buffer.byteLength(task) > MAX_TASK_BYTES)
    throw new UserError("The task is over the limit of 100 KB. Put the details in a file and name it in the task.");
  const id = newRunId(project, kind);
  const autopilot = maxAttempts === undefined ? undefined : { id: `${id.replace(/-.*/, "")}-autopilot`, maxAttempts };
  const start = { id, kind, task, base, mode: "forge" as const, options: { ...options, autopilot } };
  return openJournal(project, { ...start, ...carryOverToNewTask(project, redactInstructions(task)) }, host);
}

/** Opens the journal of the attempt after `previous`, under the project's present config, and by default of its kind and base. */
export async function startAttempt(
  previous: ForgeState,
  mode: "remediate" | "recheck" | "renew",
  changes: ForgeOptions,
  host: Host,
  { kind = previous.context.kind, base }: { kind?: AttemptKind; base?: Base } = {},
): Promise<ForgeRun> {
  const { project, context } = previous;
  await hideEnvFiles(project);
  const workIsDone = context.settings.options.workIsDone || context.scan !== undefined;
  const options = { ...optionsOf(previous), autopilot: undefined, workIsDone, ...changes };
  const start = { id: newRunId(project, kind), kind, task: context.task, mode, options };
  const from = base ?? (await recoverBase(project, context.base));
  return openJournal(project, { ...start, ...carryOverToNextAttempt(previous, mode), base: from }, host);
}

type Opening = CarryOver &
  Pick<ForgeStart, "kind" | "task" | "mode"> & { id: string; options: ForgeOptions; base: Base | undefined };

async function openJournal(project: Project, opening: Opening, host: Host): Promise<ForgeRun> {
  const { id, kind, mode, options, inherited } = opening;
  requireUsersConfig(project);
  const reusesPlan = (mode === "recheck" || mode === "renew") && inherited.frozen !== undefined;
  const planRefusal =
    options.planFile === undefined || reusesPlan ? undefined : lintPlanFile(project, options.planFile);
  const settings = settingsFor(project, options);
  requireCast(settings.cast, rolesNeeded({ kind, mode, inherited, settings }), host);

  prepareEvidenceRoot(project.evidenceRoot);
  const tree = await fingerprint(project, { keep: true });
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

/** A prove's other seats are looked for once the diff shows that it needs them. */
function rolesNeeded(start: Parameters<typeof needsExecution>[0]): ForgeRole[] {
  const { kind, mode, inherited } = start;
  const reusesPlan = inherited.frozen !== undefined && (mode === "recheck" || kind === "prove");
  const roles =
    kind === "prove" ? (["prover", "executor", JUDGE] as const) : FORGE_ROLES.filter((role) => role !== "prover");
  return roles.filter((role) =>
    role === "executor" ? needsExecution(start) : !(reusesPlan && (role === "planner" || role === "prover")),
  );
}

/** Before any agent is paid. A file that is not a plan at all is a usage error; one that fails the lint is refused. */
function lintPlanFile(project: Project, planFile: string): Refusal | undefined {
  const reading = readPlan(readPlanFile(project, planFile), planScope(project));
  if (reading.ok) {
    hideNeeds(reading.contract);
    return undefined;
  }
  if (reading.malformed)
    throw new UserError(`${planFile} is not a valid plan:\n${reading.errors.map((error) => `  ${error}`).join("\n")}`);
  const gaps = reading.errors.map((reason) => ({ id: "plan", status: "FAIL" as const, citation: planFile, reason }));
  return engineRefusal("plan", "planning", "The plan cannot be accepted.", gaps);
}

/** Another clone lacks this checkout's kept trees, but has the commit that the task started from. */
async function recoverBase(project: Project, base: Base): Promise<Base> {
  if (await hasTree(project, base.tree)) return base;
  const rebuilt = base.commit === null ? undefined : await treeOfRef(project, base.commit).catch(() => undefined);
  if (rebuilt) return rebuilt;
  throw new UserError(
    'The tree that this task started from is not in this clone. Prove the work with: crucible prove "<task>" --base <ref before the work>',
  );
}
