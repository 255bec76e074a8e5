import type { Config } from "../../machines/schemas/config.ts";
import { checksOf, type FoundCheck, findStacks, unrunTestFiles } from "../checks/stacks/find-stacks.ts";
import { passedIn } from "../checks/suites/comparison.ts";
import { acceptFailures, canBeAccepted, describeFailure, type Failure, failureOf } from "../checks/suites/failures.ts";
import { checkWithDefaults, type ProjectCheck, runSuite, type SuiteRun } from "../checks/suites/suite-runs.ts";
import { UserError } from "../errors.ts";
import { fingerprint } from "../git/fingerprint.ts";
import type { Project } from "../project/project.ts";
import { agrees, type Ask } from "./questions.ts";
import { isNoBuildOutputIn } from "../sandbox/ignored-files.ts";
import { lacksNetwork } from "../sandbox/network-failure.ts";
import { CONFIG_PATH } from "../git/checkout.ts";

type Checks = NonNullable<Config["checks"]>;

export interface SettledChecks {
  /** For the config, by dotted key. */
  settings: { checks: Checks; prepare?: string; "timeouts.check"?: number };
  said: string[];
  hasSuite: boolean;
}

/** Leaves room for a slower machine and a suite that grows. */
const TIME_MARGIN = 3;
const NO_COMMAND = "later";

export function unfilledNote(name: string): string {
  return `checks.${name} in ${CONFIG_PATH} is null, so every run halts. Give it the command that runs the tests, or remove it.`;
}

/** The checks that the config has left open, the suites first. One whose `run` is empty has no command yet. */
async function openChecks(
  checks: FoundCheck[],
  unrun: string[],
  { project, ask }: TrialSetting,
): Promise<FoundCheck[]> {
  const given = project.config.checks;
  const isFound = (name: string): boolean => checks.some((check) => check.name === name);
  const forUnrun = unrun.length > 0 ? [isFound("tests") ? "tests-other" : "tests"] : [];
  const unfilled = given ? Object.keys(given).filter((name) => given[name] === null) : forUnrun;
  const open = checks.filter(({ name }) => !given || unfilled.includes(name)).reverse();
  for (const name of unfilled.filter((one) => !isFound(one))) {
    const seen = unrun[0]
      ? `No command was found that runs ${unrun[0]}${unrun[1] ? " and the tests like it" : ""}. `
      : "";
    const question = `${seen}Which shell line runs "${name}", from the project's root?`;
    const run = (await ask?.(question, "command", [], NO_COMMAND)) ?? NO_COMMAND;
    open.push({ name, purpose: "tests", run: run === NO_COMMAND ? "" : run, build: undefined });
  }
  return open;
}

/** Tries each check that the config has left open. Those that it names, even none, are the user's choice. */
export async function settleChecks(project: Project, user: TrialUser): Promise<SettledChecks | undefined> {
  const { config } = project;
  if (config.checks && !Object.values(config.checks).includes(null)) return undefined;
  const tree = await fingerprint(project, { keep: true });
  const setting = { ...user, project, tree };
  const stacks = await findStacks(project, tree);
  const [found, unrun] = [checksOf(stacks), await unrunTestFiles(project, tree, stacks)];
  const open = await openChecks(found, unrun, setting);
  if (open.length === 0) return undefined;
  const settings: SettledChecks["settings"] = { checks: { ...config.checks } };
  const said = [`These checks will run in every proof. Change them under "checks" in ${CONFIG_PATH}.`];
  for (const { name, purpose, run, build } of open) {
    if (!run) {
      settings.checks[name] = null;
      said.push(`  ${unrun[0] ? `No command was found for ${unrun[0]}. ` : ""}${unfilledNote(name)}`);
      continue;
    }
    user.onProgress(`Trying ${name} on a copy of the project: ${run}`);
    const check = checkWithDefaults(name, run, { ...config, prepare: settings.prepare ?? config.prepare });
    const mayLoadBuild = purpose === "tests" && config.prepare === undefined;
    const trial = await tryCheck(check, mayLoadBuild ? build : undefined, setting).catch((error: unknown) => {
      if (setting.signal?.aborted || !(error instanceof UserError)) throw error;
      return error.message;
    });
    if (typeof trial === "string") {
      settings.checks[name] = run;
      said.push(`  ${name} (${run}): could not be tried. ${trial}`);
    } else if (trial.failure && purpose !== "tests") {
      said.push(`  ${name} (${run}): left out, since it fails already${trial.run.quote && ` (${trial.run.quote})`}`);
    } else {
      if (trial.check.prepare !== check.prepare)
        said.push(`  prepare (${build}): runs first, since the tests load its output`);
      takeIn(trial, settings, config);
      said.push(...(await outcomeOf(trial, setting)).map((line) => `  ${line}`));
    }
  }
  for (const line of config.checks ? [] : stacks.flatMap((stack) => stack.otherSuites ?? [])) {
    said.push(`  ${line} is not among them. If it is slow, add it with "when": "push".`);
  }
  return { settings, said, hasSuite: unrun.length > 0 || found.some(({ purpose }) => purpose === "tests") };
}

