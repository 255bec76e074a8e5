// Every event but a plain tool call. Each handler is loaded only when its event comes.
import "./no-jit.ts";
import { readSession, updateSession } from "../../session/sessions.ts";
import { UserError } from "../../errors.ts";
import { arrivalOf, payloadSchema } from "./payload.ts";
import type { Reply } from "./replies.ts";
import type { Site } from "./site.ts";

/** `site` is undefined where Crucible is off. The user's own commands are heard there too. */
export async function answerEvent(raw: object, site: Site | undefined): Promise<Reply> {
  const isCommand = "hook_event_name" in raw && raw.hook_event_name === "UserPromptExpansion";
  // An agent that the engine started is guarded, but has no turn to prove and no user who types.
  if (process.env.CRUCIBLE_ROLE || !(site || isCommand)) return {};
  const { data: payload, error } = payloadSchema.safeParse(raw);
  if (!payload) {
    const faults = error.issues.map(({ path, message }) => `${path.join(".")} (${message})`);
    throw new UserError(`The hook's payload has a missing or unusable ${faults.join(", ")}.`);
  }
  if (isCommand || !site) return (await import("./slash-commands.ts")).onSlashCommand(payload, site);
  switch (payload.hook_event_name) {
    case "Stop":
      return (await import("./stop.ts")).onStop(payload, site);
    case "SessionStart": {
      const { openProject } = await import("../../project/project.ts");
      const { joinSession } = await import("../../session/session-marks.ts");
      await joinSession(await openProject(site.root), arrivalOf(payload));
      return {};
    }
    case "SessionEnd": {
      const session = readSession(site.root, payload.session_id);
      if (session) updateSession(site.root, session, { pid: undefined, endedIn: session.pid });
      return {};
    }
    case "UserPromptSubmit":
      return (await import("./prompts.ts")).onPrompt(payload, site);
    default:
      return (await import("./subagents.ts")).onSubagentEvent(payload, site);
  }
}
