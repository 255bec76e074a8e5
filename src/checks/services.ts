import { setTimeout as sleep } from "node:timers/promises";
import type { Contract, Service } from "../../machines/schemas/plan.ts";
import { type RunningProcess, runProcess, startProcess } from "../process/processes.ts";
import { exitStatusOf, observeProcess, renderCapture } from "./capture.ts";
import { acceptsConnections, exchange, freePort } from "./loopback.ts";
import { type PassContext, underBash } from "./pass-context.ts";
import { tellingLine } from "./readable.ts";
import { SurroundingsError } from "./surroundings-error.ts";

export interface RunningService {
  name: string;
  /** Resolves to why the service did not become ready, if it did not. */
  awaitReady(): Promise<string | undefined>;
  /** How the service ended, if it has. */
  death(): Promise<string | undefined>;
  /** Stops the service and gives its capture. */
  stop(): Promise<string>;
}

const FIRST_POLL_MS = 5;
const LONGEST_POLL_MS = 100;
/** One attempt that hangs must not use up the whole wait. */
const ATTEMPT_MS = 30_000;

async function requireFree(name: string, port: number): Promise<void> {
  if (!(await acceptsConnections(port))) return;
  throw new SurroundingsError(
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
  { root, env, secrets, signal }: PassContext,
): Promise<string | undefined> {
  if (ready === undefined)
    return (await acceptsConnections(port)) ? undefined : `nothing listens on its $PORT, ${port}`;
  if (typeof ready === "string") {
    // A 404 counts: before the change, the path may not exist yet.
    return exchange({ port, path: ready }, { timeoutMs, signal }).then(
      ({ status }) => (status < 500 ? undefined : `${ready} answers ${status}`),
      () => `${ready} does not answer on port ${port}`,
    );
  }
  const withPort = { ...env, PORT: String(port) };
  const result = await runProcess({ ...underBash(ready.run), cwd: root, env: withPort, timeoutMs, signal });
  if (result.exitCode === 0) return undefined;
  return `its ready command has exit status ${exitStatusOf(result)}: ${tellingLine(result.stderr, secrets)}`;
}

async function describeDeath(name: string, running: RunningProcess, secrets: string[]): Promise<string | undefined> {
  if (!running.hasExited()) return undefined;
  const result = await running.finished;
  const cause =
    result.exitCode === 0
      ? "a service must stay in the foreground"
      : tellingLine(result.stderr || result.stdout, secrets);
  return `service ${name} ended with exit status ${exitStatusOf(result)}: ${cause}`;
}

export async function startService(name: string, service: Service, context: PassContext): Promise<RunningService> {
  const { root, env, secrets, signal, timeoutSeconds } = context;
  const port = context.ports.get(name) ?? 0;
  // `prepare` may have taken minutes since the port was last seen free.
  await requireFree(name, port);
  const running = startProcess({ ...underBash(service.run), cwd: root, env: { ...env, PORT: String(port) } });
  const death = (): Promise<string | undefined> => describeDeath(name, running, secrets);
  let notReady: string | undefined;

  async function poll(): Promise<string | undefined> {
    const deadline = performance.now() + timeoutSeconds * 1000;
    for (let pause = FIRST_POLL_MS; ; pause = Math.min(pause * 1.2, LONGEST_POLL_MS)) {
      const timeoutMs = Math.min(ATTEMPT_MS, Math.max(1000, deadline - performance.now()));
      const why = await askReady(service, port, timeoutMs, context);
      signal?.throwIfAborted();
      if (why === undefined || running.hasExited()) return death();
      if (performance.now() >= deadline) return `service ${name} was not ready within ${timeoutSeconds} s: ${why}`;
      await sleep(pause);
    }
  }

  async function stop(): Promise<string> {
    const outcome = notReady ?? (await death()) ?? "ran until the pass stopped it";
    const { facts, sections } = observeProcess(service.run, await running.stop());
    return renderCapture(
      { facts: [["service", `${name}, port ${port}`], ["outcome", outcome], ...facts], sections },
      secrets,
    );
  }

  async function awaitReady(): Promise<string | undefined> {
    notReady = await poll();
    return notReady;
  }

  return { name, awaitReady, death, stop };
}
