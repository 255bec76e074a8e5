// The task of work that takes refused work in.
import type { ForgeOptions } from "../../../machines/forge/records.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { redactInstructions } from "../../evidence/redaction.ts";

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
