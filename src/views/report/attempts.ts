import type { Amendment, Refusal } from "../../../machines/forge/records.ts";
import { PLACES } from "../../evidence/layout.ts";
import type { FilePatch } from "../../git/patch-rows.ts";
import { counted } from "../terminal.ts";
import type { TaskReport } from "./report-data.ts";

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
  const { history } = run.context.inherited;
  // The attempts up to a renewed one are in that run's own report.
  const first = history.findIndex(({ runId }) => runId === report.renews) + 1;
  if (history.length === first) return [];
  const trees = [...history.map(({ tree }) => tree), report.tree];
  const all = [...report.earlierAttempts, { runId: run.id, status: report.overall, refusal: report.refusal }];
  return all
    .map((attempt, index) => {
      const number = index + 1;
      const tree = trees[index] ?? report.tree;
      const amendments = report.amendments.filter((amendment) => amendment.attempt === number);
      const about = { ...attempt, number, tree, amendments, files: [] };
      if (tree === (trees[index - 1] ?? report.baseTree)) return { ...about, change: "No code changed" };
      const path = sources.patchOfAttempt(attempt.runId);
      const files = path === undefined ? undefined : sources.patch(path);
      if (!files || "problem" in files)
        return { ...about, change: "What it changed is not in the evidence that is here" };
      const since = path?.endsWith(PLACES.sinceLastAttempt[1]) ? `attempt ${index}` : "the task began";
      return { ...about, files, change: `${counted(files.length, "file")} changed since ${since}` };
    })
    .slice(first);
}
