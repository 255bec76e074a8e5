import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import glob from "fast-glob";
import { claudeFolder } from "../../project/claude-folder.ts";
import { UserError } from "../../errors.ts";

export const SESSION_ID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** The log that the user named by file or id; else that of the session we run in; else the project's latest. */
export function locateLog(root: string, given: string | undefined): string {
  if (given !== undefined && statSync(given, { throwIfNoEntry: false })?.isFile()) return resolve(given);
  const projects = join(claudeFolder(), "projects");
  const id = given ?? (process.env.CLAUDE_CODE_SESSION_ID || undefined);
  const log =
    id === undefined ? latestLog(projects, root) : filesIn(projects, `*/${glob.escapePath(`${id}.jsonl`)}`)[0];
  if (log) return log;
  throw new UserError(
    id === undefined
      ? `${projects} holds no Claude Code session of this project. Name a log: crucible session-log-audit <file>`
      : `${JSON.stringify(id)} is neither a file nor the id of a session in ${projects}.`,
  );
}

export function subagentLogs(log: string): string[] {
  return filesIn(log.replace(/\.jsonl$/, ""), "subagents/*.jsonl");
}

/** Claude Code names a folder after where the session began, with a dash for all but letters and digits. */
function latestLog(projects: string, root: string): string | undefined {
  const logs = [root, process.cwd()].flatMap((start) =>
    filesIn(projects, `${start.replace(/[^A-Za-z0-9]/g, "-")}/*.jsonl`),
  );
  return logs.sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs)[0];
}

function filesIn(cwd: string, pattern: string): string[] {
  return glob.sync(pattern, { cwd, absolute: true, suppressErrors: true }).sort();
}
