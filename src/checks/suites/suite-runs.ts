// Runs a project check on a tree, and keeps the runs for as long as that tree and the ignored files stay the same.
import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import type { Config } from "../../../machines/schemas/config.ts";
import { contractSchema } from "../../../machines/schemas/plan.ts";
import { sha256 } from "../../hash.ts";
import { readRecord, writeRecord } from "../../project/private-records.ts";
import { ensureStateFolder, type Project } from "../../project/project.ts";
import { type FrozenPassOptions, runFrozenPass } from "../frozen-pass.ts";
import type { JudgedWork } from "./base-tests.ts";

export interface ProjectCheck {
  name: string;
  run: string;
  network: boolean;
  timeout: number;
}

const suiteRunSchema = z.object({
  ending: z.enum(["passed", "failed", "timed-out"]),
  tests: z.array(
    z.object({
      titles: z.array(z.string()),
      status: z.enum(["passed", "failed", "skipped"]),
      file: z.string().optional(),
    }),
  ),
  isCut: z.boolean(),
  quote: z.string(),
  ms: z.number(),
  capture: z.string(),
  sandboxed: z.boolean(),
});

export type SuiteRun = z.infer<typeof suiteRunSchema>;

export interface RunSetting {
  work: JudgedWork;
  /** Of the git-ignored files. Without one, no earlier result is used and none is kept. */
  stamp: string | undefined;
  signal?: AbortSignal | undefined;
}

/** The runs of one check on one tree. */
export interface Runs {
  all: SuiteRun[];
  latest: SuiteRun;
  /** Whether any of them was made in this call. */
  hasFresh: boolean;
  again(): Promise<void>;
  /** Forgets the runs so far, and makes a new one. */
  startOver(): Promise<void>;
}

const RECORDS_KEPT = 60;
/** Enough to show that a test has both passed and failed. */
const RUNS_KEPT = 4;

export async function runSuite(
  project: Project,
  { name, run, network, timeout }: ProjectCheck,
  { tree, baseTree, signal }: Pick<FrozenPassOptions, "tree" | "baseTree" | "signal">,
): Promise<SuiteRun> {
  const criterion = { id: name, claim: "The project's own check passes", kind: "preserve", run, timeout };
  const captures = new Map<string, string>();
  const { results, reports, sandboxed } = await runFrozenPass(project, {
    tree,
    baseTree,
    contract: contractSchema.parse({ network, criteria: [criterion] }),
    timeoutSeconds: Math.max(timeout, project.config.timeouts.check),
    readsTests: true,
    signal,
    store: async (file, content) => {
      captures.set(file, content.toString());
      return file;
    },
  });
  const { reason = "", capture = "" } = results[0] ?? {};
  // Where `prepare` failed, the check never started.
  const report = reports?.[name] ?? { ending: "failed", tests: [], isCut: false, quote: reason, ms: 0 };
  return { ...report, capture: captures.get(capture) ?? "", sandboxed };
}

/** Records about one check, each under whatever else it depends on. */
export class SuiteRecords {
  private readonly folder: string;
  private readonly identity: unknown;

  constructor(project: Project, check: ProjectCheck) {
    this.folder = join(ensureStateFolder(project), "project-checks");
    this.identity = [check, project.config.prepare, process.version];
  }

  read<T>(key: string[], schema: z.ZodType<T>): T | undefined {
    return readRecord(this.pathOf(key), schema);
  }

  write(key: string[], record: unknown): void {
    writeRecord(this.pathOf(key), record);
    const writtenAt = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const paths = readdirSync(this.folder).map((name) => join(this.folder, name));
    for (const path of paths.sort((a, b) => writtenAt(b) - writtenAt(a)).slice(RECORDS_KEPT)) {
      rmSync(path, { force: true });
    }
  }

  private pathOf(key: string[]): string {
    return join(this.folder, `${sha256(JSON.stringify([this.identity, key]))}.json`);
  }
}

/** The kept runs on `tree`, or else a first one. */
export async function runsOn(tree: string, check: ProjectCheck, { work, stamp, signal }: RunSetting): Promise<Runs> {
  const { project, baseTree } = work;
  const records = new SuiteRecords(project, check);
  let key = stamp && [tree, stamp];
  const all = (key && records.read(key, z.array(suiteRunSchema))) || [];
  // A run that used `$BASE` holds for that base tree alone, so it is not kept.
  const whenBaseIsUsed = async (): Promise<string> => {
    key = undefined;
    return baseTree;
  };
  const run = async (): Promise<SuiteRun> => {
    const made = await runSuite(project, check, { tree, baseTree: whenBaseIsUsed, signal });
    all.push(made);
    if (key) records.write(key, all.slice(-RUNS_KEPT));
    return made;
  };
  const runs: Runs = {
    all,
    hasFresh: all.length === 0,
    latest: all.at(-1) ?? (await run()),
    async again() {
      runs.latest = await run();
      runs.hasFresh = true;
    },
    startOver() {
      all.length = 0;
      return runs.again();
    },
  };
  return runs;
}

export function checkWithDefaults(
  name: string,
  given: NonNullable<NonNullable<Config["checks"]>[string]>,
  config: Config,
): ProjectCheck {
  const { run, network = false, timeout = config.timeouts.check } = typeof given === "string" ? { run: given } : given;
  return { name, run, network, timeout };
}
