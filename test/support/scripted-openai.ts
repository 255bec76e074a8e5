import { randomUUID } from "node:crypto";
import { type Protocol, type Script, startScriptedServer, TOKENS, textOf, wordsOf } from "./scripted-server.ts";

const isFromModel = (item) => item.role === "assistant" || item.type?.endsWith("_call");

const responsesApi: Protocol = {
  context(body) {
    const first = body.input.findIndex(isFromModel);
    const opening = first === -1 ? body.input : body.input.slice(0, first);
    const said = (by) => opening.filter(({ role }) => role === by).map(({ content }) => textOf(content));
    return {
      system: [body.instructions ?? "", ...said("developer")].join("\n"),
      firstMessage: said("user").join("\n"),
      toolResults: body.input
        .slice(body.input.findLastIndex(isFromModel) + 1)
        .filter((item) => item.type?.endsWith("_call_output"))
        .map(({ output }) => textOf(output)),
      turn: body.input.filter(isFromModel).length,
      tools: [body, ...body.input].flatMap(({ tools = [] }) => tools).map((tool) => tool.name ?? tool.type),
      model: body.model,
      body,
    };
  },

  events(reply) {
    const id = randomUUID();
    const usage = {
      input_tokens: TOKENS.input,
      output_tokens: TOKENS.output,
      total_tokens: TOKENS.input + TOKENS.output,
    };
    return [
      { type: "response.output_item.done", item: itemOf(reply, id) },
      { type: "response.completed", response: { id, usage } },
    ];
  },

  error: (_status, message) => ({ error: { message } }),
};

function itemOf(reply, id) {
  if (!reply.tool)
    return { type: "message", role: "assistant", content: [{ type: "output_text", text: wordsOf(reply) }] };
  const call = { call_id: id, name: reply.tool };
  return typeof reply.input === "string"
    ? { ...call, type: "custom_tool_call", input: reply.input }
    : { ...call, type: "function_call", arguments: JSON.stringify(reply.input) };
}

/** A model behind OpenAI's Responses API. Tools: exec_command with `{ cmd }`, apply_patch with the patch as a string. */
export const scriptedOpenai = (script: Script, onFinished?) => startScriptedServer(responsesApi, script, onFinished);
