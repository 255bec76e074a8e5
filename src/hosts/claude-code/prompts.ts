import { releaseOrders } from "../../session/orders.ts";
import { withPrompt } from "../../session/prompts.ts";
import { updateSession } from "../../session/sessions.ts";
import { joinSession, startTurn } from "../../session/session-marks.ts";
import { openProject } from "../../project/project.ts";
import { arrivalOf, type Payload } from "./payload.ts";
import type { Reply } from "./replies.ts";
import type { Site } from "./site.ts";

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
  const prompts = prompt.startsWith("/crucible:") ? session.prompts : withPrompt(session.prompts, prompt);
  updateSession(root, session, { prompts, typed: undefined });
  return {};
}
