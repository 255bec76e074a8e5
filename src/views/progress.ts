import chalk from "chalk";
import { roleName } from "../../machines/schemas/roles.ts";
import { phasesOf, type WorkOrder } from "../../machines/workflow.ts";
import type { RunState } from "../evidence/run.ts";
import { usageOf } from "../evidence/usage.ts";
import { clipped, present } from "../text/phrases.ts";
import { phaseMark, type PhaseState, phaseStates } from "./phase-states.ts";
import { duration, spending } from "./terminal.ts";

export interface Progress {
  show: (run: RunState, running: readonly WorkOrder[]) => void;
  /** Leaves what is drawn in place, and draws no more until the run moves on, so that other output can follow. */
  settle: () => void;
}

const FRAME_MS = 200;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
/** A live row up to the end of its time, and the least room worth filling after that. */
const ROW_WIDTH = 38;
const LEAST_DETAIL = 12;

export function progressOn(stream: NodeJS.WriteStream): Progress {
  return stream.isTTY && process.env.TERM !== "dumb" ? liveProgress(stream) : plainProgress(stream);
}

function label({ number, title }: PhaseState): string {
  return `${number.padStart(3)}  ${title.padEnd(24)}`;
}

/** A line for each phase once it and those before it have ended, and one for each agent that keeps it waiting. */
function plainProgress(stream: NodeJS.WriteStream): Progress {
  const printed = new Map<string, string>();
  const printOnce = (key: string, value: string, line: string): void => {
    if (printed.get(key) !== value) stream.write(`${line.trimEnd()}\n`);
    printed.set(key, value);
  };
  let waiting: NodeJS.Timeout | undefined;
  return {
    show(run, running) {
      printOnce("run", run.id, `Run ${run.id}`);
      const phases = phaseStates(run);
      for (const phase of phases) {
        const { key, state, usage } = phase;
        if (activity(phase, running)) break;
        if (state === "pending" || state === "skipped" || state === "open") continue;
        const line = `${label(phase)}${state.padEnd(8)}${duration(usage.ms).padStart(7)}  ${spending(usage)}`;
        printOnce(run.id + key, state, line);
      }
      clearTimeout(waiting);
      waiting = setTimeout(() => {
        for (const phase of phases) {
          const doing = activity(phase, running);
          if (doing) printOnce(run.id + phase.key, doing, `${label(phase)}${doing} ...`);
        }
      }, 10 * FRAME_MS).unref();
    },
    settle: () => clearTimeout(waiting),
  };
}

/** Every phase at once, redrawn in place. */
function liveProgress(stream: NodeJS.WriteStream): Progress {
  let shown: { run: RunState; phases: PhaseState[]; running: readonly WorkOrder[]; at: number } | undefined;
  let drawnRows = 0;
  let timer: NodeJS.Timeout | undefined;
  const draw = (): void => {
    if (!shown) return;
    const { run, phases, running, at } = shown;
    const sinceEvent = running.length > 0 ? performance.now() - at : 0;
    const total = usageOf(run.lines);
    const heading = `${chalk.bold(`Run ${run.id}`)}  ${duration(total.ms + sinceEvent)}`;
    const width = stream.columns || 80;
    const rows = phases.map((phase) => liveRow(phase, activity(phase, running), sinceEvent, width));
    // The cursor cannot move back above the screen, so a short one shows the rows up to the present phase.
    const height = Math.max(1, (stream.rows || 24) - 2);
    const first = Math.max(0, phases.findLastIndex(({ state }) => state !== "pending") + 1 - height);
    const frame = [heading + detail(spending(total), width), ...rows.slice(first, first + height)];
    // With wrapping off, a row is one line however narrow the terminal, so the count to move up by stays right.
    const body = frame.map((row) => `\x1b[2K${row}\n`).join("");
    stream.write(`${drawnRows > 0 ? `\x1b[${drawnRows}F` : ""}\x1b[?7l${body}\x1b[J\x1b[?7h`);
    drawnRows = frame.length;
  };
  const settle = (): void => {
    clearInterval(timer);
    if (shown) {
      const phases = phaseStates(shown.run).filter(({ state }) => state !== "pending" && state !== "skipped");
      shown = { ...shown, phases, running: [] };
      draw();
    }
    [timer, shown, drawnRows] = [undefined, undefined, 0];
  };
  return {
    show(run, running) {
      if (shown && shown.run.id !== run.id) settle();
      shown = { run, running, phases: phaseStates(run), at: performance.now() };
      timer ??= setInterval(draw, FRAME_MS).unref();
      draw();
    },
    settle,
  };
}

function liveRow(phase: PhaseState, doing: string, sinceEvent: number, width: number): string {
  const { state, usage } = phase;
  if (!doing && (state === "pending" || state === "skipped")) return `${phaseMark(state)} ${chalk.dim(label(phase))}`;
  const spinner = SPINNER.charAt(Math.floor(performance.now() / FRAME_MS) % SPINNER.length);
  const time = duration(usage.ms + (doing ? sinceEvent : 0)).padStart(7);
  return `${doing ? chalk.cyan(spinner) : phaseMark(state)} ${label(phase)}${time}${detail(doing || spending(usage), width)}`;
}

function detail(text: string, width: number): string {
  const room = width - ROW_WIDTH - 2;
  return text && room >= LEAST_DETAIL ? `  ${chalk.dim(clipped(text, room))}` : "";
}

function activity({ key }: PhaseState, running: readonly WorkOrder[]): string {
  return waitingFor(running.filter(({ phase }) => phase === key));
}

/** The phase, who or what it waits for, and the time and cost so far. */
export function progressLine(run: RunState, running: readonly WorkOrder[], elapsedMs: number): string {
  const phases = phasesOf(run.snapshot.machine).filter(({ key }) => running.some(({ phase }) => phase === key));
  const time = duration(Math.floor(elapsedMs / 1000) * 1000).replace(".0s", "s");
  const doing = present(phases.map(({ title }) => title).join(", "), waitingFor(running)).join(": ");
  return present(doing, time, spending(usageOf(run.lines))).join(" · ");
}

/** Who or what these orders are waiting for. */
function waitingFor(orders: readonly WorkOrder[]): string {
  const names = orders.map(({ role, item, title, activity }) => {
    if (!activity) return role ? roleName(role, item === "judge") : title.toLowerCase();
    return activity.lastMs === undefined ? activity.name : `${activity.name} (${duration(activity.lastMs)} last time)`;
  });
  return [...new Set(names)].join(", ");
}
