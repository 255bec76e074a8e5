// What a session adds to a request: its agent is the executor, and the checkout's machine follows the run.
import type { ProofEnd, Session, Work } from "../../machines/checkout/records.ts";
import { programOf } from "../../machines/schemas/roles.ts";
import { executorBrief } from "../agents/briefs/executor.ts";
import { callAgent } from "../agents/call.ts";
import { UserError } from "../errors.ts";
import type { ForgeState } from "../evidence/current-run.ts";
import { redactInstructions } from "../evidence/redaction.ts";
import type { Project } from "../project/project.ts";
import { readCheckout, send } from "../session/checkout.ts";
import { freeze, isCovered } from "../session/frozen-files.ts";
import { Deferred, type Delegate } from "../workflows/host.ts";
import { abandonTask } from "../workflows/task/abandon.ts";
import type { TaskOutcome } from "../workflows/task/start.ts";
import { type Caller, readableRun, type Taken } from "./caller.ts";
import type { DispatchRequest } from "./requests.ts";

const WATCH_MS = 500;

export interface SessionOutcome extends TaskOutcome {
  /** The plan that the session's agent must now carry out. */
  brief?: string;
  /** The key of the phase that the run was to stop after. */
  through?: string;
}

type SessionCaller = Caller & { session: Session };

export async function inSession(
  project: Project,
  request: DispatchRequest,
  caller: SessionCaller,
  carryOut: (caller: Caller) => Promise<SessionOutcome | undefined>,
): Promise<SessionOutcome | undefined> {
  const { pid } = process;
  const taken = await take(project, request, caller);
  if (!taken) return undefined;
  const unwanted = new AbortController();
  const watch = setInterval(() => readCheckout(project.root).proof?.pid !== pid && unwanted.abort(), WATCH_MS).unref();
  let brief: string | undefined;
  let hasDriven = false;
  const host: Caller["host"] = {
    ...caller.host,
    signal: AbortSignal.any([caller.host.signal, unwanted.signal]),
    // A question would hold the checkout while the user is busy, so the run halts and they are asked later.
    confirm: request.proof === "background" ? undefined : caller.host.confirm,
    delegate: withAgentAsExecutor(caller, request, taken.work, (orders) => (brief = orders)),
    observe(run, running) {
      hasDriven = true;
      caller.host.observe?.(run, running);
    },
  };
  let end: ProofEnd = { outcome: request.proof ? "halted" : "undecided" };
  try {
    const result = await carryOut({ ...caller, host, taken });
    const outcome = result && { ...result, brief };
    const isUndone = readCheckout(project.root).works.every(({ since }) => since !== taken.work.since);
    if (isUndone && outcome?.run.status === "HALTED" && readableRun(project)?.id === outcome.run.id)
      await abandonTask(project, "The work was undone.");
    end = outcome ? await endOf(outcome, request, caller, taken.work) : { outcome: "nothing" };
    // A turn's end says nothing of a verdict that was shown before.
    const isNews = !unwanted.signal.aborted && (hasDriven || end.outcome !== "complete");
    return isNews || !request.proof ? outcome : undefined;
  } finally {
    clearInterval(watch);
    // The caller passes the refusal on at once, unless it is a turn's end, which may have to wait for the agent.
    const woken = end.outcome === "refused" && !request.proof ? [{ type: "agent.woken" } as const] : [];
    await send(project, caller.session.id, { type: "proof.ended", pid, ...end }, ...woken);
  }
}

/** A turn's proof is of the files as they were frozen. Any other request is about the files as they are now. */
async function take(project: Project, request: DispatchRequest, caller: SessionCaller): Promise<Taken | undefined> {
  const { session, by } = caller;
  const { proof } = request;
  const before = readCheckout(project.root);
  if (request.type === "next" && request.cannot !== undefined && !before.works[0]?.forge?.isBriefed)
    throw new UserError("--cannot answers an order to carry out a plan, and there is none.");
  const start = { type: "proof.started", pid: process.pid } as const;
  const stated = by === "user" && "task" in request ? redactInstructions(request.task) : undefined;
  const endsPause = by === "user" && request.type === "prove";
  const files = proof ? undefined : await freeze(project, before);
  const requested = files ? [{ type: "proof.requested", files, stated, endsPause } as const] : [];
  const checkout = await send(project, session.id, ...requested, start);
  const [work] = checkout.works;
  return work && checkout.proof?.pid === process.pid ? { checkout, work } : undefined;
}

/** The executor's order is left open while the agent has the plan, and answered when its turn ends. */
function withAgentAsExecutor(
  { session, host }: SessionCaller,
  request: DispatchRequest,
  work: Work,
  giveBrief: (brief: string) => void,
): Delegate {
  const executed = request.type === "next" && work.forge?.isBriefed ? work.run : undefined;
  const cannot = request.type === "next" ? request.cannot : undefined;
  return {
    fills: (backend) => programOf(backend) === session.host,
    async answer(question, run, order) {
      const { role, backend, schema } = question;
      if (role !== "executor") return host.delegate ? host.delegate.answer(question, run, order) : callAgent(question);
      if (run.id !== executed) {
        giveBrief(executorBrief(run as ForgeState));
        throw new Deferred();
      }
      const status = cannot === undefined ? "done" : "cannot";
      const reply = schema.parse({ status, summary: cannot ?? "The session carried out the plan." });
      // What the conversation costs is not the run's to count, and the budget need not warn of it.
      return { call: { role, backend, ms: 0, costUsd: 0 }, ok: true, reply };
    },
  };
}

/** An autopilot's refusal is its last word. A stale run, or one refused before there was work, found no fault in it. */
export function isMendable({ status, context }: ForgeState): boolean {
  const { scan, refusal, settings } = context;
  return status === "REFUSED" && scan !== undefined && refusal?.cause !== "stale" && !settings.options.autopilot;
}

async function endOf(
  { run, brief, through }: SessionOutcome,
  request: DispatchRequest,
  { by, host }: Caller,
  work: Work,
): Promise<ProofEnd> {
  const { project, status, context, finished } = run;
  const { proof } = request;
  if (status === "COMPLETE") {
    // The user's own base, or an earlier task, may leave some of the work out.
    const isWhole = proof !== undefined || (await isCovered(project, work.base, context.tree));
    return { outcome: isWhole ? "complete" : "undecided", isAgents: by === "agent" };
  }
  const hasGivenUp = request.type === "next" && request.cannot !== undefined;
  const isBriefed = brief !== undefined || hasGivenUp;
  const forge = { isOpen: !finished, isBriefed, through: isBriefed || status === "HALTED" ? through : undefined };
  const learned: ProofEnd["learned"] = {
    run: run.id,
    forge: context.kind === "forge" ? forge : undefined,
    consent: context.halt?.consent && context.halt.reasons.join("\n"),
    isOrdered: work.isOrdered || (by === "user" && !proof),
    // The request brought work that no agent of this checkout had left.
    ...(work.base.tree === work.tree && { base: context.base, mark: { ...work.mark, tree: context.base.tree } }),
  };
  if (brief !== undefined) return { outcome: "executing", learned };
  // The turn's end has the last word on what an agent ran itself. Its shell may lack what a hook has, such as the sign-in.
  if (by === "agent" && (isMendable(run) || (status === "HALTED" && !hasGivenUp)))
    return { outcome: "undecided", learned: { ...learned, due: "afterTurn" } };
  if (isMendable(run)) return { outcome: "refused", learned };
  if (host.signal.aborted) return { outcome: "interrupted", learned };
  return { outcome: learned.consent && proof === "background" ? "consent" : "halted", learned };
}
