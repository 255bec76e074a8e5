import { releaseOrders } from "../evidence/orders.ts";
import { redactInstructions } from "../evidence/redaction.ts";
import { updateSession } from "../evidence/sessions.ts";
import { joinSession, startTurn } from "../gate/session-marks.ts";
import { openProject } from "../workspace/project.ts";
import { arrivalOf, type Payload } from "./payload.ts";
import type { Reply } from "./replies.ts";
import type { Site } from "./site.ts";

/** Three bytes to a character at most, so this always fits the limit of a task. */
const LONGEST_PROMPT = 33_000;
const MACHINE_MADE = /^\s*<(?:task-notification|teammate-message|agent-message|channel|system-reminder)\b/;

export async function onPrompt(payload: Payload, { root }: Site): Promise<Reply> {
  const { prompt, source = "user", session_id: id } = payload;
  if (MACHINE_MADE.test(prompt) || !["user", "sdk"].includes(source)) {
    const ended = /^\s*<task-notification>\s*<task-id>([^<]+)/.exec(prompt)?.[1];
    if (ended) releaseOrders(root, id, ({ agentId }) => agentId === ended);
    return {};
  }
  const project = await openProject(root);
  const session = await startTurn(project, await joinSession(project, arrivalOf(payload)));
  const task = prompt.startsWith("/crucible:") ? session.prompt : asTask(prompt);
  updateSession(root, session, { prompt: task, typed: undefined });
  return {};
}

function asTask(prompt: string): string {
  const text = redactInstructions(prompt.slice(0, 2 * LONGEST_PROMPT));
  return text.length > LONGEST_PROMPT
    ? `${text.slice(0, LONGEST_PROMPT)}\n[The rest of a longer prompt is cut.]`
    : text;
}
