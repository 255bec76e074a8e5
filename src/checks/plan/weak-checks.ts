import type { Criterion, Matcher, RunCriterion } from "../../../machines/schemas/plan.ts";
import { messageOf } from "../../errors.ts";
import { kindOf } from "../kinds/kinds.ts";
import { quote } from "../output/readable.ts";
import { searchWithin } from "../kinds/regex.ts";
import { alwaysSucceeds, observesNothing, unheededNegations } from "./shell-strength.ts";
import { demandOf, type Expectations } from "../kinds/matchers.ts";

/** Whether the pattern matches at the very end of `text`, and so in every text that ends alike. */
function matchesAtEnd(source: string, text: string): boolean {
  return (
    !/\(\?<[=!]|\\[bB]/.test(source) && searchWithin(new RegExp(`(?![^])(?:${source})`, "m"), text) === text.length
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

function matcherFault(key: string, matcher: Matcher): string | undefined {
  const { relation, text, isNegated } = demandOf(matcher);
  if (relation === "match") return regexFault(text, !key.startsWith("headers.") && !(key === "body" && isNegated));
  if (relation === "equal" || text !== "") return undefined;
  return 'any text contains "". Name what must appear, such as { contains: ready }';
}

/** How a shell check, whose syntax is sound, could pass whatever the code does. */
export function* weakShellFaults({ run, expect = {} }: Pick<RunCriterion, "run" | "expect">): Generator<string> {
  if (observesNothing(run)) {
    yield `${quote(run)} proves nothing: it never looks at the project. Run the real thing, such as: node cli.js --version`;
  } else if (expect.stdout === undefined && expect.stderr === undefined && alwaysSucceeds(run)) {
    yield `${quote(run)} proves nothing: it exits 0 whatever happens. Let it fail, or judge what it prints`;
  } else {
    for (const line of unheededNegations(run))
      yield `${quote(line)} cannot fail the check, as bash -e ignores "!" before the last command. End it with: || exit 1`;
  }
}

/** Each expectation that cannot fail, or cannot pass, as `key: why`. */
export function* expectationFaults(criterion: Criterion): Generator<string> {
  const { stdout, stderr, body, content, headers = {} }: Expectations & { headers?: object } = criterion.expect ?? {};
  const ofHeaders = Object.entries(headers).map(([name, matcher]) => [`headers.${name}`, matcher] as const);
  for (const [key, matcher] of [...Object.entries({ stdout, stderr, body, content }), ...ofHeaders]) {
    const fault = matcher !== undefined && matcherFault(key, matcher);
    if (fault) yield `expect.${key}: ${fault}`;
  }
  const fault = kindOf(criterion).expectationFault?.(criterion);
  if (fault) yield `expect: ${fault}`;
}
