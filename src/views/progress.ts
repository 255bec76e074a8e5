import chalk from "chalk";
import type { WorkOrder } from "../../machines/workflow.ts";
import type { RunState } from "../evidence/run.ts";
import { usageOf } from "../evidence/usage.ts";
import { type PhaseState, phaseMark, phaseStates } from "./phase-states.ts";
import { duration, spending } from "./terminal.ts";

export interface Progress {
  show(run: RunState, running: readonly WorkOrder[]): void;
  /** Leaves what is drawn in place, so that other output can follow it. */
  settle(): void;
}

const FRAME_MS = 200;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";

export function progressOn(stream: NodeJS.WriteStream): Progress {
  return stream.isTTY && process.env.TERM !== "dumb" ? liveProgress(stream) : plainProgress(stream);
}

function label({ number, title }: PhaseState): string {
  return `${number.padStart(3)}  ${title.padEnd(24)}`;
}

/** A line for each phase as it ends, and one for each agent that keeps it waiting. */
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
        if (state === "pending" || state === "skipped" || state === "open") continue;
        printOnce(
          run.id + key,
          state,
          `${label(phase)}${state.padEnd(8)}${duration(usage.ms).padStart(7)}  ${spending(usage)}`,
        );
      }
      clearTimeout(waiting);
      waiting = setTimeout(() => {
        for (const phase of phases) {
          const doing = activity(running.filter((order) => order.phase === phase.key));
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
    const spinner = chalk.cyan(SPINNER.charAt(Math.floor(performance.now() / FRAME_MS) % SPINNER.length));
    const total = usageOf(run.lines);
    const rows = phases.map((phase) => {
      const doing = activity(running.filter((order) => order.phase === phase.key));
      if (doing)
        return `${spinner}${label(phase)}${duration(phase.usage.ms + sinceEvent).padStart(7)}  ${chalk.dim(doing)}`;
      if (phase.state === "pending" || phase.state === "skipped")
        return `${phaseMark(phase.state)}${chalk.dim(label(phase))}`;
      return `${phaseMark(phase.state)}${label(phase)}${duration(phase.usage.ms).padStart(7)}  ${chalk.dim(spending(phase.usage))}`;
    });
    const frame = [`${chalk.bold(`Run ${run.id}`)}  ${duration(total.ms + sinceEvent)}  ${spending(total)}`, ...rows];
    // With wrapping off, a row is one line however narrow the terminal, so the count to move up by stays right.
    stream.write(
      `${drawnRows > 0 ? `\x1b[${drawnRows}F` : ""}\x1b[?7l${frame.map((row) => `\x1b[2K${row}\n`).join("")}\x1b[?7h`,
    );
    drawnRows = frame.length;
  };
  const settle = (): void => {
    clearInterval(timer);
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

function activity(orders: readonly WorkOrder[]): string {
  return [...new Set(orders.map(({ role, title }) => role ?? title.toLowerCase()))].join(", ");
}
