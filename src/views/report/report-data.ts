import { finalPanels } from "../../../machines/forge/final-seats.ts";
import type { Report } from "../../../machines/schemas/report.ts";
import { UserError } from "../../errors.ts";
import { currentRun, type ForgeState, wholeAttempt } from "../../evidence/current-run.ts";
import { hideEnvFiles } from "../../evidence/env-files.ts";
import { DamagedEvidenceError, unlessDamaged } from "../../evidence/journal.ts";
import { redactDeep } from "../../evidence/redaction.ts";
import { taskIdOf } from "../../gate/branch/proofs.ts";
import { type BranchStanding, standingAgainst } from "../../gate/branch/standing.ts";
import { verifyBranch } from "../../gate/branch/verify-branch.ts";
import { runFacts } from "../../gate/facts.ts";
import { artifactGaps } from "../../gate/recorded-files.ts";
import type { Project } from "../../project/project.ts";
import { counted, named, present } from "../../text/phrases.ts";
import { type Caveat, caveatsOf, labelled } from "../caveats.ts";
import type { CheckGroup } from "../check-groups.ts";
import { type PanelResult, panelsOf } from "../panels.ts";
import { type Standing, standingOf } from "../standing.ts";
import { type Tone, toneOf } from "../terminal.ts";
import { type UncoveredChange, uncoveredChange } from "./git-diffs.ts";
import { Sources } from "./sources.ts";
import { readPosition } from "../../git/trunk.ts";

const MOST_NAMED = 20;
const DAMAGED_JOURNAL = "The journal is damaged, so nothing that it says is shown.";

/** All that a report in any format is made from. */
export interface ReportData {
  standing: Standing;
  /** Why the verdict cannot be taken at its word today. Every format puts these first. */
  warnings: string[];
  /** Those of the branch as a whole. Each task has its own. */
  caveats: Caveat[];
  /** Oldest first, each followed by its renewals. There is none when the journal is damaged: nothing in it is then repeated. */
  tasks: TaskReport[];
  uncovered?: UncoveredChange;
  /** Of what a CI job ran outside a proof: all of it where there is no task to show it under, or else what failed. */
  replay?: CheckGroup;
  /** Whose word the report rests on, where that is not all this machine's. */
  provenance?: string;
}

/** A task by its last attempt, or a renewal of its verdict. */
export interface TaskReport {
  /** Such as `Task 2 of 3`. */
  label: string;
  run: ForgeState;
  /** The earlier attempts whose journals are here and still hold, oldest first. */
  attempts: ForgeState[];
  /** Redacted, as are the panels. */
  report: Report;
  panels: PanelResult[];
  /** The paths of recorded files that are not as they were. */
  altered: Set<string>;
  sources: Sources;
}

type Scope = { runId?: string; base?: string };

/** Of the named run, or else of every task of the branch: since it left `base`, by default the trunk. */
export async function gatherReport(project: Project, { runId, base }: Scope = {}): Promise<ReportData> {
  const [{ standing, run }] = await Promise.all([standingOf(project, runId), hideEnvFiles(project)]);
  if (base !== undefined) {
    const { verification, standing: branch } = await verifyBranch(project, base);
    return {
      ...redactDeep({ standing: { ...verification, altered: [] }, warnings: rejectedProofs(branch) }),
      ...(await unproven(project, branch)),
      tasks: taskReports(project, branch, run?.status === "COMPLETE" ? undefined : run),
    };
  }
  if (standing.status === "NO_RUN") throw new UserError(`There is no run to report on. ${standing.summary}`);
  if (!run) return { standing, warnings: [DAMAGED_JOURNAL], caveats: [], tasks: [] };
  const forkPoint = runId === undefined && readPosition(project).forkPoint;
  const branch = forkPoint ? await standingAgainst(project, forkPoint) : undefined;
  const superseded = runId !== undefined && supersession(project, runId);
  return {
    // A next command would act on the current run.
    standing: redactDeep(superseded ? { ...standing, next: undefined } : standing),
    warnings: redactDeep(present(warningsOf(standing, run), superseded, branch && rejectedProofs(branch, run.id))),
    ...(branch && run.status === "COMPLETE" ? await unproven(project, branch) : { caveats: [] }),
    tasks: taskReports(project, branch, run),
  };
}

async function unproven(project: Project, branch: BranchStanding): Promise<Pick<ReportData, "caveats" | "uncovered">> {
  const { uncovered, refused } = branch;
  const others = uncovered.filter((path) => !refused.includes(path));
  const unjudged = named(others, MOST_NAMED);
  const caveats = [
    ...labelled("Refused work", refused.length > 0 && `It is still in ${named(refused, MOST_NAMED)}.`, "uncovered"),
    ...labelled("Not proven", unjudged && `No proof covers the change to ${unjudged}.`, "uncovered"),
  ];
  return { caveats: redactDeep(caveats), uncovered: await uncoveredChange(project, branch) };
}

