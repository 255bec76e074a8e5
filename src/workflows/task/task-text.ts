// The text of a task: that of work which takes refused work in, and that of work which was given none.
import type { ForgeOptions } from "../../../machines/forge/records.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { redactInstructions } from "../../evidence/redaction.ts";
import { UNSTATED } from "../../../machines/forge/title.ts";
import { git, toText, unlessGitFails } from "../../git/git.ts";
import type { Project } from "../../project/project.ts";

const MOST_CHARACTERS = 8000;

export const MAX_TASK_BYTES = 100 * 1024;

const TAKEN_IN =
  "\n\nThe work includes an earlier attempt, which was refused. Where the above does not overrule it, its task stands:\n\n";

/** No task at all means the same one. */
export function isSameTask(stated: string, task: string): boolean {
  return stated.trim() === "" || `${task}${TAKEN_IN}`.startsWith(`${redactInstructions(stated)}${TAKEN_IN}`);
}

/** The new words come first, so that a title is never taken from an earlier conversation. */
export function taskOnTopOf({ project, context }: ForgeState, stated: string, options: ForgeOptions): string {
  if (isSameTask(stated, context.task)) return context.task;
  // A pull request's description replaces the last one, and a conversation may go back to where the work began.
  const [opening = ""] = context.task.split("\n", 1);
  if (project.target || (options.fromConversation && redactInstructions(stated).includes(opening))) return stated;
  const room = MAX_TASK_BYTES - Buffer.byteLength(stated + TAKEN_IN);
  return room > 0 ? stated + TAKEN_IN + Buffer.from(context.task).toString("utf8", 0, room) : stated;
}

/** The task of a `prove` that was given none, or only a `description`: what the work's own commit messages say. */
export async function taskFromCommits(project: Project, since: string | null, description = ""): Promise<string> {
  const log = ["log", "--no-show-signature", "--no-merges", "--first-parent", "--reverse", "--format=%B"];
  const messages = toText(
    (since && (await unlessGitFails(git(project, [...log, `${since}..HEAD`, "--"])))) || "",
  ).trim();
  const opening = description ? `${description}\n\n` : `${UNSTATED} `;
  return (messages ? `${opening}Its commits say:\n\n${messages.slice(0, MOST_CHARACTERS)}` : opening).trim();
}
