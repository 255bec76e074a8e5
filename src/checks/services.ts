import { setTimeout as sleep } from "node:timers/promises";
import type { Contract, Service } from "../../machines/schemas/plan.ts";
import type { Trouble } from "../../machines/schemas/results.ts";
import { runProcess, startProcess } from "../process/processes.ts";
import { underBash } from "./kinds/bash.ts";
import { exitStatusOf, observeProcess, renderCapture, ROOM } from "./output/capture.ts";
import { acceptsConnections, exchange, freePort } from "./kinds/loopback.ts";
import { quoteFailure } from "./output/failure-lines.ts";
import type { PassContext } from "./pass-context.ts";
import { lacksProgram, startTrouble } from "./troubles.ts";
import { EnvironmentError } from "../errors.ts";

type NotReady = Pick<Trouble, "code" | "reason">;

const FIRST_POLL_MS = 5;
const LONGEST_POLL_MS = 100;
/** One attempt that hangs must not use up the whole wait. */
const ATTEMPT_MS = 30_000;

async function requireFree(name: string, port: number): Promise<void> {
  if (!(await acceptsConnections(port))) return;
  throw new EnvironmentError(
    `Port ${port} is already in use, so another program would answer for service ${name}. ` +
      `Stop that program (lsof -i :${port} names it), or drop "port" from the plan and listen on $PORT.`,
  );
}

export async function assignPorts(services: Contract["services"]): Promise<Map<string, number>> {
  const fixed = Object.values(services).map(({ port }) => port);
  const ports = new Map<string, number>();
  for (const [name, { port }] of Object.entries(services)) {
    if (port !== undefined) await requireFree(name, port);
    ports.set(name, port ?? (await freePort([...fixed, ...ports.values()])));
  }
  return ports;
}

/** Why the service is not ready yet, or `undefined` once it is. */
async function askReady(
  { ready }: Service,
  port: number,
  timeoutMs: number,
  { root, env, signal, contract }: PassContext,
): Promise<NotReady | undefined> {
  if (typeof ready === "object") {
    const call = underBash(ready.run);
    const result = await runProcess({ ...call, cwd: root, env: { ...env, PORT: String(port) }, timeoutMs, signal });
    if (result.exitCode === 0) return undefined;
    const reason = `its ready command has exit status ${exitStatusOf(result)}: ${quoteFailure(result) || "no output"}`;
    return { code: lacksProgram(ready.run, result, contract.prepare) ? "no-program" : "does-not-start", reason };
  }
  if (!(await acceptsConnections(port)))
    return { code: "not-listening", reason: `nothing listens on its $PORT, ${port}` };
  if (ready === undefined) return undefined;
  // A 404 counts: before the change, the path may not exist yet.
  const reason = await exchange({ port, path: ready }, { timeoutMs, signal }).then(
    ({ status }) => (status < 500 ? undefined : `${ready} answers ${status}`),
    () => `${ready} does not answer on port ${port}`,
  );
  return reason === undefined ? undefined : { code: "does-not-start", reason };
}

/** Adds the service to the pass's, and waits for it. Gives why it did not become ready, if it did not. */
export async function startService(
  name: string,
  service: Service,
  context: PassContext,
): Promise<NotReady | undefined> {
  const { root, env, signal, timeoutSeconds, contract } = context;
  const port = context.ports.get(name) ?? 0;
  // `prepare` may have taken minutes since the port was last seen free.
  await requireFree(name, port);
  const call = underBash(service.run);
  // Some servers take the end of their input for the order to stop.
  const running = startProcess({ ...call, cwd: root, env: { ...env, PORT: String(port) }, holdStdin: true });
  let notReady: NotReady | undefined;

  async function death(): Promise<string | undefined> {
    if (!running.hasExited()) return undefined;
    const result = await running.finished;
    const cause = result.exitCode === 0 ? "a service must stay in the foreground" : quoteFailure(result);
    return `service ${name} ended with exit status ${exitStatusOf(result)}${cause && `: ${cause}`}`;
  }

  /** A watcher stays alive when the program that it runs has crashed, and the crash is then the cause. */
  async function overdue({ code, reason }: NotReady): Promise<NotReady> {
    const error = quoteFailure(await running.stop(), { sure: true });
    const late = `service ${name} was not ready within ${timeoutSeconds} s: ${reason}`;
    return error ? { code: "does-not-start", reason: `${late}. It printed ${error}` } : { code, reason: late };
  }

  async function poll(): Promise<NotReady | undefined> {
    const deadline = performance.now() + timeoutSeconds * 1000;
    for (let pause = FIRST_POLL_MS; ; pause = Math.min(pause * 1.2, LONGEST_POLL_MS)) {
      const timeoutMs = Math.min(ATTEMPT_MS, Math.max(1000, deadline - performance.now()));
      const why = await askReady(service, port, timeoutMs, context);
      signal?.throwIfAborted();
      const reason = await death();
      if (reason !== undefined) {
        return { code: startTrouble(service.run, await running.finished, root, contract.prepare), reason };
      }
      if (why === undefined || why.code === "no-program") return why;
      if (performance.now() >= deadline) return overdue(why);
      await sleep(pause);
    }
  }

  async function stop(): Promise<string> {
    const failure = notReady?.reason ?? (await death());
    const { facts, sections } = observeProcess(service.run, await running.stop());
    const heading = { service: `${name}, port ${port}`, outcome: failure ?? "ran until the pass stopped it" };
    const shown = [...Object.entries(heading), ...(failure ? facts : [])];
    return renderCapture({ facts: shown, sections }, failure ? ROOM.failure : ROOM.pass, context);
  }

  context.services.push({ name, death, stop });
  notReady = await poll();
  return notReady;
}
