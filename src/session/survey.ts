// What the session machine needs to know of the files when a turn ends.
import type { Survey } from "../../machines/session.ts";
import { newestRunId } from "../evidence/run-ids.ts";
import { liveHolder } from "../project/holder.ts";
import type { Project } from "../project/project.ts";
import { drivenRun, isAtMark, settleSession } from "./session-marks.ts";
import { anotherAtWork, heldByAnother, isProof, ownsUnfinished, type Session, updateSession } from "./sessions.ts";

export interface WorkSurvey extends Survey {
  tree: string;
  /** Who has a run under way here. */
  holder?: string;
  /** What the session's own run says of these files, if it has one. */
  standing?: { summary: string; next?: string };
}

/** `heldOn` is the tree on which this turn was last held. Whatever is costly to load or to run waits until it is needed. */
export async function surveyWork(
  project: Project,
  joined: Session,
  tree: string,
  heldOn: string | undefined,
): Promise<WorkSurvey> {
  const session = await settleSession(project, joined);
  const own = await drivenRun(project, { run: session.run ?? session.completed });
  const ownsUnfinishedRun = ownsUnfinished(session.id, own);
  const { agents } = project.config;
  const survey: WorkSurvey = {
    tree,
    hasUnprovenWork: false,
    ownsUnfinishedRun,
    isBusy: false,
    isRepeat: tree === heldOn || tree === session.notCompleteOn,
    hasProver: (agents.prover ?? agents.default) !== "builtin",
  };
  // A run of this turn moved the mark, and the agent may have damaged its evidence since, so it is verified again.
  const restsOnRun = session.completed !== undefined && tree === session.mark.tree;
  const isForging = ownsUnfinishedRun && own !== undefined && !isProof(own);
  if (!restsOnRun && !isForging && (await isAtMark(project, session, tree))) {
    // After a pull the tree is no longer the proved one, so forget the verdict.
    if (session.completed) updateSession(project.root, session, { completed: undefined });
    return survey;
  }
  const hasRun = (newestRunId(project) ?? session.completed) !== undefined;
  const verified = hasRun ? await (await import("./verify-work.ts")).verifyWork(project, session, tree) : undefined;
  if (verified?.ok && !isForging) return survey;

  const running = liveHolder(project);
  const holder =
    heldByAnother(verified?.run, session.id) ??
    (running && `\`crucible ${running.command}\` (process ${running.pid}) is running here.`) ??
    (isForging ? undefined : anotherAtWork(project.root, session));
  const isOwn = verified !== undefined && (verified.status === "DAMAGED" || verified.runId === own?.id);
  const standing = isOwn ? { summary: `${verified.status}: ${verified.summary}`, next: verified.next } : undefined;
  return { ...survey, hasUnprovenWork: true, isBusy: holder !== undefined, holder, standing };
}
