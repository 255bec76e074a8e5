import chalk from "chalk";
import { counted, joinLines, type Texts } from "../text/phrases.ts";
import type { StandalonePass } from "../workflows/checking/standalone-pass.ts";
import { captureLines, excerptText } from "./report/excerpt.ts";
import { printable, printableLine } from "./terminal.ts";

const MOST_OUTPUT = 4000;

/** A line for each check, the capture of each that failed, and the count. */
export function standalonePassText({ results, sandboxed, notes = [] }: StandalonePass): string {
  const passed = results.filter(({ status }) => status === "PASS").length;
  const lines = results.map(({ id, claim, status, reason, capture, output }, index): Texts => {
    const title = `${printableLine(claim)} ${chalk.dim(`(${id})`)}`;
    if (status === "PASS") return [`${chalk.green("✓")} ${title}`];
    if (capture === "") return [`${chalk.yellow("!")} ${title} (not run)`, `    ${printableLine(reason)}`];
    // When `prepare` or a service failed, every check has that one capture.
    const isRepeat = results[index - 1]?.capture === capture;
    const excerpt =
      output && !isRepeat && excerptText(captureLines(output, ["check", "claim", "outcome"]), MOST_OUTPUT);
    const heading = `${chalk.red("✗")} ${title}${status === "NOT_RUN" ? " (not run)" : ""}`;
    return [heading, excerpt && printable(excerpt).replace(/^/gm, "    ")];
  });
  const tally = `${passed} of ${counted(results.length, "check")} passed.`;
  return joinLines(lines, notes.map(printableLine), !sandboxed && "The checks ran on a copy, with no sandbox.", tally);
}
