import { existsSync } from "node:fs";
import * as z from "zod";
import type { ForgeState } from "./current-run.ts";
import { isRunning } from "./holder.ts";
import { readRecord, writeRecord } from "./private-records.ts";
import { sessionFile } from "./session-places.ts";

const markSchema = z.object({
  tree: z.string(),
  commit: z.string().nullable(),
  /** The length of HEAD's reflog, and the time in seconds: what git did after these happened during the session. */
  moves: z.int(),
  at: z.int(),
});

const sessionSchema = z.object({
  id: z.string(),
  /** The host's process, until the session ends. */
  pid: z.int().positive().optional(),
  /** The tree from which the session's work is counted. */
  mark: markSchema,
  /** What the user last typed. */
  prompt: z.string().optional(),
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

export type Mark = z.infer<typeof markSchema>;
export type Session = z.infer<typeof sessionSchema>;

export function readSession(root: string, id: string): Session | undefined {
  return readRecord(sessionFile(root, id, "record"), sessionSchema);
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
