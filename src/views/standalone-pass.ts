import chalk from "chalk";
import type { StandalonePass } from "../workflows/checking/standalone-pass.ts";
import { captureLines, excerptText } from "./report/excerpt.ts";
import { counted, printable, printableLine } from "./terminal.ts";

const MOST_OUTPUT = 4000;

/** A line for each check, the capture of each that failed, and the count. */
export function standalonePassText({ results, sandboxed, notes = [] }: StandalonePass): string {
  const passed = results.filter(({ status }) => status === "PASS").length;
  const lines = results.flatMap(({ id, claim, status, reason, capture, output = "" }, index) => {
    const title = `${printableLine(claim)} ${chalk.dim(`(${id})`)}`;
    if (status === "PASS") return [`${chalk.green("✓")} ${title}`];
    if (capture === "") return [`${chalk.yellow("!")} ${title} (not run)`, `    ${printableLine(reason)}`];
    // When `prepare` or a service failed, every check has that one capture.
    const isRepeat = results[index - 1]?.capture === capture;
    return [
      `${chalk.red("✗")} ${title}${status === "NOT_RUN" ? " (not run)" : ""}`,
      ...(isRepeat ? [] : excerpt(output)),
    ];
  });
  const notice = sandboxed ? [] : ["The checks ran on a copy, with no sandbox."];
  const tally = `${passed} of ${counted(results.length, "check")} passed.`;
  return [...lines, ...notes.map(printableLine), ...notice, tally].join("\n");
}

function excerpt(capture: string): string[] {
  const text = excerptText(captureLines(capture, ["check", "claim", "outcome"]), MOST_OUTPUT);
  return capture ? [printable(text).replace(/^/gm, "    ")] : [];
}
