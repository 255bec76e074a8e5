import { existsSync } from "node:fs";
import type { RunCriterion } from "../../machines/schemas/plan.ts";
import { type ProcessResult, runProcess } from "../process/processes.ts";
import { exitStatusOf, failedBecause, type Observation, observeProcess } from "./capture.ts";
import { judgingAfter, textFaults } from "./matchers.ts";
import { expand, leadsOutside, locate, type PassContext, underBash } from "./pass-context.ts";
import { tellingLine } from "./readable.ts";

const BROKEN_PIPE_EXIT = 141;

function exitFaults(expected: number, result: ProcessResult, secrets: string[]): string[] {
  if (result.exitCode === expected) return [];
  const fault = `expected exit status ${expected}, got ${exitStatusOf(result)}`;
  if (result.exitCode === BROKEN_PIPE_EXIT) return [`${fault}: a reader such as head or grep -q closed its pipe early`];
  const output = result.stderr.trim() || result.stdout.trim();
  return [output === "" ? fault : `${fault}: ${tellingLine(output, secrets)}`];
}

export async function runShellCheck(
  check: Omit<RunCriterion, "id" | "claim" | "kind">,
  context: PassContext,
): Promise<Observation> {
  const { run, expect = {}, timeout = context.timeoutSeconds } = check;
  const cwd = locate(check.cwd ?? ".", context);
  if (!existsSync(cwd) || leadsOutside(cwd, context)) {
    return failedBecause(`expected cwd ${check.cwd} to be a folder in the project`, [{ title: "command", text: run }]);
  }
  const ownEnv = Object.entries(check.env ?? {});
  const env = {
    ...context.env,
    ...Object.fromEntries(ownEnv.map(([name, text]) => [name, expand(text, context)])),
  };
  const result = await runProcess({ ...underBash(run), cwd, env, timeoutMs: timeout * 1000, signal: context.signal });

  const seen = observeProcess(run, result);
  if (check.cwd !== undefined) seen.facts.push(["cwd", check.cwd]);
  for (const [name, text] of ownEnv) seen.facts.push(["env", `${name}=${text}`]);
  if (result.timedOut) return { ...seen, faults: [`expected the command to end within ${timeout} s, but it ran on`] };

  const faults = exitFaults(expect.exit ?? 0, result, context.secrets);
  const judging = judgingAfter(result.ms, timeout, context);
  for (const stream of ["stdout", "stderr"] as const) {
    const observed = { text: result[stream], truncated: result.droppedBytes[stream] > 0 };
    faults.push(...(await textFaults(stream, expect[stream], observed, judging)));
  }
  return { ...seen, faults };
}
