import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { on, once } from "node:events";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { EnvironmentError, messageOf } from "../../errors.ts";
import { endStrays, PASS_MARK } from "../../process/strays.ts";
import { pluginRoot } from "../../project/installation.ts";
import { environmentIn, withoutCredentials } from "../../sandbox/environment.ts";
import { LAUNCHERS, type PassLocation } from "../../sandbox/pass-location.ts";
import { registeredSecrets } from "../../evidence/redaction.ts";
import type { PassOptions } from "../pass-context.ts";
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
function workerFolder(): string {
  const here = dirname(fileURLToPath(import.meta.url));
  return existsSync(join(here, WORKER)) ? here : join(pluginRoot(), "dist");
}

/** Runs a pass in a worker. It settles only when the worker has ended. */
export async function runInWorker(place: PassLocation, given: PassOptions, tries = 1): Promise<WorkerOutcome> {
  const { signal, store, keepOutput, ...options } = given;
  signal?.throwIfAborted();
  // The launcher looks at the machine anew each time.
  const launcher = LAUNCHERS[place.kind].launcherFor({ ...place, programFolder: workerFolder() });
  const env = withoutCredentials({ ...environmentIn(place), ...launcher.env }, options.contract.needs);
  const mark = randomUUID();
  const program = join(launcher.programFolder ?? workerFolder(), WORKER);
  const [command, ...args] = [...launcher.prefix, process.execPath, program];
  const worker = spawn(command, args, {
    cwd: options.root,
    // These two would slow or disturb the worker. They are for the checks, and reach them by the first message.
    env: { ...env, NODE_OPTIONS: undefined, NODE_EXTRA_CA_CERTS: undefined, [PASS_MARK]: mark },
    stdio: ["ignore", "ignore", "pipe", "ipc"],
    serialization: "advanced",
    detached: true,
  });
  if (worker.pid === undefined) return { type: "not-started", message: messageOf((await once(worker, "error"))[0]) };
  let complaints = "";
  let hasStarted = false;
  const complain = (text: string): string => (complaints = (complaints + text).slice(-LONGEST_MESSAGE));
  worker.stderr?.setEncoding("utf8").on("data", complain);
  const ending = new Promise((resolve) => worker.once("close", (code, killedBy) => resolve(killedBy ?? code)));
  const messages = on(worker, "message", { signal, close: ["close"] }) as AsyncIterable<[FromWorker]>;
  const send = (message: ToWorker): void => void worker.send(message, () => {});
  try {
    for await (const [message] of messages) {
      signal?.throwIfAborted();
      if (message.type === "ready") {
        hasStarted = true;
        send({ type: "start", options, env, secrets: registeredSecrets(), renamed: place.renamed });
      } else if (message.type === "store") send({ type: "stored", path: await store(message.name, message.content) });
      else if (message.type === "keepOutput") keepOutput?.(message.name, message.text);
      else if (message.type === "done") return message;
      else throw new (message.isOfEnvironment ? EnvironmentError : Error)(message.message);
    }
  } finally {
    send({ type: "abort" });
    const killing = setTimeout(() => worker.kill("SIGKILL"), GRACE_MS);
    await ending;
    clearTimeout(killing);
    endStrays(mark);
    signal?.throwIfAborted();
  }
  const message = complaints.trim() || `it ended with ${String(await ending)}`;
  if (!hasStarted && tries < STARTS_TRIED) return runInWorker(place, given, tries + 1);
  if (!hasStarted) return { type: "not-started", message };
  throw new EnvironmentError(
    `The process that runs the checks ended before they did: ${message}. A check may have killed it, or memory ran out.`,
  );
}

export interface WorkerStart {
  type: "start";
  /** Those that are data. The engine's callbacks are reached by messages. */
  options: Omit<PassOptions, "signal" | "store" | "keepOutput">;
  /** The whole environment of the checks. */
  env: NodeJS.ProcessEnv;
  secrets: string[];
  /** Folders of an overlay's lower layer that a tool will rename. */
  renamed: string[];
}

export type ToWorker = WorkerStart | { type: "stored"; path: string } | { type: "abort" };

export type FromWorker =
  | { type: "ready" }
  | { type: "store"; name: string; content: string | Uint8Array }
  | { type: "keepOutput"; name: string; text: string }
  | { type: "done"; pass: PassResults; isDiskFull: boolean }
  | { type: "failed"; message: string; isOfEnvironment: boolean };