function takeIn({ check, run, ms }: Trial, settings: SettledChecks["settings"], config: Config): void {
  const limitFor = (took: number): number | undefined => {
    const seconds = Math.ceil(took / 1000) * TIME_MARGIN;
    return run.ending !== "timed-out" && seconds > config.timeouts.check ? seconds : undefined;
  };
  const more = { ...(check.network && { network: true }), ...(limitFor(run.ms) && { timeout: limitFor(run.ms) }) };
  settings.checks[check.name] = Object.keys(more).length > 0 ? { run: check.run, ...more } : check.run;
  if (check.prepare === undefined || check.prepare === config.prepare) return;
  settings.prepare = check.prepare;
  // That is also the limit of `prepare` in a plan's pass.
  const forPrepare = limitFor(ms - run.ms);
  if (forPrepare) settings["timeouts.check"] = forPrepare;
}

async function outcomeOf({ check, run, failure }: Trial, { project, ask }: TrialSetting): Promise<string[]> {
  const counted = run.tests.length > 0 ? `${passedIn(run)} of ${run.tests.length} tests pass` : "passes";
  const summary = `${check.name} (${check.run}): ${counted} in ${Math.ceil(run.ms / 1000)} s`;
  if (!failure) return [check.network ? `${summary}, with the network` : summary];
  const lines = describeFailure(project, check, failure);
  const question = "Accept that on this machine? What fails now then guards nothing, and the rest still does.";
  const usual = failure.kind === "tests" ? "yes" : "no";
  if (!canBeAccepted(failure) || !(await agrees(ask, [...lines, question], usual))) {
    const asks = canBeAccepted(failure) ? ", and asks whether to accept that" : "";
    return [...lines, `  Until then each run halts${asks}.`];
  }
  acceptFailures(project, check, failure);
  if (failure.kind === "tests") return [`${summary}. You accepted the rest`];
  return [`${check.name} (${check.run}): fails, as you accepted`];
}

export interface TrialUser {
  /** Where there is someone to ask. */
  ask: Ask | undefined;
  signal: AbortSignal | undefined;
  /** Told of a step that may take long. */
  onProgress: (line: string) => void;
}

type TrialSetting = TrialUser & { project: Project; tree: string };

interface Trial {
  /** With the `prepare` and `network` that it ran under. */
  check: ProjectCheck;
  run: SuiteRun;
  failure: Failure | undefined;
  /** Of the whole pass, `prepare` included. */
  ms: number;
}

/** A command that takes longer is most likely waiting for input, or watching files. */
const LONGEST_SECONDS = 30 * 60;

/** Runs a check to its end, and finds what it needs in order to work. `build` would make what it loads, if it loads a build. */
async function tryCheck(given: ProjectCheck, build: string | undefined, setting: TrialSetting): Promise<Trial> {
  const check = { ...given, timeout: LONGEST_SECONDS };
  const trial = await (build === undefined ? attempt(check, setting) : attemptWithBuild(check, build, setting));
  const { failure, run } = trial;
  if (!failure || !run.sandboxed || !lacksNetwork(run.capture)) return trial;
  const lines = describeFailure(setting.project, trial.check, failure);
  if (!(await agrees(setting.ask, [...lines, "Try it again with this machine's network?"], "yes"))) return trial;
  const online = await attempt({ ...trial.check, network: true }, setting);
  return isBetter(online, trial) ? online : trial;
}

/** Tests that load an ignored `dist/` judge whatever was built last. So they are first tried with no build there. */
async function attemptWithBuild(check: ProjectCheck, build: string, setting: TrialSetting): Promise<Trial> {
  const unbuilt = await attempt(check, setting, true);
  if (!unbuilt.failure || unbuilt.failure.kind === "unfinished") return unbuilt;
  const prepare = check.prepare === undefined ? build : `(${check.prepare}) && ${build}`;
  const built = await attempt({ ...check, prepare }, setting);
  if (isBetter(built, unbuilt)) return built;
  return built.run.cannotStart ? attempt(check, setting) : unbuilt;
}

async function attempt(check: ProjectCheck, setting: TrialSetting, isUnbuilt = false): Promise<Trial> {
  const { project, tree, signal } = setting;
  const keepsIgnored = isUnbuilt ? isNoBuildOutputIn(project) : undefined;
  const began = performance.now();
  const run = await runSuite(project, check, { keepsIgnored, tree, baseTree: tree, signal });
  return { check, run, failure: failureOf([run]), ms: performance.now() - began };
}

function isBetter(one: Trial, other: Trial): boolean {
  return !one.failure || passedIn(one.run) > passedIn(other.run);
}
