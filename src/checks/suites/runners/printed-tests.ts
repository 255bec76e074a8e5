// Runners that write no report. What tests print lands among their lines, so a line counts only in its runner's frame.
import type { TestResult } from "../test-result.ts";
import { readTap } from "./tap.ts";

function statusOf(word: string): TestResult["status"] {
  if (/^(?:ok|pass(?:ed)?)$/i.test(word)) return "passed";
  return /^(?:skip|ignored|not run \(disabled|expected)/i.test(word) ? "skipped" : "failed";
}

const GO_LINE =
  /=== RUN {3}(\S+)$|--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$|^(?:ok {2}|FAIL)\t(\S+)( \[\w+ failed\])?/gm;
const GO_EVENT = /^\{.*"Package":"([^"]+)".*"Output":("(?:[^"\\\p{Cc}]|\\["\\/bfnrt]|\\u[\da-f]{4})*").*\}$/gmu;

/** `go test -v` names a package after its tests. One that starts and never ends took the process down. */
function readGo(output: string): TestResult[] {
  const tests: TestResult[] = [];
  const open = new Map<string, TestResult["status"]>();
  for (const [, started, word, name = "", goPackage, isUnbuilt] of output.matchAll(GO_LINE)) {
    if (started) open.set(started, "failed");
    if (word && open.has(name)) open.set(name, statusOf(word));
    if (goPackage === undefined) continue;
    if (isUnbuilt) tests.push({ titles: [goPackage], status: "failed" });
    for (const [test, status] of open) tests.push({ titles: [goPackage, ...test.split("/")], status });
    open.clear();
  }
  return tests;
}

/** Before Go 1.20 the other events are themselves guessed from the text, and lose a test that prints half a line. */
function readGoJson(output: string): TestResult[] {
  const texts = new Map<string, string>();
  for (const [, goPackage = "", text = ""] of output.matchAll(GO_EVENT))
    texts.set(goPackage, (texts.get(goPackage) ?? "") + JSON.parse(text));
  return [...texts.values()].flatMap(readGo);
}

const CARGO_RUN = /^running \d+ tests?$/m;
const CARGO_LINE =
  /test ([\w:#]+|\S+ - .*?\(line \d+\))(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|ignored|FAILED)?/g;
const CARGO_FAILURES = /^failures:\n((?: {4}.*\n)+)\ntest result: /m;
const DOC_TEST = /^(\S+) - (.*?) ?\(line \d+\)$/;

/** The closing list says which failed. A documentation test is named by its line, which any edit above it moves. */
function readCargo(output: string): TestResult[] {
  const runs = output.split(CARGO_RUN).slice(1);
  return runs.flatMap((run) => {
    const [, list = ""] = CARGO_FAILURES.exec(run) ?? [];
    const failed = new Set(list.split("\n").map((line) => line.trim()));
    const hasEnded = /^test result: /m.test(run);
    const [lines = ""] = run.split(/^(?:failures:$|successes:$|test result: )/m, 1);
    return [...lines.matchAll(CARGO_LINE)].map(([, name = "", word = ""]): TestResult => {
      const [, file, item = ""] = DOC_TEST.exec(name) ?? [];
      const listed = failed.has(name) ? "failed" : "passed";
      const status = hasEnded && word !== "ignored" ? listed : statusOf(word);
      return { titles: file ? [file, item] : name.split("::"), status, file };
    });
  });
}

const UNITTEST_LINE =
  /^(?:(FAIL|ERROR): )?(\w+) \(([\w.]+?)(?:\.\2)?\)(?:(?:\n.*)?? \.\.\. (skipped|expected failure)?)?/gm;

/** Under `-v`. Each failure is named again at the end. */
function readUnittest(output: string): TestResult[] {
  if (!/^Ran \d+ tests? in /m.test(output) || !output.includes(" ... ")) return [];
  const tests = new Map<string, TestResult>();
  for (const [, failure, name = "", group = "", skip] of output.matchAll(UNITTEST_LINE)) {
    tests.set(`${group}.${name}`, { titles: [group, name], status: statusOf(failure ?? skip ?? "ok") });
  }
  return [...tests.values()];
}

const CTEST_LINE = /^ *\d+\/\d+ Test +#\d+: (.+?) \.+(?:\*\*\*| +)(.+?) +[\d.]+ sec$/gm;

function readCtest(output: string): TestResult[] {
  return [...output.matchAll(CTEST_LINE)].map(([, name = "", word = ""]) => ({
    titles: [name],
    status: statusOf(word),
  }));
}

/** Takes one stream, free of colour codes. Where a runner wrote a report, the rest would repeat it or be a test's own words. */
export function readPrintedTests(output: string, { hasReport = false } = {}): TestResult[] {
  const tests = [readGo, readGoJson, readCargo].flatMap((read) => read(output));
  return hasReport || tests.length > 0 ? tests : [readTap, readUnittest, readCtest].flatMap((read) => read(output));
}
