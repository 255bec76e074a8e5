import type { Gap } from "../../machines/forge/records.ts";
import { brokenControls } from "../project/controls.ts";
import { liveHolder } from "../project/holder.ts";
import { hasWritten, heldByAnother, ownsUnfinished, progressOf, type Session, updateSession } from "./sessions.ts";
import { newestRunId } from "../evidence/run-ids.ts";
import { type Glance, withGlance } from "../git/glance.ts";
import { rememberedLeftovers } from "../git/leftovers.ts";
import type { Project } from "../project/project.ts";
import { isAtMark, settleSession } from "./session-marks.ts";
import type { verify } from "../gate/verify.ts";

type Verified = Awaited<ReturnType<typeof verify>>;

/** What keeps a session's turn from being complete. */
export interface Shortfall {
  why: string;
  gaps: Gap[];
  tree: string;
  progress: string;
  /** What the user can do about it. */
  advice: string;
  /** Turning the agent back would not help. */
  letsGo: boolean;
}

/** Undefined when the session has nothing to prove. Whatever is costly to load or to run waits until it is needed. */
export function shortfallAtStop(project: Project, joined: Session): Promise<Shortfall | undefined> {
  return withGlance(project, (glance) => findShortfall(project, joined, glance));
}

async function findShortfall(project: Project, joined: Session, glance: Glance): Promise<Shortfall | undefined> {
  const check = once(async () => (await import("../gate/verify.ts")).verify(project, glance));
  const tree = once(async () => (await glance.snapshot(await rememberedLeftovers(project, {}, glance))).tree);
  // Git reads the tree while the journal is folded, and a run that is open or refused is folded only once.
  const [current] = joined.run === undefined ? [] : await Promise.all([check(), tree()]);
  const isUnsettled = current?.runId === joined.run && current?.run?.status !== "COMPLETE";
  const session = isUnsettled ? joined : await settleSession(project, joined);
  const isOwner = ownsUnfinished(session.id, current?.run);
  if (!isOwner) {
    if (!hasWritten(project.root, session.id) && !session.letGo) return undefined;
    const hasMoved = session.mark.tree !== (await tree());
    // A mark that a run has just moved is only as good as that run's evidence, unless both went to another branch.
    const isPutAway = hasMoved && newestRunId(project) !== session.completed;
    const isUndermined = !isPutAway && Object.keys(brokenControls(project.root, session.proof ?? {})).length > 0;
    if (!isUndermined && (await isAtMark(project, session, await tree()))) {
      // An errand is no work to prove, but the tree that it leaves is not the one that was judged.
      if (hasMoved && session.completed)
        updateSession(project.root, session, { completed: undefined, proof: undefined });
      return undefined;
    }
  }
  const verified = newestRunId(project) || session.run || session.completed ? await check() : undefined;
  if (verified?.ok) return undefined;
  const standing = { tree: await tree(), progress: progressOf(verified?.run) };
  const run = verified?.run;
  const held = holderOtherThan(project, session, run);
  const letsGo =
    (isOwner && run?.context.halt?.tree === standing.tree) ||
    (session.letGo?.tree === standing.tree && session.letGo.progress === standing.progress) ||
    held !== undefined ||
    (project.config.enforce === "runs" && !isOwner);
  const explained = explain(session, verified);
  return {
    ...standing,
    ...explained,
    letsGo,
    ...(held && { advice: `${held} This work can be proved once that is over.` }),
  };
}

export function asSlashCommand(command: string): string {
  return command.replace(/^crucible /, "/crucible:");
}

function explain(session: Session, verified: Verified | undefined): Pick<Shortfall, "why" | "gaps" | "advice"> {
  const isOurs = verified?.runId !== undefined && [session.run, session.completed].includes(verified.runId);
  if (!verified || !(isOurs || verified.status === "DAMAGED")) {
    const advice = "To have it proved, ask for `crucible next`.";
    return { why: "The files changed in this session, and no run proves the change.", gaps: [], advice };
  }
  const { status, summary, runId, run, gaps, changed = [], next = "" } = verified;
  const blockers = (run?.context.refusal?.blockers ?? []).map(
    ({ role, summary: reason, citation }): Gap => ({ id: role, status: "FAIL", reason, citation }),
  );
  const stale = changed.map((citation): Gap => ({ id: "tree", status: "FAIL", reason: "changed since", citation }));
  return {
    why: status === "IN_PROGRESS" ? `Run ${runId} has no verdict yet.` : `${status}: ${summary}`,
    gaps: [...gaps, ...blockers, ...stale],
    advice: `To go on: ${asSlashCommand(next)}`,
  };
}

function holderOtherThan(project: Project, { id }: Session, run: Verified["run"]): string | undefined {
  const holder = ownsUnfinished(id, run) ? undefined : liveHolder(project);
  return (
    heldByAnother(run, id) ?? (holder && `\`crucible ${holder.command}\` (process ${holder.pid}) is running here.`)
  );
}

function once<T>(compute: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined;
  return () => {
    result ??= compute();
    return result;
  };
}
