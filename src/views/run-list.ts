import chalk from "chalk";
import type { Refusal } from "../../machines/forge/records.ts";
import type { Report, Usage } from "../../machines/schemas/report.ts";
import type { RunStatus } from "../../machines/workflow.ts";
import { WORKFLOWS } from "../../machines/workflows.ts";
import type { ForgeState } from "../evidence/current-run.ts";
import { DamagedEvidenceError, unlessDamaged } from "../evidence/journal.ts";
import { redactDeep } from "../evidence/redaction.ts";
import { isAttempt, kindOfRun, listRunIds } from "../evidence/run-ids.ts";
import { Run } from "../evidence/run.ts";
import { usageOf } from "../evidence/usage.ts";
import { runFacts } from "../gate/facts.ts";
import type { Project } from "../project/project.ts";
import { counted, joinLines } from "../text/phrases.ts";
import { dollars, fittedTo, printableLine, spent, statusWord } from "./terminal.ts";

interface ListedRun {
  runId: string;
  kind: string;
  /** As the journal has it. Only `verify` says whether a COMPLETE still stands. */
  status: RunStatus | "DAMAGED" | "UNKNOWN";
  current: boolean;
  costUsd: number;
  task?: string;
  title?: string;
  problem?: string;
}

export interface RunList {
  /** Of every kind, newest first. */
  runs: ListedRun[];
  worth: Worth;
}

/** A run that came as a proof file was made elsewhere, and has neither of these. */
interface Described extends Omit<ListedRun, "current"> {
  usage?: Usage;
  report?: Report;
}

export function listRuns(project: Project): RunList {
  const runs = listRunIds(project).map((runId) => describeRun(project, runId));
  const current = runs.find(({ runId, status }) => isAttempt(runId) && status !== "ABANDONED");
  return {
    runs: runs.map(({ usage: _usage, report: _report, ...run }) => ({ ...run, current: run.runId === current?.runId })),
    worth: worthOf(runs),
  };
}

function describeRun(project: Project, runId: string): Described {
  const kind = kindOfRun(runId);
  const workflow = WORKFLOWS.find((candidate) => candidate.kind === kind);
  if (!workflow) return { runId, kind, status: "UNKNOWN", costUsd: 0, problem: `Cannot read a run of kind ${kind}.` };
  const run = unlessDamaged(() => Run.open(workflow, project, runId));
  if (run instanceof DamagedEvidenceError) return { runId, kind, status: "DAMAGED", costUsd: 0, problem: run.message };
  const report = isAttempt(runId) ? runFacts(run as ForgeState).report : undefined;
  const usage = report?.usage.total ?? usageOf(run.lines);
  // A pattern keeps its task in its request.
  const task = report?.task ?? (run.context as { request?: { task?: string } }).request?.task;
  const words = redactDeep({ task, title: report?.title });
  const listed = { runId, kind, status: run.status, costUsd: usage.costUsd, ...words };
  return run.isProofAlone ? listed : { ...listed, usage, report };
}

export function runListText({ runs, worth }: RunList, width: number): string {
  if (runs.length === 0) return "There are no runs yet.";
  const idWidth = runs.reduce((widest, { runId }) => Math.max(widest, runId.length), 0);
  const statusWidth = runs.reduce((widest, { status }) => Math.max(widest, status.length), 0);
  const rows = runs.map(({ runId, kind, status, current, costUsd, task, title, problem }) => {
    const about = printableLine(`${costUsd > 0 ? dollars(costUsd) : ""} ${title ?? task ?? kind}`);
    const room = Math.max(20, width - idWidth - statusWidth - 6);
    const padding = " ".repeat(statusWidth - status.length);
    return `${current ? "*" : " "} ${runId.padEnd(idWidth)}  ${statusWord(status)}${padding}  ${problem ?? fittedTo(room, about)}`;
  });
  const legend = "* is the current run. `crucible status` says whether its verdict still stands.";
  const { proofs, defectsCaught: caught, defectsMended } = worth;
  const defects = caught > 0 ? `${counted(caught, "defect")} caught and ${defectsMended} mended` : "no defect caught";
  const total = chalk.bold(`In all: ${counted(proofs, "proof")}, ${defects}. Cost: ${spent(worth)}.`);
  return `${joinLines(rows)}\n\n${joinLines(runs.some(({ current }) => current) && legend, total)}`;
}

/** The other refusals find fault with a plan, a setting or the evidence, and not with the work. */
const CAUSES_IN_THE_WORK: Refusal["cause"][] = ["diff", "checks", "criteria", "probe", "panel"];

/** What the runs that are kept in a checkout add up to. */
interface Worth extends Pick<Usage, "calls" | "costUsd"> {
  /** A renewal proves nothing new, and is not counted. */
  proofs: number;
  defectsCaught: number;
  /** Those whose task then completed on other code. */
  defectsMended: number;
}

/** A task's defect counts once, however many attempts it refused. */
function worthOf(runs: Described[]): Worth {
  const reports = runs.flatMap(({ report }) => report ?? []);
  const usages = runs.flatMap(({ usage }) => usage ?? []);
  const [caught, mended] = [new Set<string>(), new Set<string>()];
  for (const report of reports) {
    const attempts = [...report.earlierAttempts, report];
    for (const { refusal, tree } of attempts) {
      const [gap, blocker] = [refusal?.gaps[0], refusal?.blockers[0]];
      if (!refusal || !CAUSES_IN_THE_WORK.includes(refusal.cause) || !(gap ?? blocker)) continue;
      const defect = `${attempts[0]?.runId} ${gap?.id ?? blocker?.summary}`;
      caught.add(defect);
      if (report.overall === "COMPLETE" && report.tree !== tree) mended.add(defect);
    }
  }
  return {
    proofs: reports.filter(({ overall, renews }) => overall === "COMPLETE" && !renews).length,
    defectsCaught: caught.size,
    defectsMended: mended.size,
    calls: usages.reduce((sum, { calls }) => sum + calls, 0),
    costUsd: usages.reduce((sum, { costUsd }) => sum + costUsd, 0),
  };
}
