import chalk from "chalk";
import type { StateNode } from "xstate";
import type { Refusal } from "../../machines/forge/records.ts";
import type { Usage } from "../../machines/schemas/report.ts";
import { openOrders, type Phase, phasesOf, type WorkOrder } from "../../machines/workflow.ts";
import type { ForgeState } from "../evidence/current-run.ts";
import type { RunState } from "../evidence/run.ts";
import { usageOf } from "../evidence/usage.ts";
import { few } from "../text/phrases.ts";

export interface PhaseState extends Phase {
  /** `skipped` is a phase that the run went past with nothing to do, as a retry does discovery. */
  state: "pending" | "open" | "halted" | "done" | "skipped" | "refused";
  usage: Usage;
  orders: WorkOrder[];
}

const MOST_LISTED = 12;
const MARKS = {
  pending: ["dim", "·"],
  skipped: ["dim", "-"],
  open: ["cyan", "›"],
  halted: ["yellow", "!"],
  done: ["green", "✓"],
  refused: ["red", "✗"],
} as const;

export function phaseMark(state: PhaseState["state"]): string {
  const [style, mark] = MARKS[state];
  return chalk[style](mark);
}

/** Where a run of any workflow stands in each of its machine's phases. */
export function phaseStates(run: RunState): PhaseState[] {
  const open = openOrders(run.snapshot);
  const interrupted = run.status === "HALTED" ? (Object.values(run.snapshot.historyValue).flat() as StateNode[]) : [];
  const haltedIn = interrupted.filter(({ type }) => type !== "final").flatMap(({ path }) => path);
  const refusedIn = (run.context as { refusal?: Refusal }).refusal?.phase;
  const phases = phasesOf(run.snapshot.machine).map((phase): PhaseState => {
    const lines = run.lines.filter((line) => line.phase === phase.key);
    const orders = open.filter((order) => order.phase === phase.key);
    const about = { ...phase, usage: usageOf(lines), orders };
    if (phase.key === refusedIn) return { ...about, state: "refused" };
    if (haltedIn.includes(phase.key)) return { ...about, state: "halted" };
    if (orders.length > 0) return { ...about, state: "open" };
    return { ...about, state: lines.length > 0 ? "done" : "pending" };
  });
  const furthest = phases.findLastIndex(({ state }) => state !== "pending");
  return phases.map((phase, index) =>
    phase.state === "pending" && index < furthest ? { ...phase, state: "skipped" } : phase,
  );
}

/** For a run that stopped after the phase that was asked for. */
export function stopNote({ snapshot, lines, artifacts }: ForgeState, phaseKey: string): string {
  const phase = phasesOf(snapshot.machine).find(({ key }) => key === phaseKey);
  const written = lines.flatMap((line) => (line.phase === phaseKey ? Object.keys(line.artifacts ?? {}) : []));
  const produced = [...new Set(written)].filter((path) => artifacts.has(path));
  return [
    `The run is through phase ${phase?.number}, ${phase?.title}${produced.length > 0 ? ", which produced:" : "."}`,
    ...few(produced, MOST_LISTED).map((path) => `  ${path}`),
    "It has no verdict yet.",
  ].join("\n");
}
