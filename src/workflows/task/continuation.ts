import type { ForgeOptions } from "../../../machines/forge/records.ts";
import { staleRefusal } from "../../../machines/forge/refusals.ts";
import { nextAction, type NextRequest } from "../../../machines/next-action.ts";
import { openOrders } from "../../../machines/workflow.ts";
import { underTrunkConfig } from "../../project/committed-config.ts";
import { brokenControls, readControls } from "../../project/controls.ts";
import { executorConfigProblem, requireUsersConfig } from "../../project/executor-config.ts";
import { currentRun, type ForgeRun } from "../../evidence/current-run.ts";
import { renewalOf } from "../../gate/branch/renewal.ts";
import { factsOf, nextCommand, PROVE_COMMAND, START_COMMAND } from "../../gate/next-command.ts";
import { writeMissingProofs } from "../../gate/proof-writing.ts";
import { publishViews } from "../../gate/shared-views.ts";
import { verifyRun } from "../../gate/verify.ts";
import { UserError } from "../../errors.ts";
import { fingerprint } from "../../git/fingerprint.ts";
import type { Project } from "../../project/project.ts";
import { joinLines } from "../../text/phrases.ts";
import type { Host } from "../host.ts";
import { activeAutopilot, driveAttempts } from "./autopilot.ts";
import { optionsOf, settingsFor } from "../forge/cast.ts";
import { driveForge } from "../forge/drive.ts";
import { presentTree } from "../forge/present-tree.ts";
import { refuse } from "../forge/job.ts";
import { CONFIG_PATH } from "../../git/checkout.ts";
import { type AttemptRequest, startAttempt, type TaskOutcome } from "./start.ts";

const RESUME_CHANGES_NOTHING =
  "`resume` judges the code as it is by the frozen criteria. --plan and --exec take effect with `crucible remediate`.";
const CONTROLS_NOT_RESTORED =
  "No attempt was made, because that change has not been undone. If you made it yourself and want to keep it, " +
  `start a new task: ${START_COMMAND} --base <ref before the work>`;

/** Takes a run, and the autopilot that it belongs to, as far as they can go. `changes` are for that autopilot's next attempts. */
export async function carryOn(run: ForgeRun, host: Host, changes: ForgeOptions = {}): Promise<TaskOutcome> {
  const outcome = await driveAttempts(run, host, changes);
  const { context, lines } = outcome.run;
  // Some backends report no cost. The user is told, since the budget would otherwise seem to cover those calls.
  const unpriced = lines.filter(
    ({ call, event }) => call && call.costUsd === undefined && event.type !== "agent.noData",
  );
  if (context.settings.options.budgetUsd === undefined || unpriced.length === 0) return outcome;
  const note = `The budget does not count calls whose backend reports no cost: ${unpriced.length} in this attempt.`;
  return noting(outcome, note);
}

/** Continues what is unfinished. After a refusal or a later edit, proves the tree as it is in a new attempt. */
export async function resume(project: Project, changes: ForgeOptions, host: Host): Promise<TaskOutcome> {
  const run = requireCurrentRun(await underTrunkConfig(project));
  const outcome = await follow(run, "resume", changes, host);
  const { mode, inherited } = outcome.run.context;
  const unused = givesWork(changes) && outcome.run !== run && mode !== "remediate" && inherited.frozen !== undefined;
  return noting(outcome, unused ? RESUME_CHANGES_NOTHING : undefined);
}

/** Plans and executes a delta for what the current run was refused over. */
export async function remediate(project: Project, changes: ForgeOptions, host: Host): Promise<TaskOutcome> {
  const run = requireCurrentRun(await underTrunkConfig(project));
  if (!hasVerdict(run)) {
    throw new UserError(
      `Run ${run.id} has no verdict yet, so there is nothing to remediate. Continue it with: ${nextCommand(run, run.status)}`,
    );
  }
  await activeAutopilot(run)?.append({ event: { type: "run.abandoned", reason: "The user went on by hand." } });
  return follow(run, "remediate", changes, host);
}

export function requireCurrentRun(project: Project): ForgeRun {
  const run = currentRun(project);
  if (!run) throw new UserError(`There is no run in this project. To judge finished work: ${PROVE_COMMAND}`);
  return run;
}

async function follow(run: ForgeRun, request: NextRequest, changes: ForgeOptions, host: Host): Promise<TaskOutcome> {
  if (hasVerdict(run) && activeAutopilot(run)) {
    const outcome = await carryOn(run, host, changes);
    // If the autopilot only had a COMPLETE left to record, the code may have changed since, so that is looked at next.
    if (run.status !== "COMPLETE") return outcome;
  }
  return act(run, request, changes, host);
}

