import { delimiter, join } from "node:path";
import { writeFileSync } from "node:fs";
import type { Call } from "../../machines/schemas/results.ts";
import { BUILTIN, programOf } from "../../machines/schemas/roles.ts";
import { redact } from "../evidence/redaction.ts";
import { messageOf } from "../errors.ts";
import { pluginRoot } from "../project/installation.ts";
import { findProgram } from "../process/find-program.ts";
import { runProcess } from "../process/processes.ts";
import { withScratchFolder } from "../process/scratch-folders.ts";
import { agy } from "./backends/agy.ts";
import type { AgentRequest, Backend, BackendRequest, CallUsage } from "./backends/backend.ts";
import { claude } from "./backends/claude.ts";
import { cmd } from "./backends/cmd.ts";
import { codex } from "./backends/codex.ts";
import { inDisposableCopy } from "./backends/disposable-copy.ts";
import { explainError, type Failure, OVERSIZED_FIX, quote } from "./backends/failure.ts";
import { gemini } from "./backends/gemini.ts";
import { parseReply } from "./reply.ts";

export type { AgentRequest, Failure };

export type AgentAnswer<Reply> = { call: Call } & ({ ok: true; reply: Reply } | { ok: false; failure: Failure });

/** What the agent said last, or why there is nothing. */
export type TextOrFailure = { usage?: CallUsage } & ({ text: string } | { failure: Failure });

const BACKENDS = new Map(Object.entries({ claude, codex, gemini, agy, cmd }));
const MAX_OUTPUT_BYTES = 32_000_000;
const COMMAND_NOT_FOUND = 127;

/** Asks an agent once, by default through its program. Whatever goes wrong comes back as a failure; only an abort rejects. */
export async function callAgent<Reply>(request: AgentRequest<Reply>, hear = askOrPassOn): Promise<AgentAnswer<Reply>> {
  request.signal?.throwIfAborted();
  const started = performance.now();
  const heard = await hear(request);
  request.signal?.throwIfAborted();
  const ms = Math.round(performance.now() - started);
  const call = { role: request.role, backend: heard.backend, ms, ...heard.usage };
  if ("failure" in heard) return { call, ok: false, failure: heard.failure };
  const parsed = parseReply(heard.text, request.schema);
  if (parsed.ok) return { call, ...parsed };
  const message = `${quote(parsed.problem)}. It must be one JSON object in the role's reply format.`;
  return { call, ok: false, failure: { kind: "malformed", message, text: redact(heard.text) } };
}

/** Whether the backend's program is on PATH. That does not show that it is signed in. */
export function isInstalled(backend: string): boolean {
  const name = programOf(backend);
  return backend === BUILTIN || name === "cmd" || (BACKENDS.has(name) && findProgram(name) !== undefined);
}

/** The key that marks this backend's failed calls in JSON output. */
export function errorSentinel(backend: string): string {
  const name = BACKENDS.has(programOf(backend)) ? programOf(backend) : "crucible";
  return `_${name === "agy" ? "antigravity" : name}_error`;
}

/** Gemini CLI turns personal accounts away, and the same account works in its successor. Their models' names differ. */
async function askOrPassOn(request: AgentRequest<unknown>): Promise<TextOrFailure & { backend: string }> {
  const heard = { ...(await ask(request)), backend: request.backend };
  const successor = BACKENDS.get(programOf(request.backend))?.successor;
  if (!("failure" in heard) || heard.failure.kind !== "auth" || !successor || !isInstalled(successor)) return heard;
  const second = await ask({ ...request, backend: successor });
  if (!("failure" in second)) return { ...second, backend: successor };
  const message = `${request.backend} could not sign in, and in its place ${second.failure.message}`;
  return { ...second, backend: successor, failure: { ...second.failure, message } };
}

async function ask(request: AgentRequest<unknown>): Promise<TextOrFailure> {
  const name = programOf(request.backend);
  const argument = request.backend.slice(`${name}:`.length);
  const backend = BACKENDS.get(name);
  if (!backend) return failed("missing", `${quote(name)} is no agent. Use one of: ${[...BACKENDS.keys()].join(", ")}.`);
  if (!isInstalled(name)) return failed("missing", `${name} is not on PATH. ${backend.howToInstall}`);
  return withScratchFolder((scratch) => {
    const write = (file: string, text: string): string => {
      writeFileSync(join(scratch, file), text);
      return join(scratch, file);
    };
    const job = { ...request, argument, scratch, write };
    return backend.needsCopy && !job.isConfined
      ? inDisposableCopy(job, (cwd) => run(name, backend, { ...job, cwd }))
      : run(name, backend, job);
  }).catch((error: unknown) => failed("error", `${name} failed: ${quote(messageOf(error))}.`));
}

async function run(name: string, backend: Backend, job: BackendRequest): Promise<TextOrFailure> {
  const { args, input, env } = await backend.prepare(job);
  const bytes = Buffer.byteLength(input);
  if (bytes > backend.maxInputBytes) {
    const cause = `The brief has ${bytes} bytes, and ${name} takes ${backend.maxInputBytes} at most.`;
    return failed("oversized", `${cause} ${OVERSIZED_FIX}`);
  }
  const output = await runProcess({
    command: backend === cmd ? "bash" : name,
    args,
    cwd: job.cwd,
    // An agent's `crucible check` must run this very installation, which need not be on the user's PATH.
    env: { ...env, CRUCIBLE_ROLE: job.role, PATH: [join(pluginRoot(), "bin"), process.env.PATH].join(delimiter) },
    input,
    timeoutMs: job.timeoutSeconds * 1000,
    signal: job.signal,
    maxBytes: MAX_OUTPUT_BYTES,
  });
  if (output.timedOut) {
    const fix = "Try again, or raise timeouts.agent in .crucible/config.json.";
    return failed("timeout", `${name} gave no answer within ${job.timeoutSeconds} s and was stopped. ${fix}`);
  }
  if (output.exitCode === COMMAND_NOT_FOUND) {
    return failed("missing", `${name} could not start: ${quote(output.stderr)}. ${backend.howToInstall}`);
  }
  if (output.droppedBytes.stdout > 0) {
    return failed("error", `${name} printed more than ${MAX_OUTPUT_BYTES} bytes, so its reply cannot be read whole.`);
  }
  const report = backend.read(output);
  return "text" in report ? report : { usage: report.usage, failure: explainError(name, backend, report.error) };
}

function failed(kind: Failure["kind"], message: string): TextOrFailure {
  return { failure: { kind, message } };
}
