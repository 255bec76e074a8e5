import { type Protocol, type Script, startScriptedServer, TOKENS, textOf, wordsOf } from "./scripted-server.ts";

const STATUSES = { 400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 429: "RESOURCE_EXHAUSTED" };

const generateContentApi: Protocol = {
  context(body, url) {
    const roles = body.contents.map(({ role }) => role);
    const opening = roles.includes("model") ? body.contents.slice(0, roles.indexOf("model")) : body.contents;
    return {
      system: textOf(body.systemInstruction?.parts),
      firstMessage: opening.map(({ parts }) => textOf(parts)).join("\n"),
      toolResults: body.contents
        .slice(roles.lastIndexOf("model") + 1)
        .flatMap(({ parts }) => parts)
        .filter((part) => part.functionResponse)
        .map(({ functionResponse: { response } }) => response.output ?? response.error),
      turn: roles.filter((role) => role === "model").length,
      tools: (body.tools ?? []).flatMap((tool) => tool.functionDeclarations ?? []).map(({ name }) => name),
      model: /models\/([^:]+)/.exec(url)?.[1] ?? "",
      body,
    };
  },

  events(reply) {
    const part = reply.tool ? { functionCall: { name: reply.tool, args: reply.input } } : { text: wordsOf(reply) };
    return [
      {
        candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }],
        usageMetadata: {
          promptTokenCount: TOKENS.input,
          candidatesTokenCount: TOKENS.output,
          totalTokenCount: TOKENS.input + TOKENS.output,
        },
      },
    ];
  },

  error: (code, message) => ({ error: { code, status: STATUSES[code] ?? "INTERNAL", message } }),
};

/** A model behind the Gemini API. Tools: read_file, write_file, replace, grep_search, run_shell_command and so on. */
export const scriptedGemini = (script: Script, onFinished?) =>
  startScriptedServer(generateContentApi, script, onFinished);
