import * as z from "zod";
import type { Backend, Invocation, BackendRequest, ProgramOutput, ProgramReply } from "./backend.ts";
import { lastJsonLine, describeExit } from "./output.ts";
import { jsonSchemaOf, wholeBrief } from "./reply-format.ts";

const resultSchema = z.object({
  event: z.literal("result"),
  result: z.object({
    status: z.string(),
    response: z.string().nullish(),
    structured_output: z.unknown().optional(),
    error: z.string().nullish(),
    finished_reason: z.string().nullish(),
    usage: z.object({ input_tokens: z.number(), output_tokens: z.number() }).optional().catch(undefined),
  }),
});

const DEADLINE_MARGIN_SECONDS = 10;

/** Antigravity CLI, from its published protocol: it has never been run against the real program. */
export const agy: Backend = {
  // A longer message silently loses its tail.
  maxInputBytes: 150_000,
  howToInstall: "Install Antigravity CLI 1.1.15 or later from antigravity.google.",
  howToSignIn: "Run `agy` once to sign in.",
  needsCopy: true,
  prepare,
  read,
};

function prepare(job: BackendRequest): Invocation {
  const schemaFile = job.write("schema.json", jsonSchemaOf(job.schema));
  return {
    args: [
      ["--input-format", "stream-json", "--output-format", "stream-json", "--json-schema", schemaFile],
      ["--disable-slash-commands", "--sandbox", "--add-dir", job.cwd],
      // Our own deadline comes first. Older versions would otherwise stop after five minutes.
      ["--print-timeout", `${Math.ceil(job.timeoutSeconds) + DEADLINE_MARGIN_SECONDS}s`],
      job.argument ? ["--model", job.argument] : [],
    ].flat(),
    input: `${JSON.stringify({ event: "user", message: { role: "user", content: wholeBrief(job) } })}\n`,
  };
}

function read(output: ProgramOutput): ProgramReply {
  const result = lastJsonLine(output.stdout, resultSchema)?.result;
  const usage = { inputTokens: result?.usage?.input_tokens, outputTokens: result?.usage?.output_tokens };
  // Older versions report a run that they cut short as a success, and say so only on stderr.
  if (!result || output.exitCode !== 0 || output.stderr.includes("[agy] print timeout")) {
    return { usage, error: [result?.error, describeExit({ ...output, stdout: "" })].filter(Boolean).join(": ") };
  }
  if (result.status !== "SUCCESS" || result.finished_reason) {
    return { usage, error: result.error || `it stopped early (${result.finished_reason || result.status})` };
  }
  return { usage, text: result.structured_output ? JSON.stringify(result.structured_output) : (result.response ?? "") };
}
