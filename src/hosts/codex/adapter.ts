// Codex's hook payloads and replies. Its hooks are not told how a tool call ended, so only denials leave a receipt.
import { textOf } from "../../guard/effects.ts";
import { hookOf, outputOf, promptEvent, type Readers, useOf } from "../hook-format.ts";
import type { Adapter } from "../protocol.ts";
import { codexEffects } from "./tools.ts";
import { isAttended, proposedPlan } from "./transcript.ts";

/** What Codex sends in the user's name when they approve a plan. */
const PLAN_APPROVAL = "Implement the plan.";
/** The hook has noted `crucible next --ask` already, and Codex's shell may have no `crucible` on its PATH. */
const ASKING = { permissionDecision: "allow", updatedInput: { command: "echo Ask now, and end your turn." } };
const ASK_THE_USER = "Only the user can allow it. Ask them to type it as $crucible:<command>.";

const READERS: Readers = {
  PreToolUse: (payload) => ({ type: "tool.before", use: useOf(payload, codexEffects) }),
  UserPromptSubmit({ prompt, transcript_path }) {
    const plan = prompt === PLAN_APPROVAL && proposedPlan(textOf(transcript_path));
    return promptEvent(plan ? `${PLAN_APPROVAL}\n\n${plan}` : textOf(prompt), "codex");
  },
  Stop: (payload) => ({ type: "turn.ended", lastMessage: textOf(payload.last_assistant_message) }),
};

export const codex: Adapter = {
  read(payload) {
    // A subagent's prompts are the agent's words, and its turns are part of the agent's.
    if (payload.agent_id && payload.hook_event_name !== "PreToolUse") return undefined;
    // There is no `pid`, since sessions share one background server.
    return hookOf(payload, READERS, { host: "codex", isInteractive: isAttended(textOf(payload.transcript_path)) });
  },

  // It starts a hook in the user's shell, and cannot read stdout if that has printed anything. An exit status survives.
  write(reply, { hook_event_name: hookEventName }) {
    if (reply.type === "allow") return { stdout: { hookSpecificOutput: { hookEventName, ...ASKING } } };
    if (reply.type === "hold") {
      const { toAgent: reason, toUser: systemMessage } = reply;
      return { stdout: { decision: "block", reason, systemMessage }, stderr: reason };
    }
    if (!("reason" in reply)) return { stdout: outputOf(reply, hookEventName) };
    // Codex would take "ask" for no objection, and run the call.
    const reason = reply.type === "ask" ? `Crucible: ${reply.reason}\n${ASK_THE_USER}` : reply.reason;
    return { stdout: outputOf({ type: "deny", reason }, hookEventName), stderr: reason };
  },
};
