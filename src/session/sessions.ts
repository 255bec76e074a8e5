import { existsSync, readdirSync, statSync } from "node:fs";
import * as z from "zod";
import type { ForgeState } from "../evidence/current-run.ts";
import { isRunning } from "../project/holder.ts";
import { readRecord, writeRecord } from "../project/private-records.ts";
import { sessionFile, sessionsFolder } from "./session-places.ts";

const stretchSchema = z.object({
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

const markSchema = stretchSchema.extend({
  /** How git's logs stood. */
  logs: z.string().optional(),
  /** The last turns that could write and left nothing in the tree. They may have left commits on another branch. */
  earlier: z.array(stretchSchema).optional(),
});

const sessionSchema = z.object({
  id: z.string(),
  /** The host's process, until the session ends. */
  pid: z.int().positive().optional(),
  /** The process that it ended in, where /clear may start its successor. */
  endedIn: z.int().optional(),
  /** The tree from which the session's work is counted. */
  mark: markSchema,
  /** What the user has typed since the last proof, and the newest run at that time. */
  prompts: z.array(z.string()).optional(),
  promptsAfter: z.string().optional(),
  /** A shell that may write was still running when the last turn ended. */
  background: z.boolean().optional(),
  /** A slash command that the user typed and `crucible next` has yet to carry out. */
  typed: z.object({ command: z.string(), text: z.string() }).optional(),
  /** The run that it last drove, until that completes or is abandoned. */
  run: z.string().optional(),
  /** The key of the phase that this run is to stop after. */
  through: z.string().optional(),
  /** The run that it has completed since the user last typed. */
  completed: z.string().optional(),
  /** The hashes of that run's journal and artifacts. While they hold, Stop need not fold the journal again. */
  proof: z.record(z.string(), z.string()).optional(),
  /** Where things stood when a turn last ended with work unproven. */
  letGo: z.object({ tree: z.string(), progress: z.string() }).optional(),
});

export type Stretch = z.infer<typeof stretchSchema>;
export type Mark = z.infer<typeof markSchema>;
export type Session = z.infer<typeof sessionSchema>;

export function readSession(root: string, id: string): Session | undefined {
  return readRecord(sessionFile(root, id, "record"), sessionSchema);
}

/** The session that this host process served last. */
export function lastSessionIn(root: string, pid: number): Session | undefined {
  const folder = sessionsFolder(root);
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.endsWith(".record"))
    .map((name) => `${folder}/${name}`)
    .map((path) => ({ path, at: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((a, b) => b.at - a.at)
    .map(({ path }) => readRecord(path, sessionSchema))
    .find((session) => (session?.pid ?? session?.endedIn) === pid);
}

/** Lays `changes` over the record as it is on disk now, since hooks and commands both write it. */
export function updateSession(root: string, session: Session, changes: Partial<Session>): Session {
  const updated = { ...(readSession(root, session.id) ?? session), ...changes };
  writeRecord(sessionFile(root, session.id, "record"), updated);
  return updated;
}

export function hasWritten(root: string, id: string): boolean {
  return existsSync(sessionFile(root, id, "wrote"));
}

export function isLive(session: Session | undefined): boolean {
  return session?.pid !== undefined && isRunning(session.pid);
}

export function ownsUnfinished(sessionId: string, run: ForgeState | undefined): boolean {
  return run?.snapshot.status === "active" && run.context.settings.options.session === sessionId;
}

/** Says which live session, other than `asker`, holds this run unfinished, if one does. */
export function heldByAnother(run: ForgeState | undefined, asker?: string): string | undefined {
  const owner = run?.context.settings.options.session;
  if (!run || owner === undefined || owner === asker || !ownsUnfinished(owner, run)) return undefined;
  const session = readSession(run.project.root, owner);
  if (!isLive(session)) return undefined;
  return `Claude Code session ${owner} (process ${session?.pid}) holds the unfinished run ${run.id}.`;
}

/** Changes with every journal event. */
export function progressOf(run: ForgeState | undefined): string {
  return run ? `${run.id}:${run.lines.length}` : "";
}
