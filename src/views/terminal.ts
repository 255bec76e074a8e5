import chalk from "chalk";
import stringWidth from "string-width";
import type { Usage } from "../../machines/schemas/report.ts";
import { escapeUnreadable } from "../checks/output/readable.ts";
import { clipped, counted, listed } from "../text/phrases.ts";

/** Text from a user, an agent or a program, unable to move the cursor or change the colours. Line breaks stay. */
export function printable(text: string): string {
  return escapeUnreadable(text.replaceAll("\r\n", "\n"));
}

export function printableLine(text: string): string {
  return printable(text)
    .trim()
    .replace(/\s*\n\s*/g, " ");
}

export function duration(ms: number): string {
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)}m${String(seconds % 60).padStart(2, "0")}s`;
}

export function dollars(amount: number): string {
  return `$${amount.toFixed(amount > 0 && amount < 0.01 ? 4 : 2)}`;
}

/** Puts `part-2` before `part-10`. */
export function naturally(a: string, b: string): number {
  return a.localeCompare(b, "en", { numeric: true });
}

/** As `clipped`, in a terminal's columns, of which a Japanese character or an emoji takes two. */
export function fittedTo(columns: number, text: string): string {
  let kept = clipped(text, columns);
  for (let most = columns; stringWidth(kept) > columns && most > 1; ) kept = clipped(text, --most);
  return kept;
}

/** Plain text as lines of at most `width` columns. A longer word, such as a path, stays whole on its own line. */
export function wrapped(text: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(" ")) {
    const last = lines.at(-1);
    if (last !== undefined && stringWidth(`${last} ${word}`) <= width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines;
}

/** Wraps the first line, under its first word if it is an item of a list. What follows may be code, and stays. */
export function hanging(text: string, width: number): string {
  const indent = text.startsWith("  ") ? "  " : "";
  const wrap = (line: string): string =>
    wrapped(line.trimStart(), width - 2 * indent.length).join(`\n${indent}${indent}`);
  return indent + text.replace(/.*/, wrap);
}

/** The terminal's width, within what reads well, or 80 for a pipe. */
export function screenWidth(): number {
  return Math.max(40, Math.min(process.stdout.columns || 80, 100));
}

export function spending({ calls, costUsd }: Pick<Usage, "calls" | "costUsd">): string {
  return listed(calls > 0 && counted(calls, "call"), costUsd > 0 && dollars(costUsd));
}

/** As `spending`, for a total, which is given even where it is none. */
export function spent({ calls, costUsd }: Pick<Usage, "calls" | "costUsd">): string {
  return listed(counted(calls, "agent call"), costUsd > 0 && dollars(costUsd));
}

/** A recorded file's citation less the folders that every one has, such as `prd/…/task.txt:1`. */
export function shortCitation(citation: string): string {
  return citation.replace(/^(?:[^/]+\/)*?([^/]+)\/\d{8}T[\d.]+Z(?:-[a-z]+)?\//, "$1/…/");
}

/** A backend less its shell line, if it has one. */
export function shortBackend(backend: string): string {
  return backend.startsWith("cmd:") ? "cmd" : backend;
}

export type Tone = "good" | "bad" | "warn" | "plain";

export function toneOf(status: string): Exclude<Tone, "plain"> {
  if (status === "COMPLETE") return "good";
  return status === "REFUSED" || status === "DAMAGED" ? "bad" : "warn";
}

export function statusWord(status: string, tone = toneOf(status)): string {
  return { good: chalk.green, bad: chalk.red, warn: chalk.yellow }[tone].bold(status);
}
