import { roleName } from "../../machines/schemas/roles.ts";
import type { LifecycleEvent } from "../../machines/lifecycle.ts";
import { type AgentAnswer, type AgentRequest, callAgent } from "../agents/call.ts";
import { redact } from "../evidence/redaction.ts";
import { Halted, NoData } from "./host.ts";
import type { Job } from "./loop.ts";

type Miss = Extract<LifecycleEvent, { type: "agent.noData" }>;
type Question<Reply> = Omit<AgentRequest<Reply>, "cwd" | "timeoutSeconds" | "signal"> & { cwd?: string };

const MOST_CALLS = 2;

/** One call, whatever comes of it. Its cost goes on the job's journal line. */
export async function callFor<Reply>(job: Job, question: Question<Reply>): Promise<AgentAnswer<Reply>> {
  const { run, order, host, signal } = job;
  const request = { cwd: run.project.root, timeoutSeconds: run.project.config.timeouts.agent, signal, ...question };
  const answer = await (host.delegate?.fills(request.backend)
    ? host.delegate.answer(request, run, order)
    : callAgent(request));
  job.call = { ...answer.call, backend: redact(answer.call.backend) };
  return answer;
}

/**
 * A reply that fits the schema. Anything else throws `NoData`, as may the caller: the order is then carried out once more,
 * with `brief` told what was wrong, and after a second miss the run halts.
 */
export async function insistOn<Reply>(
  job: Job,
  question: Omit<Question<Reply>, "brief"> & { brief: (retry: string | undefined) => string },
): Promise<Reply> {
  const retry = haltIfSpent(job);
  const answer = await callFor(job, { ...question, brief: question.brief(retry) });
  if (answer.ok) return answer.reply;
  const { kind, message } = answer.failure;
  // After any other failure, asking again would only meet the same wall, or keep the user waiting for a second deadline.
  throw new NoData(question.role, message, kind !== "error" && kind !== "malformed");
}

/** Halts when this order's agent has had its chances. Otherwise returns what was wrong with its last reply, if anything. */
export function haltIfSpent({ run, order }: Job): string | undefined {
  const own = run.lines.flatMap((line) =>
    line.order === order.id || line.event.type === "run.resumed" ? line.event : [],
  );
  const misses = own.slice(own.findLastIndex(({ type }) => type !== "agent.noData") + 1) as Miss[];
  const last = misses.at(-1);
  if (last && (last.final || misses.length >= MOST_CALLS)) {
    throw new Halted(`${roleName(last.role, order.item === "judge")}: ${last.problem}`);
  }
  return last?.problem;
}
