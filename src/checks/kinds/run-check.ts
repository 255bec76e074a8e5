import fastGlob from "fast-glob";
import { existsSync, readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import type { RunCriterion } from "../../../machines/schemas/plan.ts";
import { MAX_STREAM_BYTES, type ProcessResult, runProcess } from "../../process/processes.ts";
import { type FailedCommand, underBash, watchForFailure } from "./bash.ts";
import { exitStatusOf, failedBecause, type Observation, observeProcess } from "../output/capture.ts";
import { quoteFailure } from "../output/failure-lines.ts";
import { soughtBy, textFaults } from "./matchers.ts";
import { expand, leadsOutside, locate, type PassContext, SCRATCH_PREFIX } from "../pass-context.ts";
import { oneLine, shorten } from "../output/readable.ts";
import { lacksProgram, startTrouble } from "../troubles.ts";
import { EnvironmentError, messageOf } from "../../errors.ts";
import { redact } from "../../evidence/redaction.ts";

type ShellCheck = Omit<RunCriterion, "id" | "claim" | "kind">;

const NOT_FOUND_EXIT = 127;
const BROKEN_PIPE_EXIT = 141;
const PRINTS_NOTHING = /^(?:test |\[|\(\(|false\b)|\bgrep -\w*q/;

function exitFault(expected: number, result: ProcessResult, failed?: FailedCommand): string {
  const place = failed ? ` at line ${failed.line}, \`${shorten(oneLine(failed.text))}\`` : "";
  const fault = `expected exit status ${expected}, got ${exitStatusOf(result)}${place}`;
  if (result.exitCode === BROKEN_PIPE_EXIT) return `${fault}: a reader such as head or grep -q closed its pipe early`;
  // Whatever was printed last came from an earlier command, and would mislead.
  const line = quoteFailure(result, { sure: PRINTS_NOTHING.test(failed?.text ?? "") });
  return line === "" ? fault : `${fault}: ${line}`;
}

async function observeShell(
  check: ShellCheck,
  context: PassContext,
  moreEnv: Record<string, string> = {},
): Promise<{ seen: Observation; result?: ProcessResult }> {
  const { run, expect = {}, timeout = context.timeoutSeconds } = check;
  const cwd = locate(check.cwd ?? ".", context);
  if (!existsSync(cwd) || leadsOutside(cwd, context)) {
    const command = { title: "command", text: run, isWhole: true };
    return { seen: failedBecause(`expected cwd ${check.cwd} to be a folder in the project`, [command]) };
  }
  const ownEnv = Object.entries(check.env ?? {});
  const expanded = Object.fromEntries(ownEnv.map(([name, text]) => [name, expand(text, context)]));
  const env = { ...context.env, ...moreEnv, ...expanded };
  const watch = watchForFailure(run, context.scratch);
  const call = underBash(run, watch.opening);
  const result = await runProcess({ ...call, cwd, env, timeoutMs: timeout * 1000, signal: context.signal });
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
  if (result.exitCode !== (expect.exit ?? 0)) faults.push(exitFault(expect.exit ?? 0, result, failed));
  for (const stream of ["stdout", "stderr"] as const) {
    const observed = { text: result[stream], truncated: result.droppedBytes[stream] > 0 };
    faults.push(...textFaults(stream, expect[stream], observed, timeout * 1000 - result.ms));
  }
  return { seen, result };
}

export async function runPrepare(run: string, context: PassContext): Promise<Observation> {
  const { seen, result } = await observeShell({ run }, context);
  if (!result || seen.faults.length === 0) return seen;
  if (context.haltsForPrepare && result.exitCode === NOT_FOUND_EXIT) {
    throw new EnvironmentError(
      `The "prepare" in .crucible/config.json calls a program that is not installed: ${quoteFailure(result)}. Install it, or correct that line.`,
    );
  }
  return { ...seen, trouble: startTrouble(run, result, context.root) };
}

export async function runShellCheck(check: RunCriterion, context: PassContext): Promise<Observation> {
  const reader = context.readsTests
    ? (await import("../suites/runners/suite-reports.ts")).openSuiteReader(context)
    : undefined;
  const { seen, result } = await observeShell(check, context, reader?.env);
  for await (const fate of keepArtifacts(check, context)) seen.facts.push(["artifact", fate]);
  if (!result) return seen;
  const setting = [context.contract.prepare, ...Object.keys(check.env ?? {})].join("\n");
  const hasNoProgram = seen.faults.length > 0 && lacksProgram(check.run, result, setting);
  return { ...seen, trouble: hasNoProgram ? "no-program" : undefined, report: reader?.read(result) };
}

const MAX_ARTIFACTS = 20;
const MAX_NAME_LENGTH = 120;

async function readArtifact(path: string, context: PassContext): Promise<string | Uint8Array> {
  if (leadsOutside(path, context)) throw new Error("it links out of the project");
  const stats = statSync(path);
  if (!stats.isFile()) throw new Error("it is not a file");
  if (stats.size > MAX_STREAM_BYTES) throw new Error("it is over 10 MB");
  const bytes = readFileSync(path);
  const text = bytes.toString();
  const redacted = redact(text);
  if (redacted === text) return bytes;
  if (bytes.includes(0)) throw new Error("it is binary and holds a secret");
  return redacted;
}

/** Flattening can give two paths one name, as can a file system that ignores case. */
function claimName(id: string, path: string, usedNames: Set<string>): string {
  const flat = path.replace(/[^\w.-]+/g, "-").slice(-MAX_NAME_LENGTH);
  let name = `${id}--${flat}`;
  for (let copy = 2; usedNames.has(name.toLowerCase()); copy++) name = `${id}--${copy}-${flat}`;
  usedNames.add(name.toLowerCase());
  return name;
}

/** Stores the files that a criterion's `artifacts` name, and says what became of each. */
async function* keepArtifacts(check: RunCriterion, context: PassContext): AsyncGenerator<string> {
  const seen = new Set<string>();
  for (const glob of check.artifacts ?? []) {
    const cwd = SCRATCH_PREFIX.test(glob) ? context.scratch : locate(check.cwd ?? ".", context);
    const options = { followSymbolicLinks: false, onlyFiles: false, markDirectories: true, suppressErrors: true };
    const ignore = ["**/node_modules/**"];
    const found = fastGlob.sync(glob.replace(SCRATCH_PREFIX, "") || "**", { ...options, cwd, ignore });
    const sources = found.filter((source) => !source.endsWith("/")).sort();
    if (sources.length === 0) yield `${glob} is not kept: no file matches`;
    for (const source of sources) {
      const path = resolve(cwd, source);
      if (seen.has(path)) continue;
      if (seen.add(path).size > MAX_ARTIFACTS) {
        yield `${source} is not kept: it and any later files are past the limit of ${MAX_ARTIFACTS}`;
        return;
      }
      const name = (): string => claimName(check.id, redact(source), context.usedNames);
      yield await readArtifact(path, context).then(
        async (content) => `${source} is kept as ${await context.store(name(), content)}`,
        (error: unknown) => `${source} is not kept: ${messageOf(error)}`,
      );
    }
  }
}
