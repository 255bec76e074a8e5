import { join } from "node:path";
import * as z from "zod";
import { withStanding } from "../../../machines/patterns/objections.ts";
import { findingsOf, TASK_CLAIM } from "../../../machines/patterns/search.ts";
import { type Finding, findingSchema } from "../../../machines/schemas/finding.ts";
import { ensureStateFolder } from "../../git/checkout.ts";
import { changedPaths } from "../../git/diff.ts";
import { hasTree } from "../../git/tree-store.ts";
import { readRecord, writeRecord } from "../../project/private-records.ts";
import type { Project } from "../../project/project.ts";
import type { PatternState } from "./job.ts";
import type { Locator } from "./locator.ts";
import { changeOf } from "./material.ts";
import { isAmong } from "./target.ts";

const MOST_KEPT = 1000;

/** What one run confirmed. */
const confirmationSchema = z.object({
  runId: z.string(),
  tree: z.string(),
  /** The files of the change that it examined. There are none when it examined whole files. */
  files: z.array(z.string()),
  findings: z.array(findingSchema),
});

type Confirmation = z.infer<typeof confirmationSchema>;

/** Keeps what the run confirmed for later runs of `ship`, and drops the earlier findings that it found fixed. */
export function rememberConfirmed(run: PatternState): void {
  const { search } = run.context;
  const findings = withStanding(run.context, "confirmed").filter(({ id, earlier }) => id !== TASK_CLAIM && !earlier);
  const fixed = withStanding(run.context, "refuted").filter(({ earlier }) => earlier);
  const outdated = new Set([...findings, ...fixed].map(({ id }) => id));
  if (!search.capture || outdated.size === 0) return;
  const files = changeOf(run).files.map(({ path }) => path);
  const own = confirmationSchema.parse({ runId: run.id, tree: search.capture.tree, files, findings });
  const others = without(outdated, confirmations(run.project));
  let count = 0;
  const kept = [own, ...others].filter(({ findings: { length } }) => length > 0 && (count += length) <= MOST_KEPT);
  writeRecord(recordPath(run.project), kept);
}

/** The user's way past a finding that was confirmed wrongly. Returns how many of the run's findings stood until now. */
export function dismissConfirmed({ project, context }: PatternState): number {
  const reported = new Set(findingsOf(context.search).map(({ id }) => id));
  const known = confirmations(project);
  const dismissed = known.flatMap(({ findings }) => findings).filter(({ id }) => reported.has(id));
  if (dismissed.length > 0) writeRecord(recordPath(project), without(reported, known));
  return dismissed.length;
}

function without(ids: Set<string>, known: Confirmation[]): Confirmation[] {
  return known.map((earlier) => ({ ...earlier, findings: earlier.findings.filter(({ id }) => !ids.has(id)) }));
}

/** The findings that earlier runs confirmed in the run's target, and whose lines are still there. */
export async function confirmedEarlier(run: PatternState, locator: Locator): Promise<Finding[]> {
  const { project, context } = run;
  const { from, paths } = context.request.target;
  const tree = context.search.capture?.tree ?? "";
  const changedFiles = new Set(locator.change.files.map(({ path }) => path));
  const isInTarget = (file: string): boolean => (from === undefined ? isAmong(paths, file) : changedFiles.has(file));
  const isItsOwn = ({ file, line }: Finding): boolean =>
    locator.change.files.some(
      ({ path, rows }) => path === file && rows.some((row) => row.kind === "added" && row.line === line),
    );
  const concernsTarget = (finding: Finding, { files }: Confirmation): boolean => {
    // An audit finds old defects too, and a change that merely shares a file with one is not held for it.
    if (files.length === 0) return from === undefined ? isInTarget(finding.file) : isItsOwn(finding);
    // A finding outside the change that it was found in is about something that this change broke.
    return files.includes(finding.file) ? isInTarget(finding.file) : files.some(isInTarget);
  };
  const standing: Finding[] = [];
  for (const confirmation of confirmations(project)) {
    const findings = confirmation.findings
      .flatMap((finding) => locator.relocate(finding) ?? [])
      .filter((finding) => concernsTarget(finding, confirmation));
    if (findings.length === 0) continue;
    const changed = (await hasTree(project, confirmation.tree))
      ? (await changedPaths(project, confirmation.tree, tree)).map(({ path }) => path)
      : [...changedFiles, ...findings.map(({ file }) => file)];
    standing.push(...findings.map((finding) => ({ ...finding, earlier: { runId: confirmation.runId, changed } })));
  }
  return standing;
}

/** Newest first. */
function confirmations(project: Project): Confirmation[] {
  return readRecord(recordPath(project), z.array(confirmationSchema)) ?? [];
}

function recordPath(project: Project): string {
  return join(ensureStateFolder(project), "confirmed-findings.json");
}
