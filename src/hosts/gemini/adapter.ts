// Gemini CLI's hook payloads and replies.
import { readFileSync } from "node:fs";
import { textOf } from "../../guard/effects.ts";
import type { HostSession } from "../../session/host-session.ts";
import { promptEvent } from "../prompt-events.ts";
import type { Adapter, Hook, Payload, HookReply, ToolUse } from "../protocol.ts";
import type { ToolOutcome } from "../receipts.ts";
import { exitOnCancellation } from "./cancellation.ts";
import { howStarted } from "./command-line.ts";
import { geminiEffects } from "./tools.ts";

/** Gemini puts other hooks' context before the user's words, and the files that they mention after. */
const ADDED_TO_PROMPT =
  /^\s*<hook_context>[\s\S]*?<\/hook_context>\s*|\n--- Content from referenced files ---[\s\S]*$/g;

const fieldsOf = (value: unknown): Payload => ({ ...(value as object) });

export const gemini: Adapter = {
  read(payload) {
    const cwd = textOf(payload.cwd) || process.cwd();
    const event = eventOf(payload);
    if (payload.transcript_path) exitOnCancellation(textOf(payload.transcript_path));
    return (
      event && { event, hostSession: hostSessionOf(payload), cwd, startedIn: process.env.GEMINI_PROJECT_DIR ?? cwd }
    );
  },

  write(reply) {
    const stdout = outputOf(reply);
    // A hook's bash runs BASH_ENV first, and Gemini cannot read stdout if that prints. An exit status survives.
    const objection = process.env.BASH_ENV && stdout && "reason" in stdout ? String(stdout.reason) : undefined;
    return { stdout, stderr: objection };
  },
};

function eventOf(payload: Payload): Hook["event"] | undefined {
  switch (payload.hook_event_name) {
    case "BeforeTool":
      return { type: "tool.before", use: useOf(payload) };
    case "AfterTool":
      return answerIn(payload) ?? { type: "tool.after", use: useOf(payload), outcome: outcomeOf(payload) };
    case "SessionStart":
      return { type: "session.started" };
    case "SessionEnd":
      return { type: "session.ended" };
    case "BeforeAgent": {
      const prompt = textOf(payload.prompt).replace(ADDED_TO_PROMPT, "");
      // Gemini sends the reason for a hold back as if the user had typed it.
      return prompt.startsWith("Crucible: ") ? undefined : promptEvent(prompt, "gemini");
    }
    case "AfterAgent":
      return { type: "turn.ended", lastMessage: textOf(payload.prompt_response) };
    default:
      return undefined;
  }
}

/** Gemini gives a call no id, and a receipt needs one. */
function useOf({ tool_name, tool_input, mcp_context }: Payload): ToolUse {
  const tool = textOf(tool_name);
  const input = fieldsOf(tool_input);
  const effects = geminiEffects(tool, input, textOf(fieldsOf(mcp_context).tool_name));
  return { tool, input, effects, id: `gemini-${Date.now()}-${process.pid}` };
}

/** The shell tool reports a failing exit only in its text. */
function outcomeOf({ tool_name, tool_response }: Payload): ToolOutcome {
  const { error, llmContent } = fieldsOf(tool_response);
  const exit = tool_name === "run_shell_command" && /^Exit Code: ([1-9]\d*)/m.exec(textOf(llmContent))?.[1];
  if (exit) return { outcome: "failed", error: `Exit code ${exit}` };
  return error ? { outcome: "failed", error: textOf(fieldsOf(error).message) } : { outcome: "succeeded" };
}

/** What the user said through a tool's dialog: the plan that they approved, or their answers. */
function answerIn({ tool_name, tool_input, tool_response }: Payload): Hook["event"] | undefined {
  const { llmContent, returnDisplay, error } = fieldsOf(tool_response);
  const plan = tool_name === "exit_plan_mode" && /^Plan approved: (.+)/.exec(textOf(returnDisplay))?.[1];
  if (plan) return { type: "plan.approved", plan: readFileSync(plan, "utf8") };
  if (tool_name !== "ask_user" || error || !textOf(llmContent).startsWith("{")) return undefined;
  const questions = [fieldsOf(tool_input).questions].flat().map((asked) => textOf(fieldsOf(asked).question));
  const answers = Object.values(fieldsOf(fieldsOf(JSON.parse(textOf(llmContent))).answers)).map(textOf);
  if (answers.length === 0) return undefined;
  return { type: "question.answered", question: questions.join("\n"), answer: answers.join("\n") };
}

function hostSessionOf(payload: Payload): HostSession {
  return {
    id: textOf(payload.session_id) || "unnamed",
    host: "gemini",
    pid: process.ppid,
    ...howStarted(process.ppid),
    origin: "cli",
    isSuccessor: payload.source === "clear",
  };
}

/** Its screen follows every hook that holds or ends a turn with "This request failed", which no reply can prevent. */
function withReassurance(text: string): string {
  if (!howStarted(process.ppid).isInteractive) return text;
  return `${text}\n(If Gemini now says that this request failed, ignore that. It says so whenever a hook steps in.)`;
}

function outputOf(reply: HookReply): object | undefined {
  switch (reply.type) {
    case "proceed":
      if (!reply.toUser && !reply.toAgent) return undefined;
      return { systemMessage: reply.toUser, hookSpecificOutput: reply.toAgent && { additionalContext: reply.toAgent } };
    case "allow":
      return { decision: "allow" };
    case "deny":
      return { decision: "deny", reason: reply.reason };
    // With nobody there, Gemini would wait for the answer for ever.
    case "ask":
      return howStarted(process.ppid).isInteractive
        ? { decision: "ask", systemMessage: `Crucible: ${reply.reason}` }
        : {
            decision: "deny",
            reason: `Crucible: ${reply.reason}\nOnly the user can allow it, and nobody is here to ask.`,
          };
    case "hold":
      // Gemini shows the reason, and would show a message for the user twice in its place.
      return { decision: "block", reason: withReassurance(reply.toAgent) };
    case "finish":
      return { continue: false, stopReason: withReassurance(reply.toUser) };
  }
}
