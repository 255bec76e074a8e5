// When a session's mark is taken, and when it moves.
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { ForgeState } from "../evidence/current-run.ts";
import { prepareEvidenceRoot } from "../evidence/folders.ts";
import { CONFIG_PATH } from "../project/config.ts";
import { readControls } from "../project/controls.ts";
import { ensureStateFolder, type Project, type Repository } from "../project/project.ts";
import type { HostSession } from "./host-session.ts";
import { filesChanged } from "./changes.ts";
import { asLeadUp, type EarlierTask, withIdleTurn } from "./conversation.ts";
import { baseOf, markAtHead, stillAway, takeMark } from "./marks.ts";
import { receiptFile, receiptsFolder, sessionFile, sessionsFolder } from "./session-files.ts";
import {
  hasWritten,
  isProof,
  lastMessageOf,
  lastSessionIn,
  ownsUnfinished,
  readSession,
  type Session,
  updateSession,
} from "./sessions.ts";

const KEPT_MS = 30 * 24 * 60 * 60 * 1000;

const NO_RUN = {
  run: undefined,
  hasSpoken: undefined,
  isOrdered: undefined,
  executing: undefined,
  through: undefined,
  completed: undefined,
  notCompleteOn: undefined,
} satisfies Partial<Session>;

/** The session's record, begun if this checkout has none. */
export async function joinSession(project: Project, hostSession: HostSession): Promise<Session> {
  const { root, config } = project;
  const { id, host, pid, origin, entrypoint } = hostSession;
  const known = readSession(root, id);
  const model = hostSession.model ?? known?.model;
  if (known) return known.pid === pid && known.model === model ? known : updateSession(root, known, { pid, model });

  ensureStateFolder(project);
  const former = hostSession.isSuccessor && pid !== undefined ? lastSessionIn(root, pid) : undefined;
  const record = former
    ? await succeed(project, former, id)
    : { mark: await (hasWritten(root, id) ? markAtHead(project) : takeMark(project)), ...broughtAlong(project, id) };
  const session = updateSession(root, { ...settingsOf(project), ...record, id, host, pid, model }, {});
  forgetOldSessions(root);
  prepareEvidenceRoot(project.evidenceRoot);
  mkdirSync(receiptsFolder(root, config.evidenceDir), { recursive: true });
  const path = receiptFile(root, config.evidenceDir, id);
  const at = new Date().toISOString();
  const receipt = { event: "SessionStart", session: id, origin, entrypoint, at, tree: session.mark.tree };
  if (!existsSync(path)) writeFileSync(path, `${JSON.stringify(receipt)}\n`);
  return session;
}

/** A session that moves into a linked worktree has a new mark there, but is still at the task that it was given. */
function broughtAlong({ objectFolder }: Project, id: string): Pick<Session, "conversation" | "isPaused"> {
  const atHome = readSession(join(objectFolder, "../.."), id);
  return { conversation: atHome?.conversation ?? [], isPaused: atHome?.isPaused };
}

/** Clearing the conversation does not clear the tree, so unproven work passes to the next session with its task. */
async function succeed(project: Project, former: Session, id: string): Promise<Omit<Session, "id" | "host">> {
  const { root } = project;
  const { proved: _, conversation, ...kept } = await settleSession(project, former);
  updateSession(root, former, { pid: undefined, endedIn: undefined });
  const wasAtWork = hasWritten(root, former.id) || (kept.run !== undefined && !kept.notCompleteOn);
  if (wasAtWork) writeFileSync(sessionFile(root, id, "wrote"), "");
  return { ...kept, endedIn: undefined, conversation: wasAtWork || kept.notCompleteOn ? conversation : [] };
}

/** Moves the mark if the run that the session drove has completed or been abandoned, by whoever. */
export async function settleSession(project: Project, session: Session): Promise<Session> {
  const run = await drivenRun(project, session);
  if (run?.status !== "COMPLETE" && run?.status !== "ABANDONED") return session;
  const isProven = run.status === "COMPLETE";
  const [mark, earlier, task] = await Promise.all([
    takeMark(project, isProven ? run.context.tree : undefined),
    stillAway(project, session.mark),
    earlierTask(session, run),
  ]);
  return updateSession(project.root, session, {
    ...NO_RUN,
    mark: { ...mark, earlier },
    conversation: [],
    completed: isProven ? run.id : undefined,
    proved: isProven ? task : session.proved,
  });
}

