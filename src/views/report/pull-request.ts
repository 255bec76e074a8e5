import type { Gap } from "../../../machines/forge/records.ts";
import type { Report } from "../../../machines/schemas/report.ts";
import type { Setting } from "../../app/ci/base-settings.ts";
import type { Judgement } from "../../app/ci/judge.ts";
import { redactDeep } from "../../evidence/redaction.ts";
import { CI_ARCHIVE } from "../../project/ci-files.ts";
import { counted, joinLines, named, present } from "../../text/phrases.ts";
import type { StandalonePass } from "../../workflows/checking/standalone-pass.ts";
import { type Caveat, labelled } from "../caveats.ts";
import { replayGroup } from "../check-groups.ts";
import { standalonePassText } from "../standalone-pass.ts";
import { printableLine } from "../terminal.ts";
import { objectionLines, verificationText } from "../verdict.ts";
import { gatherReport, type ReportData, type TaskReport } from "./report-data.ts";

const FROM_PROOFS =
  "This job ran the checks on the code as it is now. The review, and each result before the change, are as the author's proof records them.";

/** The branch's report, under the job's own verdict. */
export async function pullRequestReport(setting: Setting, judgement: Judgement): Promise<ReportData> {
  const { project, codePaths } = setting;
  const { verification, replay } = redactDeep(judgement);
  const branch = codePaths.length > 0 ? await gatherReport(project, { base: project.target.commit }) : undefined;
  // A run that could not judge has nothing to show.
  const tasks = (branch?.tasks ?? []).filter(
    ({ report }) => report.overall === "COMPLETE" || (report.refusal && report.runId === verification.runId),
  );
  const isCommitted = replay && tasks.some(({ run }) => run.proofFile);
  const data = {
    standing: { ...verification, altered: [] },
    warnings: branch?.warnings ?? [],
    caveats: [...unreadFiles(setting), ...(replay ? replayCaveats(replay) : [])],
    tasks: withResults(tasks, replay),
    provenance: isCommitted ? FROM_PROOFS : undefined,
  };
  if (!replay) return data;
  const failed = replay.results.filter(({ status, output }) => status === "FAIL" || (status === "NOT_RUN" && output));
  const claims = data.tasks.flatMap(({ report }) => [...report.msc, ...report.probes]);
  const gaps = failed.map(({ id, claim, reason, command }): Gap => {
    const script = command ?? claims.find((check) => check.claim === claim)?.command;
    return { id, status: "FAIL", citation: "", claim, reason, command: script };
  });
  const unproven = verification.gaps.map((gap) => ({ ...gap, claim: "Not proven" }));
  const standing = { ...data.standing, gaps: [...gaps, ...unproven] };
  const shown = tasks.length > 0 ? failed : replay.results;
  return { ...data, standing, replay: replayGroup(shown.map((result) => ({ ...result, reason: "" }))) };
}

/**
 * What has just been run counts for more than what was recorded. A renewal that judged nothing is no news to a reviewer,
 * so its results go to the run that it renews. One that was refused takes that run's place.
 */
function withResults(tasks: TaskReport[], replay: StandalonePass | undefined): TaskReport[] {
  const isSilent = ({ report }: TaskReport): boolean =>
    report.overall === "COMPLETE" && report.renews !== undefined && report.finalPanels.length === 0;
  return tasks.flatMap((task, index) => {
    const renewal = tasks[index + 1]?.report.renews ? tasks[index + 1] : undefined;
    if ((isSilent(task) && index > 0) || renewal?.report.refusal) return [];
    const { runId } = renewal && isSilent(renewal) ? renewal.report : task.report;
    return replay ? { ...task, report: replayed(task.report, runId, replay) } : task;
  });
}

function replayed(report: Report, runId: string, { results }: StandalonePass): Report {
  const latest = <Check extends Report["probes"][number]>(check: Check): Check => {
    const { status, reason } = results.find(({ id }) => id === `${runId}/${check.id}`) ?? check;
    return { ...check, status, reason };
  };
  const projectChecks = results
    .filter(({ id }) => !id.includes("/"))
    .map(({ id, status, command = "" }) => {
      const { passOnOldCode } = report.projectChecks.find((check) => check.id === id) ?? {};
      const reason = status === "NOT_RUN" ? "it cannot judge this code." : "";
      return { id, status, claim: command, reason, citations: [], excused: [], notes: [], passOnOldCode };
    });
  return { ...report, msc: report.msc.map(latest), probes: report.probes.map(latest), projectChecks };
}

function replayCaveats({ ok, results, notes = [] }: StandalonePass): Caveat[] {
  const left = results.filter(({ status, output }) => status === "NOT_RUN" && !output);
  const text = `${counted(left.length, "check")} can run only on the author's machine, and did not run here.`;
  return [...labelled("Not counted", ok && notes), ...labelled("Local", left.length > 0 && text)];
}

/** Crucible's own folders are no part of the code, so no proof says anything of them. */
function unreadFiles({ project, ownPaths, isAdopting }: Setting): Caveat[] {
  const { evidenceDir, commitProofs } = project.config;
  const isProof = (path: string): boolean => commitProofs === true && path.startsWith(`${evidenceDir}/proofs/`);
  const unread = ownPaths.filter((path) => !isProof(path));
  if (isAdopting || unread.length === 0) return [];
  const archive = unread.includes(CI_ARCHIVE) && `${CI_ARCHIVE} is the program that will judge later pull requests.`;
  const text = present(`No agent read ${named(unread)}, and none of that counted here.`, archive).join(" ");
  return labelled("For an owner to check", text);
}

/** For the job's log, which on some services is all that is read. */
export function pullRequestText({ warnings, caveats, tasks }: ReportData, { verification, replay }: Judgement): string {
  const remarks = [...warnings, ...caveats.map(({ text }) => text)].filter((line) => !replay?.notes?.includes(line));
  return joinLines(
    replay && replay.results.length > 0 && standalonePassText(replay),
    tasks.map(({ report }) => [printableLine(report.title), objectionLines(report)]),
    remarks.map(printableLine),
    verificationText({ ...redactDeep(verification), runId: undefined }),
  );
}
