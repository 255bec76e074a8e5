import type { Criterion, Matcher, RunCriterion } from "../../../machines/schemas/plan.ts";
import { messageOf } from "../../errors.ts";
import { kindOf } from "../kinds/kinds.ts";
import { quote } from "../output/readable.ts";
import { searchQuickly } from "../kinds/regex.ts";
import { alwaysSucceeds, observesNothing, unheededNegations, unreadStatuses } from "./shell-strength.ts";

/** Whether the pattern matches at the very end of `text`, and so in every text that ends alike. */
function matchesAtEnd(source: string, text: string): boolean {
  return (
    !/\(\?<[=!]|\\[bB]/.test(source) && searchQuickly(new RegExp(`(?![^])(?:${source})`, "m"), text) === text.length
  );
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

/** How any shell line could end before it has done what it means to. */
export function earlyEndFaults(run: string): string[] {
  return unreadStatuses(run).map(
    (line) =>
      `if ${quote(line)} fails, bash -e ends the script before $? is read. Write: status=0; command || status=$?`,
  );
}

/** Each expectation that cannot fail, or cannot pass, as `key: why`. */
export function expectationFaults(criterion: Criterion): string[] {
  const kind = kindOf(criterion);
  const faults = Object.entries(kind.matchers(criterion)).flatMap(([key, matcher]) => {
    const fault = matcher === undefined ? undefined : matcherFault(key, matcher);
    return fault === undefined ? [] : [`expect.${key}: ${fault}`];
  });
  const fault = kind.expectationFault(criterion);
  return fault === undefined ? faults : [...faults, `expect: ${fault}`];
}
