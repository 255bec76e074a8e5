import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** What a scripted model is told about one request. */
interface ModelContext {
  system: string;
  /** All that the user's side said before the model's first turn. */
  firstMessage: string;
  /** The results of the model's last tool calls. */
  toolResults: string[];
  /** How many times the model has spoken in this conversation. */
  turn: number;
  tools: string[];
  model: string;
  /** The request as it came. */
  body: unknown;
}

type ModelReply =
  /** The final answer, in whatever way the program asked for it. claude wants every key of the schema. */
  | { json: unknown }
  | { text: string }
  | { tool: string; input: unknown }
  | { status: number; message?: string }
  | { hang: true };

export type Script = (context: ModelContext) => ModelReply | Promise<ModelReply>;

export interface Protocol {
  context(body, url: string): ModelContext;
  /** The server-sent events of an answer. */
  events(reply, context: ModelContext): object[];
  error(status: number, message: string): object;
}

/** Every scripted answer reports this usage. */
export const TOKENS = { input: 120, output: 30 };

/** A loopback model server that closes when the test ends. A concurrent test passes its own `onTestFinished`. */
export async function startScriptedServer(protocol: Protocol, script: Script, onFinished = onTestFinished) {
  const requests: ModelContext[] = [];
  const scriptErrors: unknown[] = [];

  async function answer(request, response) {
    if (request.method !== "POST") return response.writeHead(404).end();
    // A program that is stopped in the middle of a request sends half a body.
    const body = await json(request).catch(() => undefined);
    if (!body) return response.destroy();
    const context = protocol.context(body, request.url);
    requests.push(context);
    const reply = await script(context);
    if ("hang" in reply) return;
    if ("status" in reply) {
      response.writeHead(reply.status, { "content-type": "application/json" });
      return response.end(JSON.stringify(protocol.error(reply.status, reply.message ?? "scripted failure")));
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of protocol.events(reply, context)) {
      response.write(`${"type" in event ? `event: ${String(event.type)}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  }

  const server = createServer((request, response) => {
    answer(request, response).catch((error) => {
      scriptErrors.push(error);
      response.writeHead(400).end();
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  onFinished(() => {
    close();
    if (scriptErrors.length > 0) throw scriptErrors[0];
  });
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests, close };
}

/** The text of a string or of a list of content parts. */
export function textOf(content): string {
  return typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("\n");
}

export function wordsOf(reply): string {
  return "json" in reply ? JSON.stringify(reply.json) : reply.text;
}
