import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { EnvironmentError } from "../../errors.ts";
import { endStrays, PASS_MARK } from "../../process/strays.ts";
import { pluginRoot } from "../../project/installation.ts";
import { withoutCredentials } from "../../sandbox/environment.ts";
import { launcherAt, type PassLocation } from "../../sandbox/pass-location.ts";
import { registeredSecrets } from "../../evidence/redaction.ts";
import type { PassOptions } from "../pass-context.ts";
import type { CheckResult } from "../../../machines/schemas/results.ts";
import type { PassResults } from "../pass.ts";

const WORKER = "pass-worker.cjs";
/** Longer than the worker gives its services to stop. */
const GRACE_MS = 6000;
const LONGEST_MESSAGE = 2000;

/** A socket or temporary file that is to be mounted may go just then, and bubblewrap then fails to start. */
const STARTS_TRIED = 3;

/** A worker that did not start has run nothing, so it is safe to try again. */
export type WorkerOutcome = Extract<FromWorker, { type: "done" }> | { type: "not-started"; message: string };

/** Beside this bundle, or in the last build when this runs from its sources. */
export function workerFolder(): string {
  const here = dirname(fileURLToPath(import.meta.url));
  return existsSync(join(here, WORKER)) ? here : join(pluginRoot(), "dist");
}

/** Runs a pass in a worker. It settles only when the worker has ended. */
export async function runInWorker(place: PassLocation, options: PassOptions): Promise<WorkerOutcome> {
  for (let tries = 1; ; tries++) {
    const outcome = await runOnce(place, options);
    if (outcome.type === "done" || tries === STARTS_TRIED) return outcome;
  }
}

async function runOnce(
  place: PassLocation,
  { signal, store, keepOutput, onResult, ...options }: PassOptions,
): Promise<WorkerOutcome> {
  signal?.throwIfAborted();
  const { prefix, programFolder = "", env: wholeEnv } = launcherAt(place);
  const { root, contract } = options;
  const env = withoutCredentials(wholeEnv, contract.needs);
  const mark = randomUUID();
  const [command, ...args] = [...prefix, process.execPath, join(programFolder, WORKER)];
  const worker = spawn(command, args, {
    cwd: root,
    // These two would slow or disturb the worker. They are for the checks, and reach them by the first message.
    env: { ...env, NODE_OPTIONS: undefined, NODE_EXTRA_CA_CERTS: undefined, [PASS_MARK]: mark },
    stdio: ["ignore", "ignore", "pipe", "ipc"],
    serialization: "advanced",
    detached: true,
  });
  let complaints = "";
  let hasStarted = false;
  let outcome: WorkerOutcome | undefined;
  let failure: { error: unknown } | undefined;
  let killing: NodeJS.Timeout | undefined;
  const send = (message: ToWorker): void => void worker.send(message, () => {});
  const stop = (): void => {
    send({ type: "abort" });
    killing ??= setTimeout(() => worker.kill("SIGKILL"), GRACE_MS);
  };

  async function receive(message: FromWorker): Promise<void> {
    if (message.type === "ready") {
      hasStarted = true;
      send({ type: "start", options, env, secrets: registeredSecrets(), renamed: place.renamed });
    } else if (message.type === "store") send({ type: "stored", path: await store(message.name, message.content) });
    else if (message.type === "keepOutput") keepOutput?.(message.name, message.text);
    else if (message.type === "result") onResult?.(message.result);
    else if (message.type === "failed") throw new (message.isOfEnvironment ? EnvironmentError : Error)(message.message);
    else outcome = message;
  }

  let received = Promise.resolve();
  worker.on("message", (message: FromWorker) => {
    received = received
      .then(() => (failure || signal?.aborted ? undefined : receive(message)))
      .catch((error: unknown) => {
        failure = { error };
        stop();
      });
  });
  worker.stderr
    ?.setEncoding("utf8")
    .on("data", (text: string) => (complaints = (complaints + text).slice(-LONGEST_MESSAGE)));
  worker.on("error", (error) => (complaints += error.message));
  signal?.addEventListener("abort", stop);
  const ending = await new Promise((resolve) => worker.once("close", (code, killedBy) => resolve(killedBy ?? code)));
  await received;
  signal?.removeEventListener("abort", stop);
  clearTimeout(killing);
  endStrays(mark);
  signal?.throwIfAborted();
  if (failure) throw failure.error;
  if (outcome) return outcome;
  const message = complaints.trim() || `it ended with ${String(ending)}`;
  if (!hasStarted) return { type: "not-started", message };
  throw new EnvironmentError(
    `The process that runs the checks ended before they did: ${message}. A check may have killed it, or memory ran out.`,
  );
}

/** The options that are data. The engine's callbacks are reached by messages. */
type PassData = Omit<PassOptions, "signal" | "store" | "keepOutput" | "onResult">;

export interface WorkerStart {
  options: PassData;
  /** The whole environment of the checks. */
  env: NodeJS.ProcessEnv;
  secrets: string[];
  /** Folders of an overlay's lower layer that a tool will rename. */
  renamed: string[];
}

export type ToWorker = ({ type: "start" } & WorkerStart) | { type: "stored"; path: string } | { type: "abort" };

export type FromWorker =
  | { type: "ready" }
  | { type: "store"; name: string; content: string | Uint8Array }
  | { type: "keepOutput"; name: string; text: string }
  | { type: "result"; result: CheckResult }
  | { type: "done"; pass: PassResults; isDiskFull: boolean }
  | { type: "failed"; message: string; isOfEnvironment: boolean };
