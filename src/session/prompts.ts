// What the user has asked for since the last proof. "Yes, do it" is no task without the messages before it.
import { redactInstructions } from "../evidence/redaction.ts";

/** Three bytes to a character at most, so this always fits the limit of a task. */
const LONGEST_TASK = 33_000;
const ROOM_FOR_JOINS = 1500;
/** How many messages from turns that changed nothing are kept. */
export const LEAD_UP = 3;
const MOST_PROMPTS = 12;

/** The first messages say what the work is and the last how it stands, so those between are the ones to go. */
export function withPrompt(earlier: string[] = [], prompt: string): string[] {
  const all = [...earlier, redactInstructions(prompt.slice(0, 2 * LONGEST_TASK))];
  if (all.length > MOST_PROMPTS) all.splice(MOST_PROMPTS / 2, 1);
  let room = all.length > 1 ? LONGEST_TASK - ROOM_FOR_JOINS : LONGEST_TASK;
  let longest = room;
  // Short messages stay whole, and the long ones share what is left.
  for (const [position, length] of all
    .map((text) => text.length)
    .sort((a, b) => a - b)
    .entries()) {
    longest = Math.floor(room / (all.length - position));
    if (length > longest) break;
    room -= length;
  }
  return all.map((text) =>
    text.length > longest ? `${text.slice(0, longest)}\n[The rest of a longer prompt is cut.]` : text,
  );
}

export function taskFrom(prompts: string[]): string {
  const task = prompts.join("\n\nThen the user wrote:\n");
  return prompts.length > 1
    ? `${task}\n\n(These are the user's messages in order. A later one overrides an earlier one, and a question asks for no change.)`
    : task;
}
