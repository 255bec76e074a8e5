import { type ChildProcess, spawn, type StdioOptions } from "node:child_process";
import { closeSync } from "node:fs";
import { Readable } from "node:stream";
import { setImmediate as afterPendingInput, setTimeout as sleep } from "node:timers/promises";
import { hasCode, messageOf } from "../errors.ts";
import { openOutputPipes, type OutputPipe } from "./output-pipes.ts";
import { endGroup, signalGroup, startGroup } from "./process-groups.ts";

export const MAX_STREAM_BYTES = 10 * 1024 * 1024;
const TAIL_BYTES = 64 * 1024;
/** How long a group may take to tidy up between SIGTERM and SIGKILL. */
const GRACE_MS = 2000;
/** How long a child that outlives the program may keep the pipes open. */
const DRAIN_MS = 100;
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface ProcessOptions {
  command: string;
  args: string[];
  cwd: string;
  /** Added to this process's environment; `undefined` removes a variable. */
  env?: Record<string, string | undefined> | undefined;
  input?: string | undefined;
  /** Keeps stdin open, for a server that ends when it closes. */
  holdStdin?: boolean | undefined;
  /** Kept per stream. The rest is drained and counted. */
  maxBytes?: number | undefined;
}

export interface ProcessResult {
  /** 127 when the program is missing, 126 when it cannot start, `undefined` when a signal ended it. */
  exitCode: number | undefined;
  signal?: string;
  stdout: string;
  stderr: string;
  droppedBytes: { stdout: number; stderr: number };
  /** The end of what was dropped, up to 64 KB. */
  tails?: { stdout?: string; stderr?: string };
  timedOut: boolean;
  ms: number;
}

interface RunningProcess {
  /** Settles once the program has ended and its group has been killed. Never rejects. */
  finished: Promise<ProcessResult>;
  hasExited(): boolean;
  /** Asks the group to end, and kills it if it does not. */
  stop(): Promise<ProcessResult>;
}

type ProcessEnding = Pick<ProcessResult, "exitCode" | "signal"> & { startError?: string };

/** Starts to read the stream. The function that it gives ends that, and says what came. */
function collect(stream: Readable, maxBytes: number): () => { text: string; dropped: number; tail?: string } {
  const chunks: Buffer[] = [];
  let seen = 0;
  let tail: Buffer | undefined;
  stream.on("data", (chunk: Buffer) => {
    if (seen < maxBytes) chunks.push(chunk.subarray(0, maxBytes - seen));
    const beyond = chunk.subarray(Math.max(0, maxBytes - seen));
    if (beyond.length > 0) tail = Buffer.concat(tail ? [tail.subarray(-TAIL_BYTES), beyond] : [beyond]);
    seen += chunk.length;
  });
  return () => {
    stream.destroy();
    const text = Buffer.concat(chunks.splice(0)).toString();
    return { text, dropped: Math.max(0, seen - maxBytes), tail: tail?.subarray(-TAIL_BYTES).toString() };
  };
}

/** Waits for `event` or for `ms`. Output that is already in a pipe is read first, however late the timer fires. */
function waitAtMost(ms: number, event: Promise<unknown>): Promise<unknown> {
  return Promise.race([event, sleep(ms, undefined, { ref: false }).then(() => afterPendingInput())]);
}

function launch(
  options: ProcessOptions,
  pipes: OutputPipe[],
): { child?: ChildProcess; ending: Promise<ProcessEnding> } {
  const { command, args, cwd, env, input, holdStdin } = options;
  const stdin = input === undefined && !holdStdin ? "ignore" : "pipe";
  const stdio: StdioOptions = [stdin, pipes[0]?.writeEnd ?? "pipe", pipes[1]?.writeEnd ?? "pipe", "pipe"];
  const settings = { cwd, env: { ...process.env, ...env }, stdio, detached: true };
  let child: ChildProcess | undefined;
  const ending = new Promise<ProcessEnding>((resolve, reject) => {
    child = startGroup(([shell, ...gate]) => spawn(shell, [...gate, command, ...args], settings));
    // Not "close": a child that is left running may hold the pipes for ever.
    child.once("exit", (code, signal) => resolve({ exitCode: code ?? undefined, ...(signal && { signal }) }));
    child.once("error", reject);
  }).catch((error: unknown) => {
    return { exitCode: hasCode(error, "ENOENT") ? 127 : 126, startError: `${command}: ${messageOf(error)}\n` };
  });
  for (const pipe of pipes) closeSync(pipe.writeEnd);
  return { child, ending };
}

/** Starts a program as the leader of its own process group, with stdin closed after `input`. */
export function startProcess(options: ProcessOptions): RunningProcess {
  const { input, holdStdin, maxBytes = MAX_STREAM_BYTES } = options;
  const started = performance.now();
  const pipes = openOutputPipes();
  const { child, ending } = launch(options, pipes);
  const group = child?.pid;
  child?.stdin?.on("error", () => {}).write(input ?? "");
  if (!holdStdin) child?.stdin?.end();
  const out = pipes[0]?.output ?? child?.stdout ?? Readable.from([]);
  const err = pipes[1]?.output ?? child?.stderr ?? Readable.from([]);
  const [takeStdout, takeStderr] = [collect(out, maxBytes), collect(err, maxBytes)];
  const drained = Promise.all(
    [out, err].map((stream) => new Promise((end) => stream.once("end", end).once("close", end))),
  );
  let exited = false;
  let stopping: Promise<void> | undefined;

  const finished = ending.then(async ({ startError, ...status }): Promise<ProcessResult> => {
    exited = true;
    const ms = Math.round(performance.now() - started);
    await (stopping ?? waitAtMost(DRAIN_MS, drained));
    if (group !== undefined) endGroup(group);
    await waitAtMost(DRAIN_MS, drained);
    child?.stdin?.destroy();
    const [stdout, stderr] = [takeStdout(), takeStderr()];
    const droppedBytes = { stdout: stdout.dropped, stderr: stderr.dropped };
    const tails = { stdout: stdout.tail, stderr: stderr.tail };
    const output = { stdout: stdout.text, stderr: startError ?? stderr.text, droppedBytes, tails };
    return { ...status, ...output, timedOut: false, ms };
  });

  function stop(): Promise<ProcessResult> {
    if (group !== undefined && !exited && !stopping) {
      signalGroup(group, "SIGTERM");
      stopping = waitAtMost(GRACE_MS, Promise.all([ending, drained])).then(() => endGroup(group));
    }
    return finished;
  }

  return { finished, hasExited: () => exited, stop };
}

/** Runs a program to its end or its deadline. Rejects only on abort, with the signal's reason, once the group is dead. */
export async function runProcess(
  options: ProcessOptions & { timeoutMs: number; signal?: AbortSignal | undefined },
): Promise<ProcessResult> {
  const { signal, timeoutMs } = options;
  signal?.throwIfAborted();
  const running = startProcess(options);
  const stop = (): void => void running.stop();
  let timedOut = false;
  const expire = (): void => {
    timedOut = !running.hasExited();
    stop();
  };
  const deadline = setTimeout(expire, Math.min(timeoutMs, LONGEST_TIMER_MS));
  signal?.addEventListener("abort", stop);
  const result = await running.finished;
  clearTimeout(deadline);
  signal?.removeEventListener("abort", stop);
  signal?.throwIfAborted();
  // A program that exits 0 on SIGTERM has still not finished its work.
  return timedOut ? { ...result, exitCode: undefined, timedOut } : result;
}