function rejectedProofs({ tasks }: BranchStanding, except?: string): string[] {
  return tasks
    .filter(({ runId, status }) => status !== "COMPLETE" && runId !== except)
    .map(({ runId, status, gaps }) => `The proof of run ${runId} is ${status}, and does not count: ${gaps[0]?.reason}`);
}

function taskReports(project: Project, branch?: BranchStanding, current?: ForgeState): TaskReport[] {
  const proved = (branch?.tasks ?? []).flatMap(({ runId }) => wholeAttempt(project, runId) ?? []);
  const latest = new Map([...proved, ...(current ? [current] : [])].map((run) => [taskIdOf(run), run]));
  return [...latest.values()].flatMap((last, index) =>
    withRenewed(last).map((run) => {
      const task = latest.size > 1 ? `Task ${index + 1} of ${latest.size}` : "The task";
      return taskReport(run, run.context.inherited.renews ? `${task}, renewed after a rebase or merge` : task);
    }),
  );
}

/** A renewal holds only what differs, so the run that it renews comes first. Earlier renewals that judged nothing are left out. */
function withRenewed(run: ForgeState): ForgeState[] {
  const { renews } = run.context.inherited;
  const renewed = renews && wholeAttempt(run.project, renews.runId);
  const earlier = renewed ? withRenewed(renewed) : [];
  return [...earlier.filter(({ context }) => finalPanels(context).length > 0), run];
}

function taskReport(run: ForgeState, label: string): TaskReport {
  const facts = runFacts(run);
  const attempts = facts.report.earlierAttempts.flatMap(({ runId }) => wholeAttempt(run.project, runId) ?? []);
  const earlierAttempts = facts.report.earlierAttempts.map((earlier) => {
    // Only an attempt's own record has the claims of the checks that refused it.
    const own = attempts.find(({ id }) => id === earlier.runId);
    return own ? { ...earlier, refusal: runFacts(own).report.refusal } : earlier;
  });
  const report = redactDeep({ ...facts.report, earlierAttempts });
  const panels = panelsOf(report, redactDeep(facts.appeal));
  const altered = new Set(artifactGaps(run).map(({ citation }) => citation));
  return { label, run, attempts, report, panels, altered, sources: new Sources(run, attempts) };
}

function warningsOf({ altered, fresh, changed = [], gaps }: Standing, run: ForgeState): string[] {
  const unmet = run.status === "COMPLETE" ? gaps.filter(({ id }) => id !== "artifact") : [];
  const files = altered.map(({ citation }) => citation);
  return present(
    files.length > 0 &&
      `Altered evidence: ${counted(files.length, "recorded file")} changed or went missing after the run: ${named(files, MOST_NAMED)}`,
    fresh === false &&
      `Stale: the code has changed since it was judged${changed.length > 0 ? `: ${named(changed, MOST_NAMED)}` : "."}`,
    unmet.slice(0, MOST_NAMED).map(({ reason }) => `The verdict does not hold: ${reason}.`),
  );
}

function supersession(project: Project, runId: string): string | undefined {
  const current = unlessDamaged(() => currentRun(project));
  if (current instanceof DamagedEvidenceError) return "Superseded: a later run exists, and its journal is damaged.";
  return current && current.id > runId
    ? `Superseded: the current run is ${current.id} (${current.status}).`
    : undefined;
}

export function titleOf({ standing, tasks }: ReportData): string {
  const last = tasks.at(-1)?.report;
  if (!last && standing.ok) return "The project's checks pass";
  if (!last) return standing.status === "DAMAGED" ? "Damaged evidence" : "Nothing on this branch is proven";
  const count = new Set(tasks.map(({ run }) => taskIdOf(run))).size;
  return count === 1 ? last.title : `${count} tasks on ${last.branch ?? "this branch"}`;
}

/** The status with the number of caveats, which a renewal repeats, and the tone that the two deserve. */
export function headlineOf(data: ReportData): { status: string; caveats: string; tone: Tone } {
  const { standing, warnings, caveats, tasks } = data;
  const all = [...caveats, ...tasks.flatMap(({ report }) => caveatsOf(report))];
  const count = new Set(all.map(({ text }) => text)).size;
  return {
    status: standing.status.replace("_", " "),
    caveats: count > 0 && standing.ok ? `with ${counted(count, "caveat")}` : "",
    tone: standing.ok && warnings.length + count > 0 ? "warn" : toneOf(standing.status),
  };
}
