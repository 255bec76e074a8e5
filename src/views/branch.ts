import chalk from "chalk";
import type { BranchVerification } from "../gate/branch/verify-branch.ts";
import { clipped, printable, printableLine } from "./terminal.ts";
import { gapLines, statusWord } from "./verdict.ts";

const LONGEST_TASK = 80;

/** Each task of the branch with its verdict, every file that stands in the way, and the verdict on the branch. */
export function branchText({ tasks, gaps, status, summary, next }: BranchVerification): string {
  return [
    ...tasks.flatMap((task) => {
      const title = printableLine(clipped(task.task.trim().split("\n")[0] ?? "", LONGEST_TASK));
      return [`${statusWord(task.status)}  ${title} ${chalk.dim(`(${task.runId})`)}`, ...gapLines(task.gaps)];
    }),
    ...(tasks.length > 0 ? [""] : []),
    ...gaps.flatMap((gap) => gapLines([gap])),
    `${statusWord(status)}  ${printable(summary)}`,
    ...(next ? [`Next: ${chalk.bold(next)}`] : []),
  ].join("\n");
}
