import { Parser, type Result } from "tap-parser";
import type { TestResult } from "../test-result.ts";

/** Bats and Perl's `prove -v` name no version, but all TAP has a plan and a test point. */
const PLAN = /^1\.\.\d+/m;
const START_OF_STREAM = /^(?=TAP version \d+$)/m;
/** What a test printed without ending its line, ahead of a test point. */
const AFTER_HALF_A_LINE = /^(?!\s|#|(?:not )?ok\b).+?(?=(?:not )?ok \d+ )/gm;

function statusOf({ ok, skip, todo }: Result): TestResult["status"] {
  if (skip || todo) return "skipped";
  return ok ? "passed" : "failed";
}

function listen(parser: Parser, groups: string[], tests: TestResult[]): void {
  // Tape gives a test's title in a comment, and a point for each of its assertions.
  let heading: string[] = [];
  parser.on("comment", (comment: string) => {
    if (comment.startsWith("# Subtest")) heading = [];
    else if (parser.level === 0) heading = [comment.slice(1).trim()];
  });
  parser.on("child", (child: Parser) => {
    heading = [];
    listen(child, [...groups, child.name], tests);
  });
  parser.on("assert", (point: Result) => {
    const { type, failureType, location } = point.diag ?? {};
    // A group is not a test, unless it failed by itself, as in a hook.
    if (type === "suite" && (point.ok || failureType === "subtestsFailed")) return;
    const file = typeof location === "string" ? location.replace(/(?::\d+)+$/, "") : undefined;
    tests.push({
      titles: [...groups, ...heading, point.name],
      status: statusOf(point),
      file,
      isAssertion: heading.length > 0,
    });
  });
}

/** A workspace's packages print one stream after another. */
export function readTap(output: string): TestResult[] {
  const tests: TestResult[] = [];
  for (const stream of output.split(START_OF_STREAM)) {
    if (!stream.startsWith("TAP version") && !PLAN.test(stream)) continue;
    const parser = new Parser();
    listen(parser, [], tests);
    parser.end(stream.replace(AFTER_HALF_A_LINE, ""));
  }
  return tests;
}
