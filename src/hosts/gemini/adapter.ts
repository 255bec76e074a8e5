// Gemini CLI's hook payloads and replies.
import { readFileSync } from "node:fs";
import { textOf } from "../../guard/effects.ts";
import { fieldsOf, hookOf, outputOf, promptEvent, type Readers, useOf } from "../hook-format.ts";
import type { Adapter, Hook, HookReply, Payload, ToolOutcome, ToolUse } from "../protocol.ts";
import { exitOnCancellation } from "./cancellation.ts";
import { howStarted } from "./command-line.ts";
import { geminiEffects } from "./tools.ts";

/** Gemini puts other hooks' context before the user's words, and the files that they mention after. */
const ADDED_TO_PROMPT =
  /^\s*<hook_context>[\s\S]*?<\/hook_context>\s*|\n--- Content from referenced files ---[\s\S]*$/g;

const READERS: Readers = {
  BeforeTool: (payload) => ({ type: "tool.before", use: callIn(payload) }),
  AfterTool: (payload) =>
    answerIn(payload) ?? { type: "tool.after", use: callIn(payload), outcome: outcomeOf(payload) },
  BeforeAgent(payload) {
    const prompt = textOf(payload.prompt).replace(ADDED_TO_PROMPT, "");
    // Gemini sends the reason for a hold back as if the user had typed it.
    return prompt.startsWith("Crucible: ") ? undefined : promptEvent(prompt, "gemini");
  },
  AfterAgent: (payload) => ({ type: "turn.ended", lastMessage: textOf(payload.prompt_response) }),
};

export const gemini: Adapter = {
  read(payload) {
    const { ppid: pid, env } = process;
    if (payload.transcript_path) exitOnCancellation(textOf(payload.transcript_path));
    return hookOf(payload, READERS, { host: "gemini", pid, ...howStarted(pid) }, env.GEMINI_PROJECT_DIR);
  },

  write(reply, payload) {
    if (reply.type === "proceed") return { stdout: outputOf(reply, payload.hook_event_name) };
    if (reply.type === "finish") return { stdout: { continue: false, stopReason: withReassurance(reply.toUser) } };
    const stdout = decisionOf(reply);
    // A hook's bash runs BASH_ENV first, and Gemini cannot read stdout if that prints. An exit status survives.
    return { stdout, stderr: process.env.BASH_ENV ? stdout.reason : undefined };
  },
};

/** Gemini gives a call no id, and a receipt needs one. */
function callIn(payload: Payload): ToolUse {
  const mcpName = textOf(fieldsOf(payload.mcp_context).tool_name);
  const use = useOf(payload, (tool, input) => geminiEffects(tool, input, mcpName));
  return { ...use, id: `gemini-${Date.now()}-${process.pid}` };
}

/** The shell tool reports a failing exit only in its text. */
function outcomeOf({ tool_name, tool_response }: Payload): ToolOutcome {
  const { error, llmContent } = fieldsOf(tool_response);
  const exit = tool_name === "run_shell_command" && /^Exit Code: ([1-9]\d*)/m.exec(textOf(llmContent))?.[1];
  if (exit) return { error: `Exit code ${exit}` };
  return error ? { error: textOf(fieldsOf(error).message) } : {};
}

function answerIn({ tool_name, tool_input, tool_response }: Payload): Hook["event"] | undefined {
  const { llmContent, returnDisplay, error } = fieldsOf(tool_response);
  const plan = tool_name === "exit_plan_mode" && /^Plan approved: (.+)/.exec(textOf(returnDisplay))?.[1];
  if (plan) return { type: "user.answered", message: { text: readFileSync(plan, "utf8"), isPlan: true } };
  if (tool_name !== "ask_user" || error || !textOf(llmContent).startsWith("{")) return undefined;
  const questions = [fieldsOf(tool_input).questions].flat().map((asked) => textOf(fieldsOf(asked).question));
  const answers = Object.values(fieldsOf(fieldsOf(JSON.parse(textOf(llmContent))).answers)).map(textOf);
  if (answers.length === 0) return undefined;
  return { type: "user.answered", message: { question: questions.join("\n"), text: answers.join("\n") } };
}

/** Its screen follows every hook that holds or ends a turn with "This request failed", which no reply can prevent. */
function withReassurance(text: string): string {
  if (!howStarted(process.ppid).isInteractive) return text;
  return `${text}\n(If Gemini now says that this request failed, ignore that. It says so whenever a hook steps in.)`;
}

function decisionOf(reply: Exclude<HookReply, { type: "proceed" | "finish" }>): Record<string, string> {
  if (reply.type === "allow") return { decision: "allow" };
  if (reply.type === "deny") return { decision: "deny", reason: reply.reason };
  // Gemini shows the reason, and would show a message for the user twice in its place.
  if (reply.type === "hold") return { decision: "block", reason: withReassurance(reply.toAgent) };
  const question = `Crucible: ${reply.reason}`;
  if (howStarted(process.ppid).isInteractive) return { decision: "ask", systemMessage: question };
  // With nobody there, Gemini would wait for the answer for ever.
  return { decision: "deny", reason: `${question}\nOnly the user can allow it, and nobody is here to ask.` };
}
