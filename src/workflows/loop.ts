import { rmSync } from "node:fs";
import { join } from "node:path";
import type { LifecycleEvent } from "../../machines/lifecycle.ts";
import type { Call } from "../../machines/schemas/results.ts";
import { hideEnvFiles } from "../evidence/env-files.ts";
import { openOrders, type WorkOrder } from "../../machines/workflow.ts";
import { ArtifactWriter } from "../evidence/artifacts.ts";
import { redact } from "../evidence/redaction.ts";
import type { Run } from "../evidence/run.ts";
import { messageOf, UserError } from "../errors.ts";
import { fingerprint } from "../git/fingerprint.ts";
import { ConsentNeeded, Deferred, Halted, type Host, NoData } from "./host.ts";

type AnyEvent = { type: string };

/** One order being carried out. */
export interface Job<Context = unknown, Event extends AnyEvent = AnyEvent> {
  run: Run<Context, Event>;
  order: WorkOrder;
  host: Host;
  /** Also fires when the machine has moved on and no longer wants the order. */
  signal: AbortSignal;
  artifacts: ArtifactWriter;
  /** Tells the host what the step is at. */
  announce: (activity: WorkOrder["activity"]) => void;
  /** Set by whoever calls an agent, so that the journal line carries its cost. */
  call?: Call;
}

/** Carries out an order and reports what happened. It must be safe to repeat: a crash may lose its event. */
export type Step<Context, Event extends AnyEvent> = (job: Job<Context, Event>) => Promise<Event>;
export type Steps<Context, Event extends AnyEvent> = Record<string, Step<Context, Event>>;

interface Running {
  order: WorkOrder;
  unwanted: AbortController;
  done: Promise<void>;
}

/** Carries out a run's orders, as many at once as are open, until it finishes, halts or waits for someone else. */
export async function drive<Context, Event extends AnyEvent>(
  run: Run<Context, Event>,
  steps: Steps<Context, Event>,
  host: Host,
): Promise<void> {
  await hideEnvFiles(run.project);
  const running = new Map<string, Running>();
  const stopped = new Map<string, unknown>();
  const underWay = (): WorkOrder[] => [...running.values()].map(({ order }) => order);
  const observe = (): void => host.observe?.(run, underWay());
  const start = (order: WorkOrder): void => {
    const unwanted = new AbortController();
    const signal = AbortSignal.any([host.signal, unwanted.signal]);
    const announce = (activity: WorkOrder["activity"]): void => {
      order.activity = activity;
      observe();
    };
    const done = carryOut({ run, order, host, signal, announce, artifacts: new ArtifactWriter(run) }, steps)
      .catch((error: unknown) => {
        if (!unwanted.signal.aborted) stopped.set(order.id, error);
      })
      .finally(() => running.delete(order.id));
    running.set(order.id, { order, unwanted, done });
  };
  do {
    const open = new Map(openOrders(run.snapshot).map((order) => [order.id, order]));
    for (const id of stopped.keys()) if (!open.has(id)) stopped.delete(id);
    if ([...stopped.keys()].some((id) => open.get(id)?.haltsOthers)) open.clear();
    for (const [id, { unwanted }] of running) if (!open.has(id)) unwanted.abort();
    for (const [id, order] of open) {
      if (!running.has(id) && !stopped.has(id) && !host.signal.aborted && (host.wants?.(order) ?? true)) start(order);
    }
    observe();
    if (running.size === 0) break;
    await Promise.race([...running.values()].map(({ done }) => done));
  } while (!run.finished || running.size > 0);
  if (!run.finished) await settle(run, [...stopped.values()], host);
  observe();
}

async function carryOut<C, E extends AnyEvent>(job: Job<C, E>, steps: Steps<C, E>): Promise<void> {
  const { run, order, artifacts }: Job = job;
  const step = steps[order.step];
  if (!step) throw new Error(`No step carries out ${order.step}`);
  const began = performance.now();
  const event = await step(job).catch((error: unknown): LifecycleEvent => {
    if (!(error instanceof NoData)) throw error;
    return { type: "agent.noData", role: error.role, problem: redact(error.message), final: error.final };
  });
  const recorded = Object.entries(artifacts.hashes);
  const taken = await run.append({
    order: order.id,
    phase: order.phase,
    ms: Math.round(performance.now() - began),
    call: job.call,
    event,
    artifacts: recorded.length > 0 ? artifacts.hashes : undefined,
  });
  if (!taken) throw new Error(`The ${run.workflow.kind} machine did not take ${event.type} from ${order.id}`);
  for (const [path, hash] of recorded) if (hash === null) rmSync(join(run.project.root, path), { force: true });
}

/** Halts the run if its open orders need a person. Faults of our own are thrown, and leave it as it is, to be resumed. */
async function settle(run: Job["run"], errors: unknown[], host: Host): Promise<void> {
  const causes = host.signal.aborted ? [new Halted("Interrupted.")] : errors;
  const fault = causes.find(
    (error) => !(error instanceof Halted || error instanceof Deferred || error instanceof UserError),
  );
  if (fault !== undefined) throw fault;
  if (causes.length === 0 || causes.some((error) => error instanceof Deferred)) return;
  const consent = causes.filter((error) => error instanceof ConsentNeeded);
  const reasons = causes.map((error) => (error instanceof ConsentNeeded ? error.message : redact(messageOf(error))));
  const halt = {
    reasons: [...new Set(reasons)],
    next: (causes.find((error) => error instanceof Halted) ?? new Halted("")).next,
    tree: await fingerprint(run.project).catch(() => undefined),
    consent: consent.length > 0 ? consent.flatMap(({ commands }) => commands) : undefined,
  };
  const event: LifecycleEvent = { type: "run.halted", halt };
  await run.append({ event });
}
