// The runners whose ordinary output names every test.
import { readTap } from "./tap.ts";
import type { TestResult } from "./test-result.ts";

type TestStatus = TestResult["status"];

function statusOf(word: string): TestStatus {
  if (/^(?:ok|pass|✔)$/i.test(word)) return "passed";
  return /^(?:fail(?:ed)?|error|✖)$/i.test(word) ? "failed" : "skipped";
}

const GO_LINE = /^ *--- (PASS|FAIL|SKIP): (\S+) \(|^(?:ok {2}|FAIL)\t(\S+)/gm;
const GO_EVENT = /^\{.*"Action":"(pass|fail|skip)","Package":"([^"]+)","Test":"((?:[^"\\]|\\.)+)"/gm;

/** `go test -v` names a package after its tests. */
function readGo(output: string): TestResult[] {
  const tests: TestResult[] = [];
  let placed = 0;
  for (const [, word = "", name = "", goPackage] of output.matchAll(GO_LINE)) {
    if (goPackage === undefined) tests.push({ titles: name.split("/"), status: statusOf(word) });
    else for (; placed < tests.length; placed++) tests[placed]?.titles.unshift(goPackage);
  }
  return tests;
}

function readGoJson(output: string): TestResult[] {
  return [...output.matchAll(GO_EVENT)].map(([, word = "", goPackage = "", name = ""]) => ({
    titles: [goPackage, ...name.split("/")],
    status: statusOf(word),
  }));
}

const CARGO_LINE = /^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|FAILED|ignored)\b/gm;
const DOC_TEST = /^(\S+) - (.*?) ?\(line \d+\)$/;

/** A documentation test is named by its line, which any edit above it moves. */
function readCargo(output: string): TestResult[] {
  return [...output.matchAll(CARGO_LINE)].map(([, name = "", word = ""]) => {
    const [, file, item = ""] = DOC_TEST.exec(name) ?? [];
    return { titles: file ? [file, item] : name.split("::"), status: statusOf(word), file };
  });
}

const UNITTEST_LINE = /^(\w+) \(([\w.]+?)(?:\.\1)?\)(?:\n.*)?? \.\.\. (ok|FAIL|ERROR|skipped|expected failure)\b/gm;

function readUnittest(output: string): TestResult[] {
  return [...output.matchAll(UNITTEST_LINE)].map(([, name = "", group = "", word = ""]) => ({
    titles: [group, name],
    status: statusOf(word),
  }));
}

const NODE_RUN = /^ℹ tests \d+$/m;
const NODE_RECAP = /^✖ failing tests:$[^]*?(?=^> |(?![^]))/gm;
const NODE_LINE = /^((?: {2})*)(?:▶ (.*)|([✔✖﹣⚠]) (.*) \([\d.]+ms\)( # .*)?)$/gm;

/** node:test's `spec` reporter, its default since Node 23. It repeats the failures at the end. */
function readNodeSpec(output: string): TestResult[] {
  if (!NODE_RUN.test(output)) return [];
  const groups: string[] = [];
  const lines = output.replace(NODE_RECAP, "").matchAll(NODE_LINE);
  return [...lines].flatMap(([, indent = "", group, mark = "", title = "", directive]): TestResult[] => {
    const depth = indent.length / 2;
    if (group !== undefined) {
      groups.splice(depth, groups.length, group);
      return [];
    }
    const endsGroup = groups.splice(depth)[0] === title;
    return endsGroup ? [] : [{ titles: [...groups, title], status: directive ? "skipped" : statusOf(mark) }];
  });
}

const READERS = [readTap, readNodeSpec, readGo, readGoJson, readCargo, readUnittest];

/** Takes one stream, free of colour codes. */
export function readPrintedTests(output: string): TestResult[] {
  return READERS.flatMap((read) => read(output));
}
