import type { ProcessResult } from "../process/processes.ts";
import { cleanText, escapeUnreadable, oneLine, UNREADABLE } from "./readable.ts";

/** Text that the engine did not write. `droppedBytes` followed it but were not kept. */
export interface Section {
  title: string;
  text: string;
  droppedBytes?: number;
}

/** What one step saw, and each way in which that fell short. */
export interface Observation {
  facts: [name: string, value: string][];
  sections: Section[];
  faults: string[];
}

const MAX_LINES = 250_000;
const MAX_UNREADABLE = 4096;
/** A secret that a truncation cut in two can no longer be recognised, so the end before the cut goes too. */
const CUT_MARGIN = 4096;

function indexOfMatch(text: string, pattern: RegExp, count: number): number {
  let seen = 0;
  for (const match of text.matchAll(pattern)) if (++seen === count) return match.index;
  return text.length;
}

function renderSection({ title, text, droppedBytes = 0 }: Section, secrets: readonly string[]): string {
  if (text === "") return `${title}: empty`;
  const clean = cleanText(text, secrets).replace(/\n$/, "");
  const end = Math.min(
    droppedBytes > 0 ? clean.length - CUT_MARGIN : clean.length,
    indexOfMatch(clean, /\n/g, MAX_LINES),
    indexOfMatch(clean, UNREADABLE, MAX_UNREADABLE),
  );
  const shown = escapeUnreadable(clean.slice(0, Math.max(0, end)));
  const heading = text.includes("\x1b[") ? `${title} (colour codes removed):` : `${title}:`;
  const omitted = droppedBytes + Buffer.byteLength(clean.slice(Math.max(0, end)));
  const notice = omitted > 0 ? `\n${title} truncated: at least ${omitted} more bytes are not shown` : "";
  return `${heading}\n| ${shown.replaceAll("\n", "\n| ")}${notice}`;
}

/** Every line that the engine did not write starts with `| `, so that no output can pose as a fact. */
export function renderCapture(
  { facts, sections }: Pick<Observation, "facts" | "sections">,
  secrets: readonly string[],
): string {
  const head = facts.map(([name, value]) => `${name}: ${oneLine(value, secrets)}`);
  return `${[...head, ...sections.map((section) => renderSection(section, secrets))].join("\n")}\n`;
}

export function exitStatusOf({ timedOut, exitCode, signal }: ProcessResult): string {
  if (timedOut) return "none (stopped at the deadline)";
  return exitCode === undefined ? `none (ended by ${signal})` : String(exitCode);
}

export function observeProcess(line: string, result: ProcessResult): Pick<Observation, "facts" | "sections"> {
  return {
    facts: [
      ["exit status", exitStatusOf(result)],
      ["duration", `${result.ms} ms`],
    ],
    sections: [
      { title: "command", text: line },
      { title: "stdout", text: result.stdout, droppedBytes: result.droppedBytes.stdout },
      { title: "stderr", text: result.stderr, droppedBytes: result.droppedBytes.stderr },
    ],
  };
}

export function failedBecause(fault: string, sections: Section[] = []): Observation {
  return { facts: [], sections, faults: [fault] };
}
