import type { Amendment, Refusal } from "../../../machines/forge/records.ts";
import { PLACES } from "../../evidence/layout.ts";
import type { FilePatch } from "../../git/patch-rows.ts";
import { attemptsSinceRenewal } from "../caveats.ts";
import { counted } from "../terminal.ts";
import type { TaskReport } from "./report-data.ts";

const NOT_HERE = "What it changed is not in the evidence that is here";

export interface ShownAttempt {
  number: number;
  runId: string;
  status: string;
  /** The code that it judged. */
  tree: string;
  /** What it changed, in a phrase. */
  change: string;
  files: FilePatch[];
  amendments: Amendment[];
  refusal?: Refusal;
}

/** Every attempt at the task, oldest first, or none when there was only one. */
export function attemptsOf({ run, report, sources }: TaskReport): ShownAttempt[] {
  const { earlierAttempts, overall: status, refusal } = report;
  const count = attemptsSinceRenewal(report).length;
  if (count === 0) return [];
  const all = [...earlierAttempts, { runId: run.id, status, tree: report.tree, refusal }];
  return all
    .map((attempt, index) => {
      const number = index + 1;
      const amendments = report.amendments.filter((amendment) => amendment.attempt === number);
      const about = { ...attempt, number, amendments, files: [] };
      if (run.isProofAlone) return { ...about, change: NOT_HERE };
      if (attempt.tree === (all[index - 1]?.tree ?? report.baseTree)) return { ...about, change: "No code changed" };
      const path = sources.patchOfAttempt(attempt.runId);
      const files = path === undefined ? undefined : sources.patch(path);
      if (!files || "problem" in files) return { ...about, change: NOT_HERE };
      const since = path?.endsWith(PLACES.sinceLastAttempt[1]) ? `attempt ${index}` : "the task began";
      return { ...about, files, change: `${counted(files.length, "file")} changed since ${since}` };
    })
    .slice(-count - 1);
}
