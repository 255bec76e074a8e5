// Codex's hook payloads and replies. Its hooks are not told how a tool call ended, so only denials leave a receipt.
import { textOf } from "../../guard/effects.ts";
import type { HostSession } from "../../session/host-session.ts";
import { promptEvent } from "../prompt-events.ts";
import type { Adapter, Hook, HookReply, Payload } from "../protocol.ts";
import { codexEffects } from "./tools.ts";
import { isAttended, proposedPlan } from "./transcript.ts";

/** What Codex sends in the user's name when they approve a plan. */
const PLAN_APPROVAL = "Implement the plan.";

export const codex: Adapter = {
  read(payload) {
    const cwd = textOf(payload.cwd) || process.cwd();
    const event = eventOf(payload);
    return event && { event, hostSession: hostSessionOf(payload), cwd, startedIn: cwd };
  },

  write(given, payload) {
    // Codex would take "ask" for no objection, and run the call.
    const reply = given.type === "ask" ? denialFor(given.reason) : given;
    // It starts a hook in the user's shell, and cannot read stdout if that has printed anything. An exit status survives.
    return {
      stdout: outputOf(reply, textOf(payload.hook_event_name)),
      stderr: reply.type === "hold" ? reply.toAgent : reply.type === "deny" ? reply.reason : undefined,
    };
  },
};

function eventOf(payload: Payload): Hook["event"] | undefined {
  const agentId = textOf(payload.agent_id) || undefined;
  if (payload.hook_event_name === "PreToolUse") {
    const tool = textOf(payload.tool_name);
    const input = { ...(payload.tool_input as object) };
    const use = { tool, input, effects: codexEffects(tool, input), id: textOf(payload.tool_use_id), agentId };
    return { type: "tool.before", use };
  }
  // A subagent's prompts are the agent's words, and its turns are part of the agent's.
  if (agentId) return undefined;
  switch (payload.hook_event_name) {
    case "SessionStart":
      return { type: "session.started" };
    case "SessionEnd":
      return { type: "session.ended" };
    case "UserPromptSubmit": {
      const prompt = textOf(payload.prompt);
      const plan = prompt === PLAN_APPROVAL && proposedPlan(textOf(payload.transcript_path));
      return promptEvent(plan ? `${prompt}\n\n${plan}` : prompt, "codex");
    }
    case "Stop":
      return { type: "turn.ended", lastMessage: textOf(payload.last_assistant_message) };
    default:
      return undefined;
  }
}

/** There is no `pid`, since sessions share one background server. */
function hostSessionOf(payload: Payload): HostSession {
  return {
    id: textOf(payload.session_id) || "unnamed",
    host: "codex",
    model: textOf(payload.model) || undefined,
    isInteractive: isAttended(textOf(payload.transcript_path)),
    origin: "cli",
    isSuccessor: payload.source === "clear" || payload.source === "compact",
  };
}

function denialFor(question: string): HookReply & { type: "deny" } {
  const reason = `Crucible: ${question}\nOnly the user can allow it. Ask them to type it as $crucible:<command>.`;
  return { type: "deny", reason };
}

function outputOf(reply: Exclude<HookReply, { type: "ask" }>, hookEventName: string): object | undefined {
  const specific = (output: object): object => ({ hookSpecificOutput: { hookEventName, ...output } });
  switch (reply.type) {
    case "proceed":
      if (!reply.toUser && !reply.toAgent) return undefined;
      return { systemMessage: reply.toUser, ...(reply.toAgent && specific({ additionalContext: reply.toAgent })) };
    // The hook has noted `crucible next --ask` already, and Codex's shell may have no `crucible` on its PATH.
    case "allow":
      return specific({ permissionDecision: "allow", updatedInput: { command: "echo Ask now, and end your turn." } });
    case "deny":
      return specific({ permissionDecision: "deny", permissionDecisionReason: reply.reason });
    case "hold":
      return { decision: "block", reason: reply.toAgent, systemMessage: reply.toUser };
    case "finish":
      return { continue: false, stopReason: reply.toUser };
  }
}
