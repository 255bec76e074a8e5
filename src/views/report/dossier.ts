import { forge } from "../../../machines/forge/machine.ts";
import type { Report } from "../../../machines/schemas/report.ts";
import type { Assurance } from "../../../machines/schemas/roles.ts";
import { currentRun, type ForgeState } from "../../evidence/current-run.ts";
import { DamagedEvidenceError } from "../../evidence/journal.ts";
import { redact, redactDeep } from "../../evidence/redaction.ts";
import { Run } from "../../evidence/run.ts";
import { buildReport } from "../../gate/report.ts";
import { UserError } from "../../errors.ts";
import type { Project } from "../../project/project.ts";
import { isAssurancePlanned, type PanelResult, panelsOf } from "../panels.ts";
import { type Standing, standingOf, unlessDamaged } from "../standing.ts";
import { clipped, counted, few } from "../terminal.ts";
import { Sources } from "./sources.ts";

const MOST_NAMED = 10;

const ASSURANCE_MEANINGS: Record<Assurance, string> = {
  independent: "Agents fill all six final seats, each in a fresh context.",
  partial: "Agents fill some of the six final seats. The others only make mechanical checks.",
  mechanical: "No agent sits on the final panels. Nobody judges whether the criteria meet the task.",
};

/** All that a report in any format is made from. */
export interface Dossier {
  standing: Standing;
  /** Why the verdict cannot be taken at its word today. Every format puts these first. */
  warnings: string[];
  /** Absent when the journal is damaged: nothing in it is then repeated. */
  record?: RunRecord;
}

export interface RunRecord {
  run: ForgeState;
  /** The earlier attempts whose journals still hold, oldest first. */
  attempts: ForgeState[];
  /** Redacted, as are the panels. */
  report: Report;
  panels: PanelResult[];
  /** The paths of recorded files that are not as they were. */
  altered: Set<string>;
  sources: Sources;
}

export async function gatherDossier(project: Project, runId: string | undefined): Promise<Dossier> {
  const { standing, run } = await standingOf(project, runId);
  if (standing.status === "NO_RUN") throw new UserError(`${standing.summary} Start one with \`${standing.next}\`.`);
  if (!run) return { standing, warnings: ["The journal is damaged, so nothing that it says is shown."] };
  const report = redactDeep(buildReport(run));
  const attempts = report.earlierAttempts
    .map((attempt) => unlessDamaged((): ForgeState => Run.open(forge, project, attempt.runId)))
    .filter((attempt): attempt is ForgeState => !(attempt instanceof DamagedEvidenceError));
  const panels = panelsOf(report, redactDeep(run.context.votes.appeal));
  const altered = new Set(standing.altered.map(({ citation }) => citation));
  const superseded = runId === undefined ? [] : supersession(project, runId);
  const warnings = [...warningsOf(standing, run), ...superseded];
  return {
    // A next command would act on the current run.
    standing: redactDeep(superseded.length > 0 ? { ...standing, next: undefined } : standing),
    warnings: warnings.map((warning) => redact(warning)),
    record: { run, attempts, report, panels, altered, sources: new Sources(run, attempts) },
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

/** The first line of the task. */
export function titleOf({ record }: Dossier): string {
  return clipped(record?.report.task.trim().split(/\r?\n/)[0] ?? "Damaged evidence", 160);
}

export function assuranceMeaning(report: Report): string {
  const meaning = ASSURANCE_MEANINGS[report.assurance];
  return isAssurancePlanned(report) ? `The final panels have not both voted. As planned: ${meaning}` : meaning;
}

/** A `cmd:` backend's line may be a whole script. */
export function backendName(backend: string): string {
  return clipped(backend, 60);
}
