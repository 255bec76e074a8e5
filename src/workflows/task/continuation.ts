import { reasonToStop } from "../../../machines/autopilot.ts";
import type { ForgeOptions } from "../../../machines/forge/records.ts";
import { staleRefusal } from "../../../machines/forge/refusals.ts";
import { openOrders } from "../../../machines/workflow.ts";
import { readControls } from "../../project/controls.ts";
import { CONFIG_PATH } from "../../project/config.ts";
import { executorConfigProblem } from "../../project/executor-config.ts";
import { currentRun, type ForgeRun } from "../../evidence/current-run.ts";
import { needsRemediation, START_COMMAND } from "../../gate/next-command.ts";
import { publishViews } from "../../gate/shared-views.ts";
import { verifyRun } from "../../gate/verify.ts";
import { UserError } from "../../errors.ts";
import { fingerprint } from "../../git/fingerprint.ts";
import { awaitsConsent, giveConsent } from "../forge/consent.ts";
import type { Project } from "../../project/project.ts";
import type { Host } from "../host.ts";
import { autopilotOf, driveAutopilot } from "./autopilot.ts";
import { optionsOf, settingsFor } from "../forge/cast.ts";
import { controlsRefusal } from "./controls.ts";
import { driveForge } from "../forge/drive.ts";
import { presentTree } from "../forge/freshness.ts";
import { refuse } from "../forge/job.ts";
import { startAttempt } from "./start.ts";

const RESUME_CHANGES_NOTHING =
  "`resume` judges the code as it is by the frozen criteria. --plan and --exec take effect with `crucible remediate`.";
const CONTROLS_NOT_RESTORED =
  "No attempt was made, because that change has not been undone. If you made it yourself and want to keep it, " +
  `start a new task: ${START_COMMAND} --base <ref before the work>`;

/** Where a command left the task: its latest attempt, and what else the user should know. */
export interface Outcome {
  run: ForgeRun;
  note?: string;
}

/** Takes a run, and the autopilot that it belongs to, as far as they can go. `changes` are for that autopilot's next attempts. */
export async function carryOn(run: ForgeRun, host: Host, changes: ForgeOptions = {}): Promise<Outcome> {
  const pilot = autopilotOf(run);
  if (!pilot || pilot.finished) {
    await driveForge(run, host);
    return noting({ run }, unpricedCalls(run));
  }
  const last = await driveAutopilot(pilot, run, host, changes);
  const halt = last.finished ? pilot.context.halt?.reasons.join(" ") : undefined;
  const note = pilot.status === "REFUSED" ? `Autopilot stopped: ${reasonToStop(pilot.context)}.` : halt;
  return noting({ run: last, note }, unpricedCalls(last));
}

/** Continues what is unfinished. After a refusal or a later edit, proves the tree as it is in a new attempt. */
export async function resume(project: Project, changes: ForgeOptions, host: Host): Promise<Outcome> {
  const run = requireCurrentRun(project);
  const { autopilot } = run.context.settings.options;
  const isPiloted = autopilotOf(run)?.finished === false;
  if (!run.finished) {
    await reopen(run, changes);
    if (run.context.refusal?.cause !== "stale") return carryOn(run, host);
    await driveForge(run, { signal: host.signal });
    // The user's own edit cut this attempt short, so the next takes its place in an autopilot's count.
    if (run.finished) return nextAttempt(run, "recheck", { ...changes, autopilot }, host);
    return { run };
  }
  if (isPiloted) {
    const outcome = await carryOn(run, host, changes);
    // A COMPLETE that the autopilot had yet to hear of may have gone stale meanwhile.
    if (run.status !== "COMPLETE") return outcome;
  }
  const outcome = await nextAttempt(run, "recheck", changes, host);
  const unused = givesWork(changes) && outcome.run.context.inherited.frozen !== undefined;
  return noting(outcome, unused ? RESUME_CHANGES_NOTHING : undefined);
}

