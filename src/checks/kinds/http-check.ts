import type { HttpCriterion } from "../../../machines/schemas/plan.ts";
import { redact } from "../../evidence/redaction.ts";
import { messageOf, unlessThrows } from "../../errors.ts";
import { failedBecause, type Observation, type CaptureSection } from "../output/capture.ts";
import { exchange, type LoopbackRequest, type LoopbackResponse } from "./loopback.ts";
import { jsonFaults, type Observed, soughtIn, textFaults } from "./matchers.ts";
import { expand, type PassContext } from "../pass-context.ts";
import { excerpt } from "../output/readable.ts";

/** They say how the response travelled, and nothing about the work. */
const TRANSPORT_HEADERS = new Set(["date", "connection", "keep-alive", "transfer-encoding"]);

/** `fill` is applied to each piece of text, so a value that it brings into a JSON body is escaped. */
function requestOf({ http }: HttpCriterion, fill: (text: string) => string): Required<Omit<LoopbackRequest, "port">> {
  const isJson = http.body !== undefined && typeof http.body !== "string";
  const given = Object.entries(http.headers ?? {}).map(([name, value]) => [name.toLowerCase(), fill(value)]);
  return {
    method: (http.method ?? "GET").toUpperCase(),
    path: fill(http.path),
    headers: { ...(isJson && { "content-type": "application/json" }), ...Object.fromEntries(given) },
    body:
      typeof http.body === "string"
        ? fill(http.body)
        : JSON.stringify(http.body, (_key, value) => (typeof value === "string" ? fill(value) : value)),
  };
}

function headerLines(headers: NodeJS.Dict<string | string[]>, isShown = (_name: string): boolean => true): string[] {
  const shown = Object.entries(headers).filter(([name]) => isShown(name));
  return shown.flatMap(([name, values]) => [values].flat().map((value) => `${name}: ${value}`));
}

function requestSection(check: HttpCriterion): CaptureSection {
  const { method, path, headers, body } = requestOf(check, (text) => text);
  const lines = [`${method} ${path}`, ...headerLines(headers), ...(body === undefined ? [] : ["", body])];
  return { title: "request", text: lines.join("\n"), isWhole: true };
}

function jsonBodyFaults(expected: unknown, { text, truncated, undecodable }: Observed): string[] {
  if (expected === undefined) return [];
  if (undecodable) return [`expected a JSON body, but it cannot be decoded: ${undecodable}`];
  if (truncated) return ["expected a JSON body, got one over 10 MB"];
  const actual: unknown = unlessThrows(() => JSON.parse(text.replace(/^\uFEFF/, "")));
  if (actual === undefined) return [`expected a JSON body, got ${excerpt(text)}`];
  return jsonFaults(expected, actual);
}

function responseFaults({ expect }: HttpCriterion, response: LoopbackResponse, msLeft: number): string[] {
  const wrongStatus = expect.status !== undefined && expect.status !== response.status;
  const faults = wrongStatus ? [`expected status ${expect.status}, got ${response.status}`] : [];
  for (const [name, matcher] of Object.entries(expect.headers ?? {})) {
    const text = response.headers[name.toLowerCase()]?.join("\n") ?? "";
    // Only with its name before it is a header's value recognised as a secret.
    const masked = redact(`${name}: ${text}`);
    const secrets = text.split(/[\n;]/).filter((part) => !masked.includes(part));
    faults.push(...textFaults(`header ${name}`, matcher, { text, truncated: false, secrets }, msLeft));
  }
  return faults.concat(
    jsonBodyFaults(expect.json, response.body),
    textFaults("body", expect.body, response.body, msLeft),
  );
}

export async function runHttpCheck(check: HttpCriterion, context: PassContext): Promise<Observation> {
  const { timeoutSeconds, signal } = context;
  const { service } = check.http;
  const port = context.ports.get(service);
  const sent = requestSection(check);
  if (port === undefined) return failedBecause(`expected a service named ${service}, but the plan has none`, [sent]);
  const started = performance.now();
  const request = { port, ...requestOf(check, (text) => expand(text, context)) };
  const response = await exchange(request, { timeoutMs: timeoutSeconds * 1000, signal }).catch(messageOf);
  signal?.throwIfAborted();
  if (typeof response === "string")
    return failedBecause(`expected a response from ${service}, but ${response}`, [sent]);
  const ms = Math.round(performance.now() - started);
  const asked = Object.keys(check.expect.headers ?? {}).map((name) => name.toLowerCase());
  const headers = headerLines(response.headers, (name) => asked.includes(name) || !TRANSPORT_HEADERS.has(name));
  const sought = soughtIn(check.expect);
  return {
    facts: Object.entries({
      service: `${service}, port ${port}`,
      status: String(response.status),
      duration: `${ms} ms`,
    }),
    sections: [
      sent,
      { title: "headers", text: headers.join("\n") },
      { title: "body", text: response.body.text, droppedBytes: response.body.truncated ? 1 : 0, sought },
    ],
    faults: responseFaults(check, response, timeoutSeconds * 1000 - ms),
  };
}
