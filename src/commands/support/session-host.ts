// The Host of a command that a hook or an agent's shell started.
import type { Session } from "../../../machines/checkout/records.ts";
import { programOf } from "../../../machines/schemas/roles.ts";
import { claude, deniedPaths } from "../../agents/backends/claude.ts";
import { explainError } from "../../agents/backends/failure.ts";
import { isInside } from "../../project/paths.ts";
import { type Progress, progressLine } from "../../views/progress.ts";
import { printable } from "../../views/terminal.ts";
import type { Delegate } from "../../workflows/host.ts";
import { askMod, tellHook } from "./hook-call.ts";
import { type AgentRequest, callAgent, type TextOrFailure } from "../../agents/call.ts";
import { wholeBrief } from "../../agents/backends/reply-format.ts";

const TICK_MS = 1000;

/** Roles that go to the session's own host get its model, unless their backend names one. */
export function sessionRoles({ host, model }: Session, hasMod: boolean): Delegate {
  return {
    fills: (backend) => programOf(backend) === host,
    answer(request, run) {
      const isForSubagent = hasMod && request.access === "read" && isInside(run.project.root, request.cwd);
      if (isForSubagent) return callAgent(request, askSubagent);
      return callAgent(request.backend === host && model ? { ...request, backend: `${host}:${model}` } : request);
    },
  };
}

export async function confirmThroughMod(question: string, signal: AbortSignal): Promise<boolean> {
  const answer = await askMod({ type: "user.asked", question: printable(question) }, signal);
  return answer.type === "user.answered" && answer.agrees === true;
}

/** One line, which the mod pins under the prompt. */
export function progressThroughMod(): Progress {
  const began = performance.now();
  let timer: NodeJS.Timeout | undefined;
  return {
    show(run, running) {
      clearInterval(timer);
      if (running.length === 0) return;
      const tell = (): void =>
        void tellHook({ type: "progress", text: progressLine(run, running, performance.now() - began) });
      timer = setInterval(tell, TICK_MS).unref();
      tell();
    },
    settle: () => clearInterval(timer),
  };
}

async function askSubagent(request: AgentRequest<unknown>): Promise<TextOrFailure & { backend: string }> {
  const { role, backend, prompt, cwd, projectRoot, timeoutSeconds, signal } = request;
  const hidden = [...(request.hidden ?? []), ...(projectRoot ? deniedPaths(projectRoot) : [])];
  const deadline = AbortSignal.timeout(timeoutSeconds * 1000);
  const brief = wholeBrief({ ...request, prompt: "Your brief follows." });
  const model = /:(.+)/.exec(backend)?.[1];
  const answer = await askMod(
    { type: "role.wanted", role, prompt, brief, model, cwd, hidden },
    AbortSignal.any(signal ? [signal, deadline] : [deadline]),
  ).catch(() => signal?.throwIfAborted());
  if (answer?.type === "role.answered") return { backend, usage: answer.usage, text: answer.text };
  if (answer?.type === "role.failed")
    return { backend, usage: answer.usage, failure: explainError("claude", claude, answer.error) };
  const message = `Its subagent gave no answer within ${timeoutSeconds} s. Try again, or raise timeouts.agent in .crucible/config.json.`;
  return { backend, failure: { kind: "timeout", message } };
}
