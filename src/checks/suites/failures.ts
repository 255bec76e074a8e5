// How a project check fails short of a regression, and who may accept that.
import { consentKey, recordConsent } from "../../project/consents.ts";
import type { Project } from "../../project/project.ts";
import { lacksNetwork } from "../../sandbox/network-failure.ts";
import { shorten } from "../output/readable.ts";
import { type Difference, failingIn, hasFailingTest, keyOf, passedIn, passes } from "./comparison.ts";
import { skippedAfterTests } from "./later-commands.ts";
import type { ProjectCheck, SuiteRun } from "./suite-runs.ts";
import { CONFIG_PATH } from "../../git/checkout.ts";

export interface Failure {
  kind: "tests" | "unreadable" | "cannot-start" | "unfinished" | "passes-none";
  /** For the kind `tests`, those that failed in every run. */
  tests: string[];
  /** The run that shows it. */
  run: SuiteRun;
}

const NAMES_SHOWN = 50;
const KEY_PREFIX = "failure-";

/** What keeps these runs on one tree from passing, apart from the `regressions` among them. */
export function failureOf(runs: SuiteRun[], regressions: Difference[] = []): Failure | undefined {
  const finished = runs.filter(({ ending }) => ending !== "timed-out");
  const run = finished.at(-1) ?? runs.at(-1);
  if (!run || runs.some(passes) || regressions.some(({ test }) => !test)) return undefined;
  if (finished.length === 0) return { kind: "unfinished", tests: [], run };
  if (run.cannotStart) return { kind: "cannot-start", tests: [], run };
  if (run.tests.length > 0 && passedIn(run) === 0 && regressions.length === 0)
    return { kind: "passes-none", tests: [], run };
  if (run.ending === "failed" && !hasFailingTest(run)) return { kind: "unreadable", tests: [], run };
  const regressed = new Set(regressions.map(keyOf));
  const tests = failingIn(finished).filter((name) => !regressed.has(name));
  return tests.length > 0 ? { kind: "tests", tests, run } : undefined;
}

export function canBeAccepted({ kind }: Failure): boolean {
  return kind === "tests" || kind === "unreadable";
}

export function keyOfTest({ name }: ProjectCheck, test: string): string {
  return KEY_PREFIX + consentKey(JSON.stringify(["test", name, test]));
}

/** What the user's acceptance of this failure is stored as. */
export function keysOf(check: ProjectCheck, { kind, tests }: Failure): string[] {
  if (kind === "unreadable") return [KEY_PREFIX + consentKey(JSON.stringify(["check", check.name, check.run]))];
  return tests.map((test) => keyOfTest(check, test));
}

export function isFailureKey(key: string): boolean {
  return key.startsWith(KEY_PREFIX);
}

export function acceptFailures(project: Project, check: ProjectCheck, failure: Failure): void {
  recordConsent(project, keysOf(check, failure));
}

function whatFails({ timeout }: ProjectCheck, { kind, tests, run }: Failure): string {
  const failing = tests.length === 1 ? "1 test that fails" : `${tests.length} tests that fail`;
  return {
    tests: `has ${failing}, beside ${passedIn(run)} that pass`,
    unreadable: "fails, and names no failing test, so a new fault would not show in it",
    "cannot-start": "cannot start",
    unfinished: `does not finish within ${timeout} s`,
    "passes-none": "has tests and passes none",
  }[kind];
}

function remediesFor({ name, network }: ProjectCheck, failure: Failure): string[] {
  const { kind, run } = failure;
  const key = `checks.${name} in ${CONFIG_PATH}`;
  const isCutOff = run.sandboxed && !network && lacksNetwork(run.capture);
  return [
    isCutOff &&
      `It could not reach a server from the sandbox. Give ${key} "network": true, or start the server under "services".`,
    kind === "unfinished" && `Give ${key} a longer "timeout", or a quicker command.`,
    kind === "cannot-start" && "Install or set what it needs.",
    canBeAccepted(failure)
      ? `Mend what fails, or accept it for everyone with "allowFailures": true on ${key}.`
      : `A check that cannot judge cannot be accepted. Mend it, or remove ${key}.`,
  ].filter((remedy) => remedy !== false);
}

/** Lines for the user: what fails, the cause, and the remedies that hold on any machine. */
export function describeFailure(project: Project, check: ProjectCheck, failure: Failure): string[] {
  const { tests, run } = failure;
  const skipped = tests.length > 0 && skippedAfterTests(project.root, check.run);
  const details = [
    ...tests.slice(0, NAMES_SHOWN).map((name) => `- ${shorten(name.replaceAll("\n", " "))}`),
    ...(tests.length > NAMES_SHOWN ? [`and ${tests.length - NAMES_SHOWN} more`] : []),
    ...(run.quote && run.ending === "failed" ? [`Cause: ${run.quote}`] : []),
    ...(skipped ? [`While a test fails, \`${skipped}\` may never run. Give it a check of its own first.`] : []),
    ...(run.mayMissTests ? ["It stops early or prints too much, so other tests may go unseen."] : []),
    ...remediesFor(check, failure),
  ];
  return [
    `The check "${check.name}" (${check.run}) ${whatFails(check, failure)}.`,
    ...details.map((line) => `  ${line}`),
  ];
}
