import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import * as z from "zod";
import type { ForgeState } from "../evidence/current-run.ts";
import { kindOfRun } from "../evidence/run-ids.ts";
import { isRunning } from "../process/is-running.ts";
import { readRecord, writeRecord } from "../project/private-records.ts";
import { HOST_NAMES } from "./host-session.ts";
import { exchangeSchema } from "./conversation.ts";
import { sessionFile, sessionsFolder } from "./session-files.ts";

/** No hook hears of a turn that the user interrupted, so one that began longer ago than this is taken to be over. */
const LONGEST_TURN_MS = 30 * 60 * 1000;

const turnSchema = z.object({
  tree: z.string(),
  commit: z.string().nullable(),
  /** The length of HEAD's reflog, and the time in seconds: what git did after these happened during the session. */
  moves: z.int(),
  at: z.int(),
  /** The commits that were there already, though dated no earlier than `at`. */
  seen: z.array(z.string()).optional(),
  /** When its turn ended, once it has. */
  until: z.int().optional(),
});

const markSchema = turnSchema.extend({
  /** How git's logs stood. */
  logs: z.string().optional(),
  /** The last turns that could write and left nothing in the tree. They may have left commits on another branch. */
  earlier: z.array(turnSchema).optional(),
});

const earlierTaskSchema = z.object({ conversation: z.array(exchangeSchema), files: z.array(z.string()) });

const sessionSchema = z.object({
  id: z.string(),
  host: z.enum(HOST_NAMES).default("claude"),
  model: z.string().optional(),
  /** The host's process, until the session ends. */
  pid: z.int().positive().optional(),
  /** The process that it ended in, where /clear may start its successor. */
  endedIn: z.int().optional(),
  /** The tree from which the session's work is counted. */
  mark: markSchema,
  /** What has been said since the last verdict. */
  conversation: z.array(exchangeSchema).default([]),
  /** The tree when the user last typed, unless that was to answer `crucible next --ask`. */
  turnTree: z.string().optional(),
  /** The config's hash when the user last typed. */
  config: z.string().optional(),
  /** The gate's folder was there when the user last typed, so removing it does not switch the gate off. */
  hadGate: z.boolean().optional(),
  /** The last task that was proved. */
  proved: earlierTaskSchema.optional(),
  /** The last task that ended refused, and the mark that it started from. */
  refused: earlierTaskSchema.extend({ run: z.string(), mark: markSchema }).optional(),
  /** A shell that may write was still running when the last turn ended. */
  background: z.boolean().optional(),
  isPaused: z.boolean().optional(),
  /** The run that it last drove, until that completes, is abandoned, or is left refused. */
  run: z.string().optional(),
  /** The user has said more since that run was last driven. */
  hasSpoken: z.boolean().optional(),
  /** A command that the user typed left that run in the agent's hands. */
  isOrdered: z.boolean().optional(),
  /** The run whose plan the agent was given to carry out. */
  executing: z.string().optional(),
  /** The key of the phase that the run is to stop after. */
  through: z.string().optional(),
  /** The run that it has completed since the user last typed. */
  completed: z.string().optional(),
  /** The tree on which a turn last ended as not complete. */
  notCompleteOn: z.string().optional(),
});

export type Mark = z.infer<typeof markSchema>;
export type Session = z.infer<typeof sessionSchema>;

export function readSession(root: string, id: string): Session | undefined {
  return readRecord(sessionFile(root, id, "record"), sessionSchema);
}

/** The session that this host process served last. */
export function lastSessionIn(root: string, pid: number): Session | undefined {
  return sessionsIn(root).find((session) => (session.pid ?? session.endedIn) === pid);
}

/** Newest first. `since` leaves out those that have not been heard from since that time. */
export function sessionsIn(root: string, since = 0): Session[] {
  const folder = sessionsFolder(root);
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.endsWith(".json"))
    .map((name) => `${folder}/${name}`)
    .map((path) => ({ path, at: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .filter(({ at }) => at >= since)
    .sort((a, b) => b.at - a.at)
    .flatMap(({ path }) => readRecord(path, sessionSchema) ?? []);
}

function isInTurn(root: string, { id, pid }: Session): boolean {
  return pid !== undefined && lastMessageOf(root, id) === undefined && isRunning(pid);
}

/** Says which other session is in the middle of a turn that writes here, if one is. Its half-made edits are not for judging. */
export function anotherAtWork(root: string, asker: Session): string | undefined {
  const other = sessionsIn(root, Date.now() - LONGEST_TURN_MS).find(
    (session) => session.pid !== asker.pid && hasWritten(root, session.id) && isInTurn(root, session),
  );
  return other && `The session ${other.id} (process ${other.pid}) is still at work in this checkout.`;
}

/** Lays `changes` over the record as it is on disk now, since hooks and commands both write it. */
export function updateSession(root: string, session: Session, changes: Partial<Session>): Session {
  const updated = { ...(readSession(root, session.id) ?? session), ...changes };
  writeRecord(sessionFile(root, session.id, "record"), updated);
  return updated;
}

/** Missing from when the user types until the agent ends its turn. */
export function lastMessageOf(root: string, id: string): string | undefined {
  const path = sessionFile(root, id, "said");
  return existsSync(path) ? readFileSync(path, "utf8") : undefined;
}

export function hasWritten(root: string, id: string): boolean {
  return existsSync(sessionFile(root, id, "wrote"));
}

export function ownsUnfinished(sessionId: string, run: ForgeState | undefined): boolean {
  return run?.snapshot.status === "active" && run.context.settings.options.session === sessionId;
}

/**
 * Says which live session, other than `asker`, has this forge unfinished, if one does. A proof that was interrupted holds
 * nothing: its work is done, and can be proved again at any time.
 */
export function heldByAnother(run: ForgeState | undefined, asker?: string): string | undefined {
  const owner = run?.context.settings.options.session;
  if (!run || isProof(run) || owner === undefined || owner === asker || !ownsUnfinished(owner, run)) return undefined;
  const pid = readSession(run.project.root, owner)?.pid;
  if (pid === undefined || !isRunning(pid)) return undefined;
  return `The session ${owner} (process ${pid}) holds the unfinished run ${run.id}.`;
}

export function isProof({ id }: ForgeState): boolean {
  return kindOfRun(id) === "prove";
}

/** The session whose agent started this process from its shell, if Crucible's hooks know it. */
export function sessionOfShell(root: string): Session | undefined {
  const { CRUCIBLE_ROLE, CODEX_SESSION_ID, CLAUDE_CODE_SESSION_ID, GEMINI_CLI } = process.env;
  if (CRUCIBLE_ROLE) return undefined;
  const named = [CODEX_SESSION_ID, CLAUDE_CODE_SESSION_ID].flatMap((id) => (id && readSession(root, id)) || []);
  if (named.length > 0 || !GEMINI_CLI) return named[0];
  // Gemini tells its shell no session id.
  return sessionsIn(root).find((session) => session.host === "gemini" && isInTurn(root, session));
}
