import type { Trouble } from "../../../machines/schemas/results.ts";
import { sha256 } from "../../hash.ts";
import type { ProcessResult } from "../../process/processes.ts";
import { partsToKeep } from "./cut.ts";
import type { PassContext } from "../pass-context.ts";
import { cleanText, escapeUnreadable, oneLine } from "./readable.ts";
import type { SuiteReport } from "../suites/test-result.ts";

/** Text that the engine did not write. `droppedBytes` followed it, of which only the `tail` was kept. */
export interface CaptureSection {
  title: string;
  text: string;
  droppedBytes?: number;
  tail?: string | undefined;
  /** What the check looked for, which a cut must not hide. */
  sought?: RegExp[];
  /** The plan wrote it, and a reader needs all of it. */
  isWhole?: boolean;
}

/** What one step saw, and each way in which that fell short. */
export interface Observation {
  facts: [name: string, value: string][];
  sections: CaptureSection[];
  faults: string[];
  trouble?: Trouble["code"] | undefined;
  report?: SuiteReport | undefined;
}

type Shown = Pick<Observation, "facts" | "sections">;

/** Bytes of each section. Captures go into briefs and into the proof, and a failure needs more said of it. */
export const ROOM = { failure: 6000, pass: 2500, summary: 600 };

/** A secret that a truncation cut in two can no longer be recognised, so what lies next to the cut goes too. */
const CUT_MARGIN = 4096;
const NOT_READ = "[what came between was not read]";

function cleanSection({ text, droppedBytes = 0, tail = "" }: CaptureSection): string {
  if (droppedBytes === 0) return cleanText(text);
  if (tail !== "" && Buffer.byteLength(tail) >= droppedBytes) return cleanText(text + tail);
  return `${cleanText(text).slice(0, -CUT_MARGIN)}\n${NOT_READ}\n${cleanText(tail).slice(CUT_MARGIN)}`;
}

/** About how many characters like those of `text` fit in `bytes` of a capture. */
function charactersIn(bytes: number, text: string): number {
  const sample = text.slice(0, bytes);
  return (bytes * sample.length) / Math.max(1, Buffer.byteLength(escapeUnreadable(sample)));
}

function renderSection(section: CaptureSection, room: number, { keepOutput }: PassContext): string {
  const { title, text, droppedBytes = 0, sought, isWhole } = section;
  if (text === "") return `${title}: empty`;
  const clean = cleanSection(section);
  const parts = partsToKeep(clean, isWhole ? Infinity : charactersIn(room, clean), sought);
  const body: string[] = [];
  for (const [index, { start, end }] of parts.entries()) {
    const gap = start - (parts[index - 1]?.end ?? 0);
    if (gap > 0) body.push(`... ${gap} characters cut`);
    const part = escapeUnreadable(clean.slice(start, end).replace(/\n$/, ""));
    if (end > start) body.push(`| ${part.replaceAll("\n", "\n| ")}`);
  }
  const notes = text.includes("\x1b[") ? ["colour codes removed"] : [];
  if (droppedBytes > 0) notes.push("over 10 MB, of which the start was judged");
  if (parts.length > 1 && keepOutput) {
    const name = `${sha256(clean).slice(0, 12)}.txt`;
    keepOutput(name, clean);
    notes.push(`all of it: .crucible/state/output/${name}`);
  }
  const capture = [`${title}${notes.length > 0 ? ` (${notes.join("; ")})` : ""}:`, ...body].join("\n");
  // A slice would keep all of the output alive for as long as the capture.
  return Buffer.from(capture).toString();
}

/** Every line that the engine did not write starts with `| `, so that no output can pose as a fact. */
export function renderCapture({ facts, sections }: Shown, room: number, context: PassContext): string {
  const lines = facts.map(([name, value]) => `${name}: ${oneLine(value)}`);
  return `${[...lines, ...sections.map((section) => renderSection(section, room, context))].join("\n")}\n`;
}

export function exitStatusOf({ timedOut, exitCode, signal }: ProcessResult): string {
  if (timedOut) return "none (stopped at the deadline)";
  return exitCode === undefined ? `none (ended by ${signal})` : String(exitCode);
}

export function observeProcess(line: string, result: ProcessResult, sought: Record<string, RegExp[]> = {}): Shown {
  const streams = (["stdout", "stderr"] as const).map((title) => ({
    title,
    text: result[title],
    droppedBytes: result.droppedBytes[title],
    tail: result.tails?.[title],
    sought: sought[title],
  }));
  const facts = Object.entries({ "exit status": exitStatusOf(result), duration: `${result.ms} ms` });
  return { facts, sections: [{ title: "command", text: line, isWhole: true }, ...streams] };
}

export function failedBecause(fault: string, sections: CaptureSection[] = []): Observation {
  return { facts: [], sections, faults: [fault] };
}