async function act(run: ForgeRun, request: NextRequest, changes: ForgeOptions, host: Host): Promise<TaskOutcome> {
  const stands = (await verifyRun(run)).ok && !(request === "resume" && (await isPatchChanged(run)));
  const action = nextAction({ ...factsOf(run), bringsWork: givesWork(changes), stands }, request);
  if (action === "start")
    throw new UserError(`Run ${run.id} was abandoned. Go on with: ${nextCommand(run, run.status)}`);
  if (action === "continue") return continueRun(run, { options: changes }, host);
  if (action !== "done") return attemptAgain(run, { mode: action, options: changes }, host);
  await writeMissingProofs(run.project, run.context.tree, run);
  await publishViews(run.project, run);
  return { run, note: "Nothing has changed since this run completed." };
}

/** Whether the code is as it was judged, but now differs from the trunk in another way, as when a merge kept only our side. */
async function isPatchChanged(run: ForgeRun): Promise<boolean> {
  const tree = await fingerprint(run.project, { keep: true });
  return (await renewalOf(run, tree)).base.tree !== tree;
}

export async function attemptAgain(run: ForgeRun, request: AttemptRequest, host: Host): Promise<TaskOutcome> {
  const note = unrestoredControls(run);
  return note ? { run, note } : carryOn(await startAttempt(run, request, host), host);
}

/** `tree` is the work as it is now, if that is not the working tree. */
type Changes = Pick<AttemptRequest, "options" | "tree">;

/** A run of an earlier format goes on as a new attempt. */
export async function continueRun(run: ForgeRun, { options, tree }: Changes, host: Host): Promise<TaskOutcome> {
  if (run.finished) return attemptAgain(run, { mode: "recheck", options, tree }, host);
  const { autopilot } = run.context.settings.options;
  await reopen(run, options, tree);
  if (run.context.refusal?.cause !== "stale") return carryOn(run, host);
  await driveForge(run, { signal: host.signal });
  // The user's own edit cut this attempt short, so the next takes its place in an autopilot's count.
  return run.finished ? act(run, "resume", { ...options, autopilot }, host) : { run };
}

/** Brings an unfinished run up to date with the user's settings, or refuses it if the code it was judging has changed. */
async function reopen(run: ForgeRun, changes: ForgeOptions, kept: string | undefined): Promise<void> {
  const { project, context } = run;
  // A run that was cut short during execution looks at the config itself, and is refused.
  if (context.scan || !context.controls) requireUsersConfig(project);
  // --plan is consent to that plan's commands. Taking it here would extend the consent to the plan that the run has.
  if (context.plan && changes.planFile !== undefined && changes.planFile !== context.settings.options.planFile) {
    throw new UserError(
      `Run ${run.id} already has a plan, ${context.plan.path}. To use ${changes.planFile}, run \`crucible abandon\` ` +
        "and give --plan to `crucible forge`, or after a refusal to `crucible remediate`.",
    );
  }
  const settings = settingsFor(project, { ...optionsOf(run), ...changes });
  const tree = kept ?? (await fingerprint(project, { keep: true }));
  await run.append({ event: { type: "run.resumed", settings, controls: readControls(project.root), tree } });
  if (!context.scan || context.refusal || tree === context.tree) return;
  const phase = openOrders(run.snapshot)[0]?.phase ?? "";
  await run.append({ event: refuse(staleRefusal(phase, (await presentTree(run)).changed)) });
}

/** Why no attempt can follow a refusal over Crucible's own settings, while none can. */
function unrestoredControls({ project, context }: ForgeRun): string | undefined {
  if (!context.refusal?.controls) return undefined;
  // The config may have been accepted as it is.
  const { [CONFIG_PATH]: _, ...switches } = context.refusal.controls;
  const isRestored = Object.keys(brokenControls(project.root, switches)).length === 0;
  return executorConfigProblem(project) ?? (isRestored ? undefined : CONTROLS_NOT_RESTORED);
}

export function hasVerdict({ status }: ForgeRun): boolean {
  return status === "COMPLETE" || status === "REFUSED";
}

function givesWork({ planFile, exec }: ForgeOptions): boolean {
  return planFile !== undefined || exec !== undefined;
}

export function noting<Outcome extends TaskOutcome>(outcome: Outcome, more: string | undefined): Outcome {
  return { ...outcome, note: joinLines(outcome.note, more) || undefined };
}
