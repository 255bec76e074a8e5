import chalk from "chalk";
import type { Report } from "../../machines/schemas/report.ts";
import { redactDeep } from "../evidence/redaction.ts";
import { runFacts } from "../gate/facts.ts";
import { type Holder, liveHolder } from "../project/holder.ts";
import type { Project } from "../project/project.ts";
import { readCheckout } from "../session/checkout.ts";
import { isLive } from "../session/sessions.ts";
import { counted, listed, present } from "../text/phrases.ts";
import { costOf, whereAndWhen } from "./caveats.ts";
import { passedOf } from "./panels.ts";
import { type PhaseState, phaseStates } from "./phase-states.ts";
import { type Standing, standingOf } from "./standing.ts";
import { fittedTo, hanging, printableLine, statusWord } from "./terminal.ts";
import { changedLines, gapLines, outcomeLines } from "./verdict.ts";

const SESSION_PROOFS = {
  waiting: "A session's latest work is waiting for its proof, which starts once that session is quiet.",
  running: "A session's work is being proved now.",
};

export interface ProjectStatus extends Standing {
  /** The process that is driving a run here right now. */
  holder?: Holder;
  /** The proof of a session's work, if one is due. */
  sessionProof?: keyof typeof SESSION_PROOFS;
  phases: Pick<PhaseState, "key" | "number" | "title" | "state">[];
  /** As the journal has it, whatever has happened since. */
  report?: Report;
}

export async function readStatus(project: Project): Promise<ProjectStatus> {
  const { standing, run } = await standingOf(project);
  const holder = liveHolder(project);
  const { state, works, sessions } = readCheckout(project.root);
  const isWaiting = state === "waiting" && isLive(sessions.find(({ id }) => id === works[0]?.session));
  const sessionProof = isWaiting ? "waiting" : state === "proving" && holder ? "running" : undefined;
  if (!run) return { ...standing, holder, sessionProof, phases: [] };
  const phases = phaseStates(run).map(({ key, number, title, state }) => ({ key, number, title, state }));
  const report = redactDeep(runFacts(run).report);
  const status: ProjectStatus = { ...standing, holder, sessionProof, phases, report };
  if (run.status !== "IN_PROGRESS") return status;
  const running = holder && `\`crucible ${holder.command}\` is running as process ${holder.pid}.`;
  if (running) return { ...status, summary: running, next: "crucible status" };
  const isOwned = run.context.settings.options.session;
  const summary = isOwned ? "An agent's session owns this run." : "It has no verdict, and nothing is driving it.";
  return { ...status, summary };
}

/** One line, for a status bar. */
export function shortStatus(status: ProjectStatus): string {
  const { report, changed = [] } = status;
  const detail = listed(
    report && status.ok && `${passedOf(report.msc)} criteria`,
    position(status) && `at ${position(status)}`,
    changed.length > 0 && `${counted(changed.length, "file")} changed`,
    status.sessionProof && `proof ${status.sessionProof}`,
  );
  return `${statusWord(status.status)} ${detail}`.trimEnd();
}

export function statusText(status: ProjectStatus, width: number): string {
  const { summary, report, gaps, altered, sessionProof, changed = [], next = report?.next } = status;
  const word = statusWord(status.status);
  const wayOn = sessionProof ? hanging(SESSION_PROOFS[sessionProof], width) : `Next: ${chalk.bold(next)}`;
  if (!report) return `${hanging(`${word}  ${printableLine(summary)}`, width)}\n${wayOn}`;
  const { title, runId, attempt, refusal, halt } = report;
  const run = listed(`Run ${runId}`, attempt > 1 && `attempt ${attempt}`, position(status) && `at ${position(status)}`);
  // What refused or halted the run is in its outcome.
  const news = summary !== (refusal?.summary ?? halt?.join(" ")) && printableLine(summary);
  const heading = `${word}  ${chalk.bold(fittedTo(width - status.status.length - 2, printableLine(title)))}`;
  const blocks = [
    present(heading, news, gapLines(refusal || halt ? altered : gaps), changedLines(changed)),
    outcomeLines(report),
    [`${run}, ${printableLine(whereAndWhen(report))}`, `Cost: ${costOf(report)}`].map((text) => chalk.dim(text)),
  ];
  const text = blocks.flatMap((lines) => lines.map((line) => hanging(line, width)).join("\n") || []).join("\n\n");
  return `${text}\n${wayOn}`;
}

function position({ phases }: ProjectStatus): string {
  const here = phases.filter(({ state }) => ["open", "halted", "refused"].includes(state));
  return here.map(({ title }) => title.toLowerCase()).join(", ");
}
