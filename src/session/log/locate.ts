import { existsSync, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { claudeFolder } from "../../project/claude-folder.ts";
import { UserError } from "../../errors.ts";

export const SESSION_ID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** The log that the user named by file or id; else that of the session we run in; else the project's latest. */
export function locateLog(root: string, given: string | undefined): string {
  if (given !== undefined && statSync(given, { throwIfNoEntry: false })?.isFile()) return resolve(given);
  const projects = join(claudeFolder(), "projects");
  const id = given ?? (process.env.CLAUDE_CODE_SESSION_ID || undefined);
  const log = id === undefined ? latestLog(projects, root) : logOfSession(projects, id);
  if (log) return log;
  throw new UserError(
    id === undefined
      ? `${projects} holds no Claude Code session of this project. Name a log: crucible session-log-audit <file>`
      : `${JSON.stringify(id)} is neither a file nor the id of a session in ${projects}.`,
  );
}

export function subagentLogs(log: string): string[] {
  return logsIn(join(log.replace(/\.jsonl$/, ""), "subagents"));
}

function logOfSession(projects: string, id: string): string | undefined {
  const logs = namesIn(projects).map((folder) => join(projects, folder, `${id}.jsonl`));
  return logs.find((log) => existsSync(log));
}

/** Claude Code names a folder after where the session began, with a dash for all but letters and digits. */
function latestLog(projects: string, root: string): string | undefined {
  const logs = [root, process.cwd()].flatMap((start) => logsIn(join(projects, start.replace(/[^A-Za-z0-9]/g, "-"))));
  return logs.sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs)[0];
}

function logsIn(folder: string): string[] {
  return namesIn(folder).flatMap((name) => (name.endsWith(".jsonl") ? [join(folder, name)] : []));
}

function namesIn(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder).sort() : [];
}
