// Runs one of the project's checks to its end, and finds what it needs in order to work.
import { passedIn } from "../checks/suites/comparison.ts";
import { describeFailure, type Failure, failureOf } from "../checks/suites/failures.ts";
import { type ProjectCheck, runSuite, type SuiteRun } from "../checks/suites/suite-runs.ts";
import type { Project } from "../project/project.ts";
import { isNoBuildOutputIn } from "../sandbox/ignored-files.ts";
import { lacksNetwork } from "../sandbox/network-failure.ts";
import { type Ask, agrees } from "./questions.ts";

export interface TrialSetting {
  project: Project;
  tree: string;
  ask: Ask | undefined;
  signal: AbortSignal | undefined;
}

export interface Trial {
  /** With the `prepare` and `network` that it ran under. */
  check: ProjectCheck;
  run: SuiteRun;
  failure: Failure | undefined;
  /** Of the whole pass, `prepare` included. */
  ms: number;
}

/** A command that takes longer is most likely waiting for input, or watching files. */
const LONGEST_SECONDS = 30 * 60;

/** `build` is the line that would make what the check loads, if it turns out to load a build. */
export async function tryCheck(given: ProjectCheck, build: string | undefined, setting: TrialSetting): Promise<Trial> {
  const check = { ...given, timeout: LONGEST_SECONDS };
  const trial = await (build === undefined ? attempt(check, setting) : attemptWithBuild(check, build, setting));
  const { failure, run } = trial;
  if (!failure || !run.sandboxed || !lacksNetwork(run.capture)) return trial;
  const question = [
    ...describeFailure(setting.project, trial.check, failure),
    "Try it again with this machine's network?",
  ];
  if (!(await agrees(setting.ask, question.join("\n"), "yes"))) return trial;
  const online = await attempt({ ...trial.check, network: true }, setting);
  return isBetter(online, trial) ? online : trial;
}

/** Tests that load an ignored `dist/` judge whatever was built last. So they are first tried with no build there. */
async function attemptWithBuild(check: ProjectCheck, build: string, setting: TrialSetting): Promise<Trial> {
  const unbuilt = await attempt(check, setting, { keepsIgnored: isNoBuildOutputIn(setting.project) });
  if (!unbuilt.failure || unbuilt.failure.kind === "unfinished") return unbuilt;
  const prepare = check.prepare === undefined ? build : `(${check.prepare}) && ${build}`;
  const built = await attempt({ ...check, prepare }, setting);
  if (isBetter(built, unbuilt)) return built;
  return built.run.cannotStart ? attempt(check, setting) : unbuilt;
}

async function attempt(
  check: ProjectCheck,
  { project, tree, signal }: TrialSetting,
  options: { keepsIgnored?: (path: string) => boolean } = {},
): Promise<Trial> {
  const began = performance.now();
  const run = await runSuite(project, check, { ...options, tree, baseTree: tree, signal });
  return { check, run, failure: failureOf([run]), ms: performance.now() - began };
}

function isBetter(one: Trial, other: Trial): boolean {
  return !one.failure || passedIn(one.run) > passedIn(other.run);
}
