// Runs a project check on a tree, and keeps the runs for as long as that tree and the ignored files stay the same.
import { dirname, join } from "node:path";
import * as z from "zod";
import type { Config } from "../../../machines/schemas/config.ts";
import { contractSchema } from "../../../machines/schemas/plan.ts";
import { registerSecrets } from "../../evidence/redaction.ts";
import { sha256 } from "../../hash.ts";
import { keepNewest, readRecord, writeRecord } from "../../project/private-records.ts";
import { ensureStateFolder } from "../../git/checkout.ts";
import type { Project } from "../../project/project.ts";
import { type FrozenPassOptions, runFrozenPass } from "../frozen-pass.ts";
import type { JudgedWork } from "./base-tests.ts";
import { hasFailingTest } from "./comparison.ts";
import { type SuiteReport, suiteReportSchema } from "./test-result.ts";

type GivenCheck = NonNullable<NonNullable<Config["checks"]>[string]>;
type CheckKeys = Exclude<GivenCheck, string>;

export type ProjectCheck = { name: string } & Required<Omit<CheckKeys, "when">> &
  Pick<CheckKeys & Config, "when" | "prepare" | "services">;

const suiteRunSchema = suiteReportSchema.extend({ capture: z.string(), sandboxed: z.boolean() });

export type SuiteRun = z.infer<typeof suiteRunSchema>;

export interface RunSetting {
  check: ProjectCheck;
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

type SuiteOptions = Omit<FrozenPassOptions, "contract" | "timeoutSeconds" | "store">;

const RECORDS_KEPT = 60;
/** Enough to show that a test has both passed and failed. */
const RUNS_KEPT = 4;

function notStarted(reason: string): SuiteReport {
  return { ending: "failed", cannotStart: true, tests: [], isCut: false, quote: reason, ms: 0 };
}

/** A check that fails in no test may have failed over a hook of ours, so it also runs without them. */
export async function runSuite(project: Project, check: ProjectCheck, options: SuiteOptions): Promise<SuiteRun> {
  const run = await runOnce(project, check, options);
  if (!run.wasHooked || run.ending !== "failed" || hasFailingTest(run)) return run;
  const plain = await runOnce(project, check, { ...options, withoutHooks: true });
  return run.tests.length > 0 ? { ...plain, tests: run.tests } : plain;
}

async function runOnce(project: Project, check: ProjectCheck, options: SuiteOptions): Promise<SuiteRun> {
  const { name, run, network, timeout, needs, prepare, services } = check;
  const missing = needs.filter((variable) => !process.env[variable]).join(", ");
  if (missing) return { ...notStarted(`it needs ${missing} in the environment`), capture: "", sandboxed: true };
  registerSecrets(needs.flatMap((variable) => process.env[variable] ?? []));
  const criterion = { id: name, claim: "The project's own check passes", kind: "preserve", run, timeout };
  const captures = new Map<string, string>();
  const { results, reports, sandboxed } = await runFrozenPass(
    { ...project, config: { ...project.config, prepare } },
    {
      ...options,
      contract: contractSchema.parse({ network, needs, services, criteria: [criterion] }),
      timeoutSeconds: Math.max(timeout, project.config.timeouts.check),
      readsTests: true,
      store: async (file, content) => {
        captures.set(file, content.toString());
        return file;
      },
    },
  );
  const { reason = "", capture = "" } = results[0] ?? {};
  return { ...(reports?.[name] ?? notStarted(reason)), capture: captures.get(capture) ?? "", sandboxed };
}

/** The kept runs on `tree`, or else a first one. */
export async function runsOn(tree: string, { check, work, stamp, signal }: RunSetting): Promise<Runs> {
  const { project, baseTree } = work;
  const { allowFailures: _, when: __, ...settings } = check;
  const identity = [settings, check.needs.map((variable) => process.env[variable]), process.version, tree, stamp];
  let path = stamp && join(ensureStateFolder(project), "project-checks", `${sha256(JSON.stringify(identity))}.json`);
  const all = (path && readRecord(path, z.array(suiteRunSchema))) || [];
  // A run that used `$BASE` holds for that base tree alone, so it is not kept.
  const whenBaseIsUsed = async (): Promise<string> => {
    path = undefined;
    return baseTree;
  };
  const run = async (): Promise<SuiteRun> => {
    const made = await runSuite(project, check, { tree, baseTree: whenBaseIsUsed, signal });
    all.push(made);
    if (!path) return made;
    writeRecord(path, all.slice(-RUNS_KEPT));
    keepNewest(dirname(path), { files: RECORDS_KEPT });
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

export function checkWithDefaults(name: string, given: GivenCheck, config: Config): ProjectCheck {
  const { prepare, services, timeouts } = config;
  const own = typeof given === "string" ? { run: given } : given;
  return { name, network: false, timeout: timeouts.check, needs: [], allowFailures: false, ...own, prepare, services };
}
