import { mkdtempSync, readdirSync, readFileSync, statSync } from "node:fs";
import { extname, join } from "node:path";
import fastGlob from "fast-glob";
import type { ProcessResult } from "../../../process/processes.ts";
import { quoteFailure } from "../../output/failure-lines.ts";
import type { PassContext } from "../../pass-context.ts";
import { cleanText, withoutColour } from "../../output/readable.ts";
import { installHooks } from "./hooks.ts";
import { readJunit } from "./junit.ts";
import { readPrintedTests } from "./printed-tests.ts";
import type { SuiteReport, TestResult } from "../test-result.ts";
import { unlessThrows } from "../../../errors.ts";

interface SuiteReader {
  /** Makes the runners name each test, whatever starts them. */
  env: Record<string, string>;
  read(result: ProcessResult): SuiteReport;
}

interface JestReport {
  testResults: {
    name: string;
    status: string;
    assertionResults: { ancestorTitles: string[]; title: string; status: string }[];
  }[];
}

const CANNOT_EXECUTE = new Set<number | undefined>([126, 127]);
/** How launchers say that what they were to start is not there. */
const NO_RUNNER =
  /^\S*python[\d.]*: No module named|Missing script|No rule to make target|Could not open input file|no such command|(?:: |command )not found$/m;
/** How tools show that a failure ended the run. */
const STOPPED_EARLY = [
  // Maven, pnpm and run-s
  /^\[INFO\] .* SKIPPED$|_RUN_FIRST_FAIL |^ERROR: ".*" exited with /m,
  // Playwright, AVA, TAP, Bun and minitest
  /Testing stopped early |^# \d+ tests? remaining|^Bail out!|^Bailed out after |Interrupted\. Exiting/m,
  // PHPUnit leaves its count off, and ctest's never reaches the total.
  /^[.EFIRSW]*[EF]\n\nTime: |^ *1\/(?!1 )(\d+) Test +#(?![^]*?^\1\/\1 Test )/m,
];
const MAX_REPORT_BYTES = 64 * 1024 * 1024;

function readJest(json: string): TestResult[] {
  return (JSON.parse(json) as JestReport).testResults.flatMap(({ name: file, status, assertionResults }) => {
    const tests = assertionResults.map(
      (test): TestResult => ({
        titles: [file, ...test.ancestorTitles.filter(Boolean), test.title],
        status: test.status === "passed" || test.status === "failed" ? test.status : "skipped",
        file,
      }),
    );
    const failedOutsideTests = status === "failed" && !tests.some((test) => test.status === "failed");
    return failedOutsideTests ? [...tests, { titles: [file], status, file }] : tests;
  });
}

const REPORT_READERS: Record<string, (text: string) => TestResult[]> = {
  ".json": readJest,
  ".jsonl": (text) => text.split("\n").flatMap((line) => (line ? JSON.parse(line) : [])),
  ".xml": (text) => (text.includes("<testsuite") ? readJunit(text) : []),
};

/** A report that is unfinished or unreadable has no tests, which then count as gone. */
function readReport(path: string): TestResult[] {
  const read = REPORT_READERS[extname(path)];
  return unlessThrows(() => (statSync(path).size > MAX_REPORT_BYTES ? [] : read?.(readFileSync(path, "utf8")))) ?? [];
}

function xmlWrittenSince(sinceMs: number, cwd: string): string[] {
  const ignore = ["**/node_modules/**", "**/.git/**", "**/site-packages/**"];
  const options = { cwd, ignore, dot: true, absolute: true, followSymbolicLinks: false, suppressErrors: true };
  return fastGlob
    .sync("**/*.xml", options)
    .filter((path) => (statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? 0) >= sinceMs);
}

/** Runners then neither watch nor write a missing snapshot, and replay no task from a cache, which would write no report. */
const AS_IN_CI = { CI: process.env.CI || "true", TURBO_FORCE: "true", NX_SKIP_NX_CACHE: "true" };

/** Called just before a project check starts. */
export function openSuiteReader({ root, scratch, env, withoutHooks }: PassContext): SuiteReader {
  const folder = mkdtempSync(join(scratch, "hooks-"));
  const hooks = installHooks(folder, { ...process.env, ...env });
  const startedAt = statSync(folder).ctimeMs;
  // Each copy may lie in another place, which must not show in a test's name.
  const portable = (text: string): string => text.replaceAll(`file://${root}/`, "").replaceAll(`${root}/`, "");

  function read(result: ProcessResult): SuiteReport {
    const { stdout, stderr, exitCode, timedOut, droppedBytes, ms } = result;
    const written = [root, scratch].flatMap((cwd) => xmlWrittenSince(startedAt, cwd));
    const asked = readdirSync(join(folder, "reports")).map((name) => join(folder, "reports", name));
    const ours = asked.flatMap(readReport);
    // The user's own report may be of the same run.
    const known = new Set(ours.map(({ titles }) => titles.at(-1)));
    const others = written.filter((path) => !asked.includes(path)).flatMap(readReport);
    const reported = [...ours, ...others.filter(({ titles }) => !known.has(titles.at(-1)))];
    const streams = [stdout, stderr].map(withoutColour);
    const printed = streams.flatMap((text) => readPrintedTests(text, { hasReport: reported.length > 0 }));
    const printedXml = streams.flatMap((text) => /^<testsuites?\b[^]*/m.exec(text) ?? []);
    const tests = [...reported, ...printed, ...(reported.length > 0 ? [] : printedXml.flatMap(readJunit))];
    const isCut = droppedBytes.stdout + droppedBytes.stderr > 0;
    const hasStopped = streams.some((text) => STOPPED_EARLY.some((sign) => sign.test(text)));
    const ending = exitCode === 0 ? "passed" : "failed";
    return {
      ending: timedOut ? "timed-out" : ending,
      cannotStart:
        ending === "failed" && tests.length === 0 && (CANNOT_EXECUTE.has(exitCode) || NO_RUNNER.test(stderr)),
      tests: tests.map(({ titles, file, ...rest }) => ({
        ...rest,
        titles: titles.map((title) => cleanText(portable(title))),
        file: file && portable(file),
      })),
      wasHooked: asked.length > 0 || streams.some((text) => text.includes(folder)),
      isCut,
      mayMissTests: (isCut && printed.length > 0) || hasStopped,
      quote: exitCode === 0 ? "" : portable(quoteFailure(result)),
      ms,
    };
  }

  return { env: { ...AS_IN_CI, ...(!withoutHooks && hooks) }, read };
}
