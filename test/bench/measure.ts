import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** One line of the table. `limit` is in the unit of `ratio`; a line without one is there to be watched. */
export interface Figure {
  name: string;
  size?: number;
  ms: number;
  ratio: number;
  unit: string;
  limit?: number;
  peakMb?: number;
}

export interface Bench {
  /** An empty folder of the row's own. */
  scratch: string;
  /** How many times to run what would be run `usual` times. */
  rounds: (usual: number) => number;
}

export type Row = (bench: Bench) => AsyncGenerator<Figure> | Generator<Figure>;

export interface Job {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
  input?: string;
  /** What shows that the work was really done. Anything else ends the benchmark. */
  exit?: number;
  prints?: string;
  /** Untimed, before each run. */
  reset?: () => void;
}

// A process forked from this large one would pay for its size, in time and in peak memory. So bash starts and times each.
const TIMER = 'began=${EPOCHREALTIME:?needs bash 5}; "$@"; status=$?; echo "$began $EPOCHREALTIME" >&3; exit $status';

export function time({ argv, cwd, env, input, exit = 0, prints = "", reset }: Job): number {
  reset?.();
  const { status, output } = spawnSync("bash", ["--norc", "-c", TIMER, "timer", ...argv], {
    cwd,
    env,
    input,
    stdio: ["pipe", "pipe", "pipe", "pipe"],
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  const printed = `${output[1]}${output[2]}`;
  if (status !== exit || !printed.includes(prints)) {
    throw new Error(
      `${argv.join(" ")} should exit ${exit} and print "${prints}". It exited ${status}:\n${printed.slice(-3000)}`,
    );
  }
  const [began, ended] = String(output[3]).split(" ").map(Number);
  return (ended - began) * 1000;
}

/** The largest resident size of the job's Node process, from a run of its own. */
function peakMb(job: Job): number {
  const [probe, record] = ["peak.cjs", "peak"].map((name) => join(job.env.HOME, name));
  const onExit = `require("fs").writeFileSync(${JSON.stringify(record)}, String(process.resourceUsage().maxRSS))`;
  writeFileSync(probe, `delete process.env.NODE_OPTIONS; process.on("exit", () => ${onExit});`);
  writeFileSync(record, "NaN");
  time({ ...job, env: { ...job.env, NODE_OPTIONS: `--require ${JSON.stringify(probe)}` } });
  return Number(readFileSync(record, "utf8")) / 1024;
}

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Every variant runs once in each round, in an order that turns, so that a change of load falls on all alike. */
export function* turns<T>(variants: T[], rounds: number): Generator<T> {
  for (let round = 0; round < rounds; round++) {
    for (const index of variants.keys()) yield variants[(index + round) % variants.length];
  }
}

/** The median times of a job and of its baselines, which run in the job's folder and environment unless they name their own. */
export function compare(job: Job, baselines: Record<string, Partial<Job>>, rounds: number) {
  const peak = peakMb(job);
  const variants = [job, ...Object.values(baselines).map((baseline) => ({ cwd: job.cwd, env: job.env, ...baseline }))];
  const samples = new Map(variants.map((variant) => [variant, [] as number[]]));
  for (const variant of turns(variants, rounds)) samples.get(variant)?.push(time(variant as Job));
  const [ms, ...others] = [...samples.values()].map(median);
  return {
    ms,
    peakMb: peak,
    of: Object.fromEntries(Object.keys(baselines).map((name, index) => [name, others[index]])),
  };
}

const NODE = { argv: ["node", "-e", "0"] };

export function inNodeStarts(job: Job, rounds: number) {
  const { of, ...measured } = compare(job, { node: NODE }, rounds);
  return { ...measured, ratio: measured.ms / of.node, unit: `N of ${of.node.toFixed(0)} ms` };
}

/** Against an allowance of so many Node starts and three of `git status`. */
export function inAllowance(job: Job, starts: number, rounds: number) {
  const { of, ...measured } = compare(job, { node: NODE, git: { argv: ["git", "status"] } }, rounds);
  const allowance = starts * of.node + 3 * of.git;
  return {
    ...measured,
    ratio: measured.ms / allowance,
    unit: `of ${starts} N + 3 G, ${allowance.toFixed(0)} ms`,
  };
}
