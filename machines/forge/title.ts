import { JUDGE } from "../schemas/roles.ts";
import type { ForgeContext } from "./context.ts";

export const UNSTATED = "No task was stated. The change must do what it evidently sets out to do, and break nothing.";

const MOST_CHARACTERS = 100;
const MOST_FILES = 3;

/** What a task is called on screen and in git. A conversation is private, so its words never stand in for a title. */
export function titleOf({ plan, votes, task, scan, settings }: ForgeContext): string {
  const judge = [...(votes.judge ?? []), ...(votes.quorum ?? [])].find(({ role }) => role === JUDGE);
  const typed = settings.options.fromConversation || task.startsWith(UNSTATED) ? undefined : task;
  const stated = [plan?.title, judge?.title, typed].find((text) => text?.trim());
  const [line = ""] = (stated ?? changeTo(scan?.size?.paths ?? [])).trim().split(/[\r\n]/, 1);
  const characters = Array.from(line.trim());
  return characters.length > MOST_CHARACTERS ? `${characters.slice(0, MOST_CHARACTERS - 1).join("")}…` : line.trim();
}

function changeTo(paths: string[]): string {
  if (paths.length === 0) return "Unproven work";
  const more = paths.length > MOST_FILES ? ` and ${paths.length - MOST_FILES} more` : "";
  return `Change ${paths.slice(0, MOST_FILES).join(", ")}${more}`;
}