/** Plans and executes a delta for what the current run was refused over. */
export async function remediate(project: Project, changes: ForgeOptions, host: Host): Promise<Outcome> {
  const run = requireCurrentRun(project);
  if (!run.finished)
    throw new UserError(
      `Run ${run.id} has no verdict yet, so there is nothing to remediate. Continue it with: crucible resume`,
    );
  const { refusal } = run.context;
  await autopilotOf(run)?.append({ event: { type: "run.abandoned", reason: "The user went on by hand." } });
  const executes = givesWork(changes) || (refusal !== undefined && needsRemediation(refusal));
  return nextAttempt(run, executes ? "remediate" : "recheck", changes, host);
}

export async function approve(project: Project, host: Host): Promise<Outcome> {
  const run = requireCurrentRun(project);
  if (!awaitsConsent(run)) {
    throw new UserError(`Run ${run.id} is not waiting for consent. See where it stands with: crucible status`);
  }
  return resume(project, { ...giveConsent(run), session: undefined }, host);
}

export async function abandon(project: Project, reason: string): Promise<ForgeRun> {
  const run = requireCurrentRun(project);
  if (run.finished)
    throw new UserError(
      `Run ${run.id} is ${run.status}, and a verdict cannot be abandoned. Start the next task with: ${START_COMMAND}`,
    );
  const event = { type: "run.abandoned", reason } as const;
  await autopilotOf(run)?.append({ event });
  await run.append({ event });
  await publishViews(project, currentRun(project));
  return run;
}

export function requireCurrentRun(project: Project): ForgeRun {
  const run = currentRun(project);
  if (!run) throw new UserError(`There is no run in this project. Start one with: ${START_COMMAND}`);
  return run;
}

/** Brings an unfinished run up to date with the user's settings, or refuses it if the code it was judging has changed. */
async function reopen(run: ForgeRun, changes: ForgeOptions): Promise<void> {
  const { project, context } = run;
  // Giving a plan is consent, which must not pass to the commands of another.
  if (context.plan && changes.planFile !== undefined && changes.planFile !== context.settings.options.planFile) {
    throw new UserError(
      `Run ${run.id} already has a plan, ${context.plan.path}. To use ${changes.planFile}, run \`crucible abandon\` ` +
        "and give --plan to `crucible forge`, or after a refusal to `crucible remediate`.",
    );
  }
  const settings = settingsFor(project, { ...optionsOf(run), ...changes });
  const tree = await fingerprint(project, { keep: true });
  await run.append({ event: { type: "run.resumed", settings, controls: readControls(project.root), tree } });
  if (!context.scan || context.refusal || tree === context.tree) return;
  await run.append({
    event: refuse(staleRefusal(openOrders(run.snapshot)[0]?.phase ?? "", (await presentTree(run)).changed)),
  });
}

async function nextAttempt(
  run: ForgeRun,
  mode: "remediate" | "recheck",
  changes: ForgeOptions,
  host: Host,
): Promise<Outcome> {
  const { project, context } = run;
  if ((await verifyRun(run)).ok) {
    await publishViews(project, run);
    return { run, note: "Nothing has changed since this run completed." };
  }
  const problem = executorConfigProblem(project);
  if (problem && context.refusal) return { run, note: problem };
  const { [CONFIG_PATH]: _, ...switches } = context.refusal?.controls ?? {};
  if (controlsRefusal(project.root, switches, "")) return { run, note: CONTROLS_NOT_RESTORED };
  return carryOn(await startAttempt(run, mode, changes, host), host);
}

function givesWork({ planFile, exec }: ForgeOptions): boolean {
  return planFile !== undefined || exec !== undefined;
}

/** A budget that cannot see what is spent must not pass for one that holds. */
function unpricedCalls({ context, lines }: ForgeRun): string | undefined {
  const unpriced = lines.filter(
    ({ call, event }) => call && call.costUsd === undefined && event.type !== "agent.noData",
  );
  if (context.settings.options.budgetUsd === undefined || unpriced.length === 0) return undefined;
  return `The budget does not count calls whose backend reports no cost: ${unpriced.length} in this attempt.`;
}

function noting({ run, note }: Outcome, more: string | undefined): Outcome {
  return { run, note: [note, more].filter(Boolean).join("\n") || undefined };
}
