import { phasesOf } from "../../machines/workflow.ts";
import type { ForgeState } from "../evidence/current-run.ts";
import { few } from "./terminal.ts";

const MOST_LISTED = 12;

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