/** When the user types. What they changed since the last turn is theirs, unless it lies on top of unproven work. */
export async function startTurn(project: Project, joined: Session): Promise<Session> {
  const { root } = project;
  const asking = sessionFile(root, joined.id, "asking");
  const wasAsking = existsSync(asking);
  const isPending = hasWritten(root, joined.id);
  const settled = await settleSession(project, joined);
  const [run, mark] = await Promise.all([drivenRun(project, settled), takeMark(project)]);
  const isUntouched = mark.tree === run?.context.tree;
  // An agent that was interrupted while it mended the work, or that asks how to, is still at the same task.
  const isLeftRefused = run?.status === "REFUSED" && !wasAsking && (isUntouched || !isPending);
  const session = isLeftRefused ? await leaveRefused(project, settled, run) : settled;
  for (const path of [asking, sessionFile(root, session.id, "holds")]) rmSync(path, { force: true });

  const lastMessage = lastMessageOf(root, session.id);
  const turn = { ...settingsOf(project), turnTree: wasAsking ? undefined : mark.tree, completed: undefined };
  const isForging = run !== undefined && ownsUnfinished(session.id, run) && !isProof(run);
  if (isForging || ((isPending || session.notCompleteOn) && !(await isProven(project, session, mark.tree)))) {
    // Neither the user's own edits nor a plan that the agent has yet to start on are a reason to prove anything.
    const rests = (session.notCompleteOn && !isPending) || (isForging && isUntouched && !wasAsking);
    const wasIdle = lastMessage !== undefined && session.turnTree === mark.tree;
    const conversation = wasIdle ? withIdleTurn(session.conversation, lastMessage) : session.conversation;
    return updateSession(root, session, {
      ...turn,
      conversation,
      notCompleteOn: rests ? mark.tree : session.notCompleteOn,
    });
  }
  rmSync(sessionFile(root, session.id, "wrote"), { force: true });
  const wasAnswered = session.notCompleteOn !== undefined || session.run !== undefined;
  // With no last message the turn has not ended, and the user is adding to what they asked.
  const conversation = lastMessage === undefined ? session.conversation : asLeadUp(session.conversation, lastMessage);
  return updateSession(root, session, {
    ...NO_RUN,
    ...turn,
    mark: { ...mark, earlier: session.mark.earlier },
    conversation: wasAnswered ? [] : conversation,
  });
}

/** What the user says next is a task of its own, so the mark moves past the refused work. `verify` still names that. */
async function leaveRefused(project: Project, session: Session, run: ForgeState): Promise<Session> {
  const [mark, task] = await Promise.all([takeMark(project, run.context.tree), earlierTask(session, run)]);
  return updateSession(project.root, session, {
    ...NO_RUN,
    mark: { ...mark, earlier: session.mark.earlier },
    conversation: [],
    refused: { ...task, run: run.id, mark: session.mark },
  });
}

/** After the user gave the session's task up. Its files stay, and are no longer the session's to prove. */
export async function giveUp(project: Project, session: Session): Promise<void> {
  const mark = session.run === undefined ? session.mark : await takeMark(project);
  updateSession(project.root, session, { ...NO_RUN, mark, conversation: [], refused: undefined });
}

export async function isAtMark(project: Project, { mark }: Session, tree: string): Promise<boolean> {
  return tree === mark.tree || tree === (await baseOf(project, mark)).tree;
}

/** How the user left the gate. What differs when the turn ends is the agent's doing. */
function settingsOf(project: Project): Pick<Session, "config" | "hadGate"> {
  return { config: stateOfConfig(project), hadGate: existsSync(join(project.evidenceRoot, "completion-gate")) };
}

export function stateOfConfig({ root }: Repository): string | undefined {
  return readControls(root, [CONFIG_PATH])[CONFIG_PATH];
}

async function earlierTask(session: Session, { project, context }: ForgeState): Promise<EarlierTask> {
  const files = await filesChanged(project, context.base.tree, context.tree);
  const said = session.conversation.filter(({ text }) => context.task.includes(text));
  const conversation = said.map((exchange) => ({ ...exchange, idleReply: undefined }));
  return { conversation: conversation.length > 0 ? conversation : [{ text: context.task }], files };
}

async function isProven(project: Project, session: Session, tree: string): Promise<boolean> {
  if (await isAtMark(project, session, tree)) return true;
  return (await (await import("./verify-work.ts")).verifyWork(project, session, tree)).ok;
}

/** The machines are loaded only for a session that has a run. One that is damaged or gone is for `verify` to report. */
export async function drivenRun(project: Project, { run }: Pick<Session, "run">): Promise<ForgeState | undefined> {
  if (run === undefined) return undefined;
  const { chosenRun } = await import("../evidence/current-run.ts");
  try {
    return chosenRun(project, run);
  } catch {
    return undefined;
  }
}

function forgetOldSessions(root: string): void {
  for (const name of readdirSync(sessionsFolder(root))) {
    const path = join(sessionsFolder(root), name);
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats && Date.now() - stats.mtimeMs > KEPT_MS) rmSync(path, { force: true });
  }
}
