import { needsExecution } from "../../../machines/forge/conditions.ts";
import type { ForgeStart } from "../../../machines/forge/events.ts";
import { forge } from "../../../machines/forge/machine.ts";
import type { Base, ForgeOptions, Refusal } from "../../../machines/forge/records.ts";
import { engineRefusal } from "../../../machines/forge/refusals.ts";
import type { ForgeRole } from "../../../machines/schemas/roles.ts";
import { readPlan } from "../../checks/plan.ts";
import { ArtifactWriter } from "../../evidence/artifacts.ts";
import { reveal } from "../../evidence/concealment.ts";
import type { ForgeRun, ForgeState } from "../../evidence/current-run.ts";
import { prepareEvidenceRoot } from "../../evidence/folders.ts";
import { PLACES } from "../../evidence/layout.ts";
import { redactInstructions } from "../../evidence/redaction.ts";
import { Run } from "../../evidence/run.ts";
import { newRunId } from "../../evidence/run-ids.ts";
import { UserError } from "../../errors.ts";
import { fingerprint } from "../../git/fingerprint.ts";
import { headCommit } from "../../git/git.ts";
import { forgetCommittedLeftovers, rememberedLeftovers } from "../../git/leftovers.ts";
import type { Project } from "../../project/project.ts";
import { hasTree, treeOfRef } from "../../git/tree-store.ts";
import type { Host } from "../host.ts";
import { requireCast, settingsFor } from "../forge/cast.ts";
import { acrossConfigChanges } from "./dissent.ts";
import { type Bequest, bequestToNewTask, bequestToNextAttempt } from "./inheritance.ts";
import { refuse } from "../forge/job.ts";
import { standInForLostFiles } from "./lost-files.ts";
import { hideNeeds, planScope, readPlanFile } from "../forge/plan-file.ts";

export const MAX_TASK_BYTES = 100 * 1024;

export interface TaskRequest {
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
  { task, options, base, maxAttempts }: TaskRequest,
  host: Host,
): Promise<ForgeRun> {
  if (task.trim() === "")
    throw new UserError('There is no task. Say what is to be done: crucible forge "Add a /healthz endpoint"');
  if (Buffer.byteLength(task) > MAX_TASK_BYTES)
    throw new UserError("The task is over the limit of 100 KB. Put the details in a file and name it in the task.");
  const id = newRunId(project, forge.kind);
  const autopilot = maxAttempts === undefined ? undefined : { id: `${id}-autopilot`, maxAttempts };
  const start = {
    id,
    task,
    mode: "forge" as const,
    options: { ...options, autopilot },
    ...bequestToNewTask(project, redactInstructions(task)),
  };
  return openJournal(
    project,
    { ...start, base: typeof base === "string" ? await treeOfRef(project, base) : base, leftovers: {} },
    host,
  );
}

/** Opens the journal of the attempt after a finished one, under the project's present config. */
export async function startAttempt(
  previous: ForgeState,
  mode: "remediate" | "recheck",
  changes: ForgeOptions,
  host: Host,
): Promise<ForgeRun> {
  const { project, context } = previous;
  const workIsDone = context.settings.options.workIsDone || context.scan !== undefined;
  const options = { ...optionsOf(previous), autopilot: undefined, workIsDone, ...changes };
  const { task, leftovers } = context;
  const start = {
    id: newRunId(project, forge.kind),
    task,
    mode,
    options,
    leftovers,
    ...bequestToNextAttempt(previous),
  };
  return openJournal(project, { ...start, base: await recoverBase(project, context.base) }, host);
}

/** The run's options as the user gave them. No flag undoes `--quick`, so it lapses once the project asks for more. */
export function optionsOf({ project, context }: ForgeState): ForgeOptions {
  const { options } = context.settings;
  const quick = project.config.assurance === "independent" ? undefined : options.quick;
  return { ...options, quick, agent: reveal(project, options.agent), exec: reveal(project, options.exec) };
}

type Opening = Bequest &
  Pick<ForgeStart, "task" | "mode" | "leftovers"> & { id: string; options: ForgeOptions; base: Base | undefined };

async function openJournal(project: Project, opening: Opening, host: Host): Promise<ForgeRun> {
  const { id, mode, options, inherited } = opening;
  const reusesPlan = mode === "recheck" && inherited.frozen !== undefined;
  const planRefusal =
    options.planFile === undefined || reusesPlan ? undefined : lintPlanFile(project, options.planFile);
  const settings = settingsFor(project, options);
  const unneeded: ForgeRole[] = [
    "prover",
    ...(reusesPlan ? (["planner"] as const) : []),
    ...(needsExecution({ mode, inherited, settings }) ? [] : (["executor"] as const)),
  ];
  requireCast(settings.cast, unneeded, host);
  prepareEvidenceRoot(project.evidenceRoot);

  if (mode === "forge") await forgetCommittedLeftovers(project);
  const leftovers = await rememberedLeftovers(project, opening.leftovers);
  const [tree, commit] = await Promise.all([fingerprint(project, { leftovers, keep: true }), headCommit(project)]);
  const task = redactInstructions(opening.task);
  const artifacts = new ArtifactWriter({ id, project, artifacts: new Map() });
  await artifacts.writeVerbatim(PLACES.task, task);
  const frozen = inherited.frozen && (await standInForLostFiles(inherited.frozen, opening.adopted, artifacts));
  const dissent = await acrossConfigChanges(project, inherited.dissent, tree);
  const run = Run.create(forge, project, id, {
    event: {
      type: "run.started",
      task,
      mode,
      settings,
      base: opening.base ?? { tree, commit },
      tree,
      leftovers,
      inherited: { ...inherited, frozen, dissent },
    },
    artifacts: { ...opening.adopted, ...artifacts.hashes },
  });
  if (planRefusal) await run.append({ event: refuse(planRefusal) });
  return run;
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
    'The tree that this task started from is not in this clone. Prove the work with: crucible forge "<task>" --base <ref before the work>',
  );
}
