import type { Setting } from "../../app/ci/base-settings.ts";
import type { Judgement } from "../../app/ci/judge.ts";
import { redactDeep } from "../../evidence/redaction.ts";
import { CI_ARCHIVE } from "../../project/ci-files.ts";
import type { Caveat } from "../caveats.ts";
import { standalonePassText } from "../standalone-pass.ts";
import { few, printableLine } from "../terminal.ts";
import { refusalLines, verificationText } from "../verdict.ts";
import { gatherReport, type ReportData, withReplay } from "./report-data.ts";

const MOST_NAMED = 5;

/** The branch's report, under the job's own verdict. */
export async function pullRequestReport(setting: Setting, { verification, replay }: Judgement): Promise<ReportData> {
  const { project, codePaths } = setting;
  const { warnings = [], tasks = [] } =
    codePaths.length > 0 ? await gatherReport(project, { base: project.target.commit }) : {};
  const data = {
    standing: { ...redactDeep(verification), altered: [] },
    warnings,
    caveats: unreadFiles(setting),
    // A run that could ask no agent has nothing to show.
    tasks: tasks.filter(({ report }) => report.overall === "COMPLETE" || report.runId === verification.runId),
  };
  return replay ? withReplay(data, replay.results) : data;
}

/** Crucible's own folders are no part of the code, so no proof says anything of them. */
function unreadFiles({ project, ownPaths, isAdopting }: Setting): Caveat[] {
  const { evidenceDir, commitProofs } = project.config;
  const isProof = (path: string): boolean => commitProofs === true && path.startsWith(`${evidenceDir}/proofs/`);
  const unread = ownPaths.filter((path) => !isProof(path));
  if (isAdopting || unread.length === 0) return [];
  const archive = unread.includes(CI_ARCHIVE)
    ? ` ${CI_ARCHIVE} is the program that will judge later pull requests.`
    : "";
  const text = `No agent read ${few(unread, MOST_NAMED).join(", ")}, and none of that counted here.${archive}`;
  return [{ label: "For an owner to check", text }];
}

/** For the job's log, which on some services is all that is read. */
export function pullRequestText({ standing, warnings, caveats, tasks }: ReportData, { replay }: Judgement): string {
  return [
    ...(replay?.results.length ? [standalonePassText(replay)] : []),
    ...tasks.flatMap(({ report }) => [printableLine(report.title), ...refusalLines(report).slice(1, -1)]),
    ...[...warnings, ...caveats.map(({ text }) => text)].map(printableLine),
    verificationText({ ...standing, runId: undefined }),
  ].join("\n");
}
