import type { Gap } from "../../../machines/forge/records.ts";
import type { Report } from "../../../machines/schemas/report.ts";
import { hideEnvFiles } from "../../evidence/env-files.ts";
import { openAttempt } from "../../evidence/attempts.ts";
import { currentRun, type ForgeState } from "../../evidence/current-run.ts";
import { DamagedEvidenceError } from "../../evidence/journal.ts";
import { redact, redactDeep } from "../../evidence/redaction.ts";
import { buildReport } from "../../gate/report.ts";
import { UserError } from "../../errors.ts";
import type { Project } from "../../project/project.ts";
import { type PanelResult, panelsOf } from "../panels.ts";
import { type Standing, standingOf, unlessDamaged } from "../standing.ts";
import { clipped, counted, few } from "../terminal.ts";
import type { Caveat } from "../trust.ts";
import { Sources } from "./sources.ts";

const MOST_NAMED = 10;

/** For the words that a report quotes from Crucible's files and from agents. */
export const GLOSSARY =
  "Assurance says how many agents reviewed the work: six (independent), fewer (partial) or none (mechanical). In Crucible's own files an auditor is an “oracle”, a place on a panel is a “seat”, and “builtin” is an automatic check in place of an agent.";

/** All that a report in any format is made from. */
export interface ReportData {
  standing: Standing;
  /** Why the verdict cannot be taken at its word today. Every format puts these first. */
  warnings: string[];
  /** Those of the branch as a whole. Each task has its own. */
  caveats: Caveat[];
  /** Oldest first. There is none when the journal is damaged: nothing in it is then repeated. */
  tasks: TaskReport[];
}

/** A task, by its last attempt. */
export interface TaskReport {
  run: ForgeState;
  /** The earlier attempts whose journals are here and still hold, oldest first. */
  attempts: ForgeState[];
  /** Redacted, as are the panels. */
  report: Report;
  panels: PanelResult[];
  /** The paths of recorded files that are not as they were. */
  altered: Set<string>;
  sources: Sources;
}

export async function gatherReport(project: Project, runId: string | undefined): Promise<ReportData> {
  const [{ standing, run }] = await Promise.all([standingOf(project, runId), hideEnvFiles(project)]);
  if (standing.status === "NO_RUN") throw new UserError(`${standing.summary} Start one with \`${standing.next}\`.`);
  if (!run) {
    return {
      standing,
      warnings: ["The journal is damaged, so nothing that it says is shown."],
      caveats: [],
      tasks: [],
    };
  }
  const superseded = runId === undefined ? [] : supersession(project, runId);
  const warnings = [...warningsOf(standing, run), ...superseded];
  return {
    // A next command would act on the current run.
    standing: redactDeep(superseded.length > 0 ? { ...standing, next: undefined } : standing),
    warnings: warnings.map((warning) => redact(warning)),
    caveats: [],
    tasks: [taskReport(run, standing.altered)],
  };
}

function taskReport(run: ForgeState, altered: Gap[]): TaskReport {
  const report = redactDeep(buildReport(run));
  const attempts = report.earlierAttempts
    .map(({ runId }) => unlessDamaged((): ForgeState => openAttempt(run.project, runId)))
    .filter((attempt): attempt is ForgeState => !(attempt instanceof DamagedEvidenceError));
  return {
    run,
    attempts,
    report,
    panels: panelsOf(report, redactDeep(run.context.votes.appeal)),
    altered: new Set(altered.map(({ citation }) => citation)),
    sources: new Sources(run, attempts),
  };
}

function warningsOf({ altered, fresh, changed = [], gaps }: Standing, run: ForgeState): string[] {
  const named = (paths: string[]): string =>
    few(
      paths.map((path) => clipped(path, 200)),
      MOST_NAMED,
    ).join(", ");
  const unmet = run.status === "COMPLETE" ? gaps.filter(({ id }) => id !== "artifact") : [];
  return [
    altered.length > 0 &&
      `Altered evidence: ${counted(altered.length, "recorded file")} changed or went missing after the run: ${named(altered.map(({ citation }) => citation))}`,
    fresh === false &&
      `Stale: the code has changed since it was judged${changed.length > 0 ? `: ${named(changed)}` : "."}`,
    ...unmet.slice(0, MOST_NAMED).map(({ reason }) => `The verdict does not hold: ${reason}.`),
  ].filter((warning) => warning !== false);
}

function supersession(project: Project, runId: string): string[] {
  const current = unlessDamaged(() => currentRun(project));
  if (current instanceof DamagedEvidenceError) return ["Superseded: a later run exists, and its journal is damaged."];
  return current && current.id > runId ? [`Superseded: the current run is ${current.id} (${current.status}).`] : [];
}

export function titleOf({ tasks }: ReportData): string {
  const last = tasks.at(-1)?.report;
  if (!last) return "Damaged evidence";
  return tasks.length === 1 ? taskTitle(last) : `${tasks.length} tasks on ${last.branch ?? "this branch"}`;
}

/** The first line of the task. */
export function taskTitle({ task }: Report): string {
  return clipped(task.trim().split(/\r?\n/)[0] ?? "", 160);
}
