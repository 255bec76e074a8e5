import { mkdtempSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { extname, join } from "node:path";
import fastGlob from "fast-glob";
import type { ProcessResult } from "../../process/processes.ts";
import { quoteFailure } from "../output/failure-lines.ts";
import type { PassContext } from "../pass-context.ts";
import { cleanText, withoutColour } from "../output/readable.ts";
import { readJunit } from "./junit.ts";
import { readPrintedTests } from "./printed-tests.ts";
import { RUNNER_HOOK } from "./runner-hook.ts";
import type { SuiteReport, TestResult } from "./test-result.ts";

export interface SuiteReader {
  /** Makes the runners name each test, whatever starts them. */
  env: Record<string, string>;
  read(result: ProcessResult): SuiteReport;
}

/** Jest's report, which Vitest writes too. */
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

function readMocha(lines: string): TestResult[] {
  return lines.split("\n").flatMap((line): TestResult[] => (line ? [JSON.parse(line)] : []));
}

const REPORT_READERS: Record<string, (text: string) => TestResult[]> = {
  ".json": readJest,
  ".jsonl": readMocha,
  ".xml": (text) => (text.includes("<testsuite") ? readJunit(text) : []),
};

/** A report that is unfinished or unreadable has no tests, which then count as gone. */
function readReport(path: string): TestResult[] {
  try {
    if (statSync(path).size > MAX_REPORT_BYTES) return [];
    return REPORT_READERS[extname(path)]?.(readFileSync(path, "utf8")) ?? [];
  } catch {
    return [];
  }
}

function xmlWrittenSince(sinceMs: number, cwd: string): string[] {
  const ignore = ["**/node_modules/**", "**/.git/**", "**/site-packages/**"];
  const options = { cwd, ignore, dot: true, absolute: true, followSymbolicLinks: false, suppressErrors: true };
  return fastGlob
    .sync("**/*.xml", options)
    .filter((path) => (statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? 0) >= sinceMs);
}

function runnerEnvironment(folder: string, hook: string, given: NodeJS.ProcessEnv): Record<string, string> {
  const extended = (name: string, flags: string): string => `${given[name] ?? ""} ${flags}`.trim();
  return {
    // Runners then neither watch nor write a missing snapshot.
    CI: given.CI || "true",
    NODE_OPTIONS: extended("NODE_OPTIONS", `--require ${JSON.stringify(hook)}`),
    CRUCIBLE_RUNNER_FOUND: "",
    PYTEST_ADDOPTS: extended(
      "PYTEST_ADDOPTS",
      `--junitxml=${JSON.stringify(join(folder, "pytest.xml"))} -o junit_family=xunit1`,
    ),
    GOFLAGS: extended("GOFLAGS", "-v"),
    // A task that is replayed from a cache writes no report.
    TURBO_FORCE: "true",
    NX_SKIP_NX_CACHE: "true",
  };
}

/** Called just before a project check starts. */
export function openSuiteReader({ root, scratch, secrets, env }: PassContext): SuiteReader {
  const folder = mkdtempSync(join(scratch, "reports-"));
  const hook = join(folder, "hook.cjs");
  writeFileSync(hook, RUNNER_HOOK);
  const startedAt = statSync(hook).ctimeMs;
  // Each copy may lie in another place, which must not show in a test's name.
  const portable = (text: string): string => text.replaceAll(`file://${root}/`, "").replaceAll(`${root}/`, "");

  function read(result: ProcessResult): SuiteReport {
    const { stdout, stderr, exitCode, timedOut, droppedBytes, ms } = result;
    const written = [root, scratch].flatMap((cwd) => xmlWrittenSince(startedAt, cwd));
    const reports = new Set([...readdirSync(folder).map((name) => join(folder, name)), ...written]);
    const tests = [
      ...[...reports].flatMap(readReport),
      ...[stdout, stderr].map(withoutColour).flatMap((text) => [...readPrintedTests(text), ...readJunitOutput(text)]),
    ];
    const ending = exitCode === 0 ? "passed" : "failed";
    return {
      ending: timedOut ? "timed-out" : ending,
      cannotStart:
        ending === "failed" && tests.length === 0 && (CANNOT_EXECUTE.has(exitCode) || NO_RUNNER.test(stderr)),
      tests: tests.map(({ titles, status, file }) => ({
        titles: titles.map((title) => cleanText(portable(title), secrets)),
        status,
        file: file && portable(file),
      })),
      isCut: droppedBytes.stdout + droppedBytes.stderr > 0,
      quote: exitCode === 0 ? "" : portable(quoteFailure(result, secrets)),
      ms,
    };
  }

  return { env: runnerEnvironment(folder, hook, { ...process.env, ...env }), read };
}

function readJunitOutput(output: string): TestResult[] {
  const start = output.search(/^<testsuites?\b/m);
  return start < 0 ? [] : readJunit(output.slice(start));
}
