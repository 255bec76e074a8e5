import chalk from "chalk";
import type { BranchVerification } from "../gate/branch/verify-branch.ts";
import { printable, printableLine } from "./terminal.ts";
import { gapLines, statusWord } from "./verdict.ts";

/** Each task of the branch with its verdict, every file that stands in the way, and the verdict on the branch. */
export function branchText({ tasks, gaps, status, summary, next }: BranchVerification): string {
  return [
    ...tasks.flatMap(({ task: title, runId, status: own, gaps: faults }) => [
      `${statusWord(own)}  ${printableLine(title)} ${chalk.dim(`(${runId})`)}`,
      ...gapLines(faults),
    ]),
    ...(tasks.length > 0 ? [""] : []),
    ...gaps.flatMap((gap) => gapLines([gap])),
    `${statusWord(status)}  ${printable(summary)}`,
    ...(next ? [`Next: ${chalk.bold(next)}`] : []),
  ].join("\n");
}
