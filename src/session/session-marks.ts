// When a session's mark is taken, and when it moves.
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readControls } from "../project/controls.ts";
import type { ForgeState } from "../evidence/current-run.ts";
import { prepareEvidenceRoot } from "../evidence/folders.ts";
import { baseOf, markAtHead, stillAway, takeMark, workingTree } from "./marks.ts";
import { LEAD_UP } from "./prompts.ts";
import { newestRunId } from "../evidence/run-ids.ts";
import { receiptFile, receiptsFolder, sessionFile, sessionsFolder } from "./session-places.ts";
import { hasWritten, lastSessionIn, ownsUnfinished, readSession, type Session, updateSession } from "./sessions.ts";
import { ensureStateFolder, type Project } from "../project/project.ts";

const KEPT_MS = 30 * 24 * 60 * 60 * 1000;

export interface Arrival {
  id: string;
  pid?: number;
  origin: "cli" | "sdk";
  entrypoint?: string;
  /** It takes the place of another in the same process, as after /clear. */
  isSuccessor: boolean;
}

/** The session's record, begun if this checkout has none. */
export async function joinSession(project: Project, arrival: Arrival): Promise<Session> {
  const { root, config } = project;
  const { id, pid, origin, entrypoint } = arrival;
  const known = readSession(root, id);
  if (known) return known.pid === pid ? known : updateSession(root, known, { pid });

  ensureStateFolder(project);
  const former = arrival.isSuccessor && pid !== undefined ? lastSessionIn(root, pid) : undefined;
  const record = former
    ? await succeed(project, former, id)
    : { mark: await (hasWritten(root, id) ? markAtHead(project) : takeMark(project)) };
  const session = updateSession(root, { ...record, id, pid }, {});
  forgetOldSessions(root);
  prepareEvidenceRoot(project.evidenceRoot);
  mkdirSync(receiptsFolder(root, config.evidenceDir), { recursive: true });
  const path = receiptFile(root, config.evidenceDir, id);
  const receipt = {
    event: "SessionStart",
    session: id,
    origin,
    entrypoint,
    at: new Date().toISOString(),
    tree: session.mark.tree,
  };
  if (!existsSync(path)) writeFileSync(path, `${JSON.stringify(receipt)}\n`);
  return session;
}

/** Clearing the conversation does not clear the tree, so work that is unproven passes to the next session. */
async function succeed(project: Project, former: Session, id: string): Promise<Omit<Session, "id">> {
  const { root } = project;
  const { mark, background, run, letGo, prompts, promptsAfter } = await settleSession(project, former);
  updateSession(root, former, { pid: undefined, endedIn: undefined });
  const wasAtWork = hasWritten(root, former.id) || (run !== undefined && !letGo);
  if (wasAtWork) writeFileSync(sessionFile(root, id, "wrote"), "");
  return { mark, background, run, letGo, promptsAfter, prompts: wasAtWork || letGo ? prompts : undefined };
}

/** Moves the mark if the run that the session drove has completed or been abandoned, by whoever. */
export async function settleSession(project: Project, session: Session): Promise<Session> {
  const run = await drivenRun(project, session);
  if (run?.status !== "COMPLETE" && run?.status !== "ABANDONED") return session;
  const isProven = run.status === "COMPLETE";
  const [mark, earlier] = await Promise.all([
    takeMark(project, isProven ? run.context.tree : undefined),
    stillAway(project, session.mark),
  ]);
  return updateSession(project.root, session, {
    mark: { ...mark, earlier },
    completed: isProven ? run.id : undefined,
    proof: isProven ? proofOf(run) : undefined,
    run: undefined,
    through: undefined,
    letGo: undefined,
  });
}

/** At a typed prompt. What the user changed since the last turn is theirs, unless it lies on top of unproven work. */
export async function startTurn(project: Project, joined: Session): Promise<Session> {
  const { root } = project;
  const session = await settleSession(project, joined);
  const wasCutShort = hasWritten(root, session.id);
  const isOpen = ownsUnfinished(session.id, await drivenRun(project, session));
  const mark = await takeMark(project);
  rmSync(sessionFile(root, session.id, "blocks"), { force: true });
  if (isOpen || ((wasCutShort || session.letGo) && !(await isProven(project, session)))) {
    const letGo = session.letGo && !wasCutShort ? { ...session.letGo, tree: mark.tree } : session.letGo;
    return updateSession(root, session, { letGo, completed: undefined, proof: undefined });
  }
  rmSync(sessionFile(root, session.id, "wrote"), { force: true });
  const newest = newestRunId(project);
  const areAnswered = session.letGo !== undefined || newest !== session.promptsAfter;
  return updateSession(root, session, {
    mark: { ...mark, earlier: session.mark.earlier },
    prompts: areAnswered ? undefined : session.prompts?.slice(-LEAD_UP),
    promptsAfter: newest,
    letGo: undefined,
    completed: undefined,
    proof: undefined,
    run: undefined,
  });
}

export async function isAtMark(project: Project, { mark }: Session, tree: string): Promise<boolean> {
  return tree === mark.tree || tree === (await baseOf(project, mark)).tree;
}

function proofOf({ id, project, artifacts }: ForgeState): Session["proof"] {
  const journal = `${project.config.evidenceDir}/runs/${id}/journal.jsonl`;
  return { ...Object.fromEntries(artifacts), ...readControls(project.root, [journal]) };
}

async function isProven(project: Project, session: Session): Promise<boolean> {
  if (await isAtMark(project, session, await workingTree(project))) return true;
  return (await (await import("../gate/verify.ts")).verify(project)).ok;
}

/** The machines are loaded only for a session that has a run. One that is damaged or gone is for `verify` to report. */
async function drivenRun(project: Project, { run }: Session): Promise<ForgeState | undefined> {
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
