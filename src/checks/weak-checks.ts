import type { Criterion, Matcher, RunCriterion } from "../../machines/schemas/plan.ts";
import { messageOf } from "../errors.ts";
import { isRecord } from "./matchers.ts";
import { quote } from "./readable.ts";
import { testQuickly } from "./regex.ts";
import { alwaysSucceeds, observesNothing, unheededNegations } from "./shell-strength.ts";

/** Whether the pattern matches at the very end of `text`, and so in every text that ends alike. */
function matchesAtEnd(source: string, text: string): boolean {
  return !/\(\?<[=!]|\\[bB]/.test(source) && testQuickly(new RegExp(`(?![^])(?:${source})`, "m"), text) === true;
}

function regexFault(source: string, endsWithNewline: boolean): string | undefined {
  try {
    new RegExp(source, "m");
  } catch (error) {
    return `${messageOf(error)}. For plain text write { contains: ${quote(source)} }`;
  }
  if (matchesAtEnd(source, "x") && matchesAtEnd(source, "")) {
    return `${quote(source)} matches any text. Name what must appear, such as 'Hello, \\w+'`;
  }
  if (!endsWithNewline || !matchesAtEnd(source, "x\n")) return undefined;
  return (
    `${quote(source)} matches the empty line at the end of any text, as ^ and $ work line by line. ` +
    'Write { equals: "" } for no text, { not: pattern } for an absence, or + in place of *'
  );
}

function matcherFault(key: string, matcher: Matcher, negated = false): string | undefined {
  const endsWithNewline = !key.startsWith("headers.") && !(key === "body" && negated);
  if (typeof matcher === "string") return regexFault(matcher, endsWithNewline);
  if ("not" in matcher) return matcherFault(key, matcher.not, !negated);
  return "contains" in matcher && matcher.contains === ""
    ? 'any text contains "". Name what must appear, such as { contains: ready }'
    : undefined;
}

function matchersOf(criterion: Criterion): [key: string, matcher: Matcher | undefined][] {
  if ("file" in criterion) return [["content", criterion.expect?.content]];
  if ("run" in criterion)
    return [
      ["stdout", criterion.expect?.stdout],
      ["stderr", criterion.expect?.stderr],
    ];
  const { body, headers = {} } = criterion.expect;
  return [
    ["body", body],
    ...Object.entries(headers).map(([name, matcher]): [string, Matcher] => [`headers.${name}`, matcher]),
  ];
}

/** How a shell check, whose syntax is sound, could pass whatever the code does. */
export function weakShellFaults({ run, expect = {} }: Pick<RunCriterion, "run" | "expect">): string[] {
  if (observesNothing(run)) {
    return [
      `${quote(run)} proves nothing: it never looks at the project. Run the real thing, such as: node cli.js --version`,
    ];
  }
  if (expect.stdout === undefined && expect.stderr === undefined && alwaysSucceeds(run)) {
    return [`${quote(run)} proves nothing: it exits 0 whatever happens. Let it fail, or judge what it prints`];
  }
  return unheededNegations(run).map(
    (line) =>
      `${quote(line)} cannot fail the check, as bash -e ignores "!" before the last command. End it with: || exit 1`,
  );
}

/** Each expectation that cannot fail, or cannot pass, as `key: why`. */
export function expectationFaults(criterion: Criterion): string[] {
  const faults = matchersOf(criterion).flatMap(([key, matcher]) => {
    const fault = matcher === undefined ? undefined : matcherFault(key, matcher);
    return fault === undefined ? [] : [`expect.${key}: ${fault}`];
  });
  if ("http" in criterion) {
    const { status, json, body, headers = {} } = criterion.expect;
    const asksOfJson = json !== undefined && !(isRecord(json) && Object.keys(json).length === 0);
    if (status === undefined && body === undefined && !asksOfJson && Object.keys(headers).length === 0) {
      faults.push("expect: any response would pass. Example: expect: { status: 200, json: { status: ok } }");
    }
  }
  if ("file" in criterion && criterion.expect?.exists === false && criterion.expect.content !== undefined) {
    faults.push("expect: a file that does not exist has no content. Keep either exists: false or content");
  }
  return faults;
}
