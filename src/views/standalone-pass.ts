import chalk from "chalk";
import type { StandalonePass } from "../workflows/checking/standalone-pass.ts";
import { clipped, counted, printable, printableLine } from "./terminal.ts";

const LINES_AT_EACH_END = 25;
const LONGEST_LINE = 500;

/** A line for each check, the capture of each that failed, and the count. */
export function standalonePassText({ results, sandboxed }: StandalonePass): string {
  const passed = results.filter(({ status }) => status === "PASS").length;
  const lines = results.flatMap(({ id, claim, status, capture, output = "" }, index) => {
    const title = `${id}  ${printableLine(claim)}`;
    if (status === "PASS") return [`${chalk.green("✓")} ${title}`];
    // When `prepare` or a service failed, every check has that one capture.
    const isRepeat = results[index - 1]?.capture === capture;
    return [
      `${chalk.red("✗")} ${title}${status === "NOT_RUN" ? " (not run)" : ""}`,
      ...(isRepeat ? [] : excerpt(output)),
    ];
  });
  const notice = sandboxed ? [] : ["The checks ran on a copy, with no sandbox."];
  return [...lines, ...notice, `${passed} of ${counted(results.length, "check")} passed.`].join("\n");
}

function excerpt(capture: string): string[] {
  const lines = capture.trimEnd().split("\n");
  const surplus = lines.length - 2 * LINES_AT_EACH_END;
  if (surplus > 1) lines.splice(LINES_AT_EACH_END, surplus, `[${surplus} lines left out]`);
  return lines.map((line) => `    ${printable(clipped(line, LONGEST_LINE))}`);
}
