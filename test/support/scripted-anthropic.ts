import { randomUUID } from "node:crypto";
import { type Protocol, type Script, startScriptedServer, TOKENS, textOf, wordsOf } from "./scripted-server.ts";

const ERROR_TYPES = { 400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error" };

const messagesApi: Protocol = {
  context(body) {
    const roles = body.messages.map(({ role }) => role);
    const opening = roles.includes("assistant") ? body.messages.slice(0, roles.indexOf("assistant")) : body.messages;
    return {
      system: textOf(body.system),
      firstMessage: opening.map(({ content }) => textOf(content)).join("\n"),
      toolResults: body.messages
        .slice(roles.lastIndexOf("assistant") + 1)
        .flatMap(({ content }) => content)
        .filter((part) => part.type === "tool_result")
        .map(({ content }) => textOf(content)),
      turn: roles.filter((role) => role === "assistant").length,
      tools: (body.tools ?? []).map(({ name }) => name),
      model: body.model,
      body,
    };
  },

  events(reply, { tools, model }) {
    const structured = "json" in reply && tools.includes("StructuredOutput");
    const { tool, input } = structured ? { tool: "StructuredOutput", input: reply.json } : reply;
    const id = randomUUID().replaceAll("-", "");
    const [block, delta] = tool
      ? [
          { type: "tool_use", id: `toolu_${id}`, name: tool, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(input) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text: wordsOf(reply) },
        ];
    const usage = { input_tokens: TOKENS.input, output_tokens: TOKENS.output };
    return [
      {
        type: "message_start",
        message: { id: `msg_${id}`, type: "message", role: "assistant", model, content: [], usage },
      },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: tool ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
  },

  error: (status, message) => ({ type: "error", error: { type: ERROR_TYPES[status] ?? "api_error", message } }),
};

/** A model behind Anthropic's Messages API. Tools: Read, Write, Edit, Grep, Bash and so on. */
export const scriptedAnthropic = (script: Script, onFinished?) => startScriptedServer(messagesApi, script, onFinished);
