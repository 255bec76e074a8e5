// The process in which a pass runs. Nothing outside a sandbox can reach its loopback, so the services, the readiness
// probes and the http checks all run here, and the engine only stores what this sends.
import { once } from "node:events";
import { cpSync, renameSync, rmSync, statfsSync } from "node:fs";
import { EnvironmentError, messageOf } from "../../errors.ts";
import { registerSecrets } from "../../evidence/redaction.ts";
import { endStrays, PASS_MARK } from "../../process/strays.ts";
import { runPass } from "../pass.ts";
import type { FromWorker, ToWorker, WorkerStart } from "./client.ts";

const LEAST_FREE_SHARE = 0.05;

const stopping = new AbortController();

function send(message: FromWorker): Promise<void> {
  return new Promise((resolve) => process.send?.(message, undefined, {}, () => resolve()));
}

/** A pass stores one file at a time, so the next message is the answer. */
async function store(name: string, content: string | Uint8Array): Promise<string> {
  void send({ type: "store", name, content });
  const [{ path }] = await once(process, "message", { signal: stopping.signal });
  return path;
}

/** An overlay refuses to rename a folder of its lower layers. One that is written anew is in the upper layer. */
function writeAnew(folder: string): void {
  const spare = `${folder}-${process.pid}`;
  cpSync(folder, spare, { recursive: true, preserveTimestamps: true, verbatimSymlinks: true });
  rmSync(folder, { recursive: true });
  renameSync(spare, folder);
}

async function work({ options, env, secrets, renamed }: WorkerStart): Promise<FromWorker> {
  try {
    Object.assign(process.env, env);
    registerSecrets(secrets);
    for (const folder of renamed) writeAnew(folder);
    const pass = await runPass({
      ...options,
      signal: stopping.signal,
      store,
      keepOutput: (name, text) => void send({ type: "keepOutput", name, text }),
    });
    const { bavail, blocks } = statfsSync(".");
    return { type: "done", pass, isDiskFull: bavail < blocks * LEAST_FREE_SHARE };
  } catch (error) {
    return { type: "failed", message: messageOf(error), isOfEnvironment: error instanceof EnvironmentError };
  }
}

async function finish(outcome: FromWorker): Promise<void> {
  await send(outcome);
  // The engine ends what the checks left running, from outside the sandbox, unless it was killed.
  const mark = process.env[PASS_MARK];
  if (mark && !process.connected) endStrays(mark);
  process.exit();
}

// A check that tidies up with `killall node` must not end its own pass.
process.title = "crucible-pass";
process.on("disconnect", () => stopping.abort());
process.on("message", (message: ToWorker) => {
  if (message.type === "start") void work(message).then(finish);
  if (message.type === "abort") stopping.abort();
});
void send({ type: "ready" });
