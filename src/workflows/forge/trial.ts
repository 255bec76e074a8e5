import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { readPlace } from "../../evidence/artifacts.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { prepareEvidenceRoot } from "../../evidence/folders.ts";
import { indexRun } from "../../evidence/indexes.ts";
import { type Place, PLACES } from "../../evidence/layout.ts";
import { redact } from "../../evidence/redaction.ts";
import { UserError } from "../../errors.ts";
import type { Project } from "../../project/project.ts";
import { unlessDamaged } from "../../evidence/journal.ts";
import { replaceFile } from "../../process/writing.ts";

const TRIAL_FOLDER = /^trial-(\d{1,9})$/;
const TRIAL_NAME = /^[^\p{Cc}]{1,100}$/u;
const INVOCATION = "INVOCATION.txt";

/** Takes the next numbered folder, and returns it for `options.trial`. */
export function prepareTrial(project: Project, name: string): string {
  if (!TRIAL_NAME.test(name.trim())) {
    throw new UserError('A trial needs a name of one line and at most 100 characters: crucible trial <name> "<task>"');
  }
  prepareEvidenceRoot(project.evidenceRoot);
  mkdirSync(trialPath(project), { recursive: true });
  const numbers = readdirSync(trialPath(project)).map((entry) => Number(TRIAL_FOLDER.exec(entry)?.[1] ?? 0));
  const trial = `trial-${String(Math.max(0, ...numbers) + 1).padStart(2, "0")}`;
  mkdirSync(trialPath(project, trial));
  replaceFile(trialPath(project, trial, INVOCATION), redact(`Name: ${name.trim()}\n`));
  return trial;
}

/** Gives the number back when the trial's run could not be started. */
export function discardTrial(project: Project, trial: string): void {
  rmSync(trialPath(project, trial), { recursive: true, force: true });
}

/** Brings a trial's folder up to date with its latest attempt. Safe to repeat, and does nothing for any other run. */
export async function recordTrial(run: ForgeState): Promise<void> {
  const { project, context } = run;
  const { trial } = context.settings.options;
  if (trial === undefined || !TRIAL_FOLDER.test(trial)) return;
  const invocation = trialPath(project, trial, INVOCATION);
  const nameLine = existsSync(invocation) ? readFileSync(invocation, "utf8").split("\n")[0] : `Name: ${trial}`;
  mkdirSync(trialPath(project, trial), { recursive: true });
  replaceFile(invocation, `${nameLine}\n${invocationText(run)}`);
  replaceFile(trialPath(project, trial, "plan.md"), copyOf(run, PLACES.plan) ?? `Run ${run.id} has no plan.\n`);
  replaceFile(trialPath(project, trial, "execution-log.txt"), logText(run));
  await indexRun(project.evidenceRoot, trial);
}

function trialPath(project: Project, ...names: string[]): string {
  return join(project.evidenceRoot, "robust-trials", ...names);
}

/** All of it comes from the journal, where secrets are already masked. */
function invocationText({ id, status, context, lines }: ForgeState): string {
  const { task, base, settings, inherited } = context;
  return [
    ...inherited.history.map((attempt) => `Earlier attempt: ${attempt.runId} ${attempt.status}`),
    `Run: ${id} ${status}`,
    `Started: ${lines[0]?.at}`,
    `Base: tree ${base.tree}, commit ${base.commit ?? "none"}`,
    `Options: ${JSON.stringify(settings.options)}`,
    "Roles:",
    ...Object.entries(settings.cast).map(([role, backend]) => `  ${role}: ${backend}`),
    "Task:",
    `${task}\n`,
  ].join("\n");
}

function logText(run: ForgeState): string {
  const steps = run.lines.map(({ at, phase, event, call }) =>
    [at, phase, event.type, call?.role].filter(Boolean).join("  "),
  );
  const output = copyOf(run, PLACES.executionLog) ?? "Nothing was executed in this attempt.\n";
  return [`--- steps of run ${run.id}`, ...steps, "--- executor", output].join("\n");
}

function copyOf(run: ForgeState, place: Place): string | undefined {
  const text = unlessDamaged(() => readPlace(run, place));
  return text instanceof Error ? `${text.message}\n` : text;
}
