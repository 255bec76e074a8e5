import { existsSync } from "node:fs";
import type { RunCriterion } from "../../../machines/schemas/plan.ts";
import { type ProcessResult, runProcess } from "../../process/processes.ts";
import { keepArtifacts } from "./artifacts.ts";
import { type FailedCommand, underBash, watchForFailure } from "./bash.ts";
import { exitStatusOf, failedBecause, type Observation, observeProcess } from "../output/capture.ts";
import { quoteFailure } from "../output/failure-lines.ts";
import { judgingAfter, soughtBy, textFaults } from "./matchers.ts";
import { expand, leadsOutside, locate, type PassContext } from "../pass-context.ts";
import { oneLine, shorten } from "../output/readable.ts";
import { lacksProgram, startTrouble } from "../troubles.ts";
import { EnvironmentError } from "../../errors.ts";

type ShellCheck = Omit<RunCriterion, "id" | "claim" | "kind">;

const NOT_FOUND_EXIT = 127;
const BROKEN_PIPE_EXIT = 141;
const PRINTS_NOTHING = /^(?:test |\[|\(\(|false\b)|\bgrep -\w*q/;

function exitFault(expected: number, result: ProcessResult, secrets: string[], failed?: FailedCommand): string {
  const place = failed ? ` at line ${failed.line}, \`${shorten(oneLine(failed.text, secrets))}\`` : "";
  const fault = `expected exit status ${expected}, got ${exitStatusOf(result)}${place}`;
  if (result.exitCode === BROKEN_PIPE_EXIT) return `${fault}: a reader such as head or grep -q closed its pipe early`;
  // Whatever was printed last came from an earlier command, and would mislead.
  const line = quoteFailure(result, secrets, { sure: PRINTS_NOTHING.test(failed?.text ?? "") });
  return line === "" ? fault : `${fault}: ${line}`;
}

async function observeShell(
  check: ShellCheck,
  context: PassContext,
  moreEnv: Record<string, string> = {},
): Promise<{ seen: Observation; result?: ProcessResult }> {
  const { run, expect = {}, timeout = context.timeoutSeconds } = check;
  const { secrets, signal } = context;
  const cwd = locate(check.cwd ?? ".", context);
  if (!existsSync(cwd) || leadsOutside(cwd, context)) {
    const command = { title: "command", text: run, isWhole: true };
    return { seen: failedBecause(`expected cwd ${check.cwd} to be a folder in the project`, [command]) };
  }
  const ownEnv = Object.entries(check.env ?? {});
  const expanded = Object.fromEntries(ownEnv.map(([name, text]) => [name, expand(text, context)]));
  const env = { ...context.env, ...moreEnv, ...expanded };
  const watch = watchForFailure(run, context.scratch);
  const call = await underBash(run, watch.opening);
  const result = await runProcess({ ...call, cwd, env, timeoutMs: timeout * 1000, signal });
  const failed = watch.read();

  const faults: string[] = [];
  const sought = { stdout: soughtBy(expect.stdout), stderr: soughtBy(expect.stderr) };
  const seen = { ...observeProcess(run, result, sought), faults };
  if (check.cwd !== undefined) seen.facts.push(["cwd", check.cwd]);
  for (const [name, text] of ownEnv) seen.facts.push(["env", `${name}=${text}`]);
  if (result.timedOut) {
    faults.push(`expected the command to end within ${timeout} s, but it ran on`);
    return { seen, result };
  }
  if (result.exitCode !== (expect.exit ?? 0)) faults.push(exitFault(expect.exit ?? 0, result, secrets, failed));
  const judging = judgingAfter(result.ms, timeout, context);
  for (const stream of ["stdout", "stderr"] as const) {
    const observed = { text: result[stream], truncated: result.droppedBytes[stream] > 0 };
    faults.push(...(await textFaults(stream, expect[stream], observed, judging)));
  }
  return { seen, result };
}

export async function runPrepare(run: string, context: PassContext): Promise<Observation> {
  const { seen, result } = await observeShell({ run }, context);
  if (!result || seen.faults.length === 0) return seen;
  if (context.haltsForPrepare && result.exitCode === NOT_FOUND_EXIT) {
    throw new EnvironmentError(
      `The "prepare" in .crucible/config.json calls a program that is not installed: ${quoteFailure(result, context.secrets)}. Install it, or correct that line.`,
    );
  }
  return { ...seen, trouble: startTrouble(run, result, { root: context.root, setting: "" }) };
}

export async function runShellCheck(check: RunCriterion, context: PassContext): Promise<Observation> {
  const reader = context.readsTests
    ? (await import("../suites/runners/suite-reports.ts")).openSuiteReader(context)
    : undefined;
  const { seen, result } = await observeShell(check, context, reader?.env);
  for await (const fate of keepArtifacts(check, context)) seen.facts.push(["artifact", fate]);
  if (!result) return seen;
  const setting = [context.prepare, ...Object.keys(check.env ?? {})].join("\n");
  const hasNoProgram = seen.faults.length > 0 && lacksProgram(check.run, result, setting);
  return { ...seen, trouble: hasNoProgram ? "no-program" : undefined, report: reader?.read(result) };
}
