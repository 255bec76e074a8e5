import type { TestsPolicy } from "../../machines/schemas/config.ts";
import type { Change } from "../../machines/schemas/results.ts";
import { readPatch } from "./patch.ts";
import { basename, shown } from "./paths.ts";
import { pathMatcher, reachesInto } from "../../machines/plan-paths.ts";
import { addedTesting, holdsTests, testCodeLines } from "./testing/test-code.ts";
import { inlineTests, lostLine, weakeningLine } from "./testing/test-edits.ts";
import { IF_PRODUCT, isSource, testArtifactKind } from "./testing/test-paths.ts";
import { type Hunk, reformattedLines } from "./source-text.ts";

/** `patch` is the file's unified diff, absent for a binary or huge file. `text` is what a modified file now holds. */
export type FileDiff = Change & { patch?: string; text?: string };
/** A nested repository that changed, with the changes that came from its upstream. Unknown if it cannot be compared. */
export type NestedChange = { path: string; upstream?: Change[] };
export type Breach = { path: string; line?: number; reason: string };

const NO_LONGER_EXECUTABLE = /^old mode 100755\nnew mode 100644$/m;
/** Such as `cart-test.js`: a test only if it holds one. */
const HINTS_AT_TESTS = /(?:^|[._-])(?:[Tt]ests?|spec)[._-]|Test\./;
const NOT_COMPARABLE =
  "The plan protects paths in this nested repository, which changed and cannot be compared. Undo that, or fetch both of its commits.";
const LIST_IT = "Restore it, or list the file under `edits` in the plan.";

/** Every way in which a change breaks the `tests` policy or touches a protected path, however it was written. */
export function findBreaches(input: {
  files: FileDiff[];
  tests: TestsPolicy;
  protect: string[];
  edits: string[];
  nested?: NestedChange[];
  /** The files that are product code, though named like tests. */
  product?: string[];
}): Breach[] {
  const isProtected = pathMatcher(input.protect);
  const mayBeEdited = pathMatcher(input.edits);
  const product = new Set(input.product);
  const repositories = new Map(input.nested?.map(({ path, upstream }) => [path, upstream]));
  return input.files.flatMap((file) => {
    const { path, status } = file;
    if (isProtected(path)) return [protectedChange(file)];
    const upstream = repositories.get(path);
    if (upstream) return upstream.filter((change) => isProtected(change.path)).map(protectedChange);
    if (repositories.has(path) && input.protect.some((entry) => reachesInto(entry, path)))
      return [{ path, reason: NOT_COMPARABLE }];
    const kind = product.has(path) ? undefined : testArtifactKind(path);
    // A deletion adds no test, so it is allowed under any policy if the plan lists the file.
    const forbidden = input.tests === "allow" || status === "deleted" ? [] : forbiddenTesting(file, kind, input.tests);
    if (forbidden.length > 0 || status === "added" || mayBeEdited(path)) return forbidden;
    return kind === undefined ? changedTestsInSource(file, input.tests) : changedTests(file, kind);
  });
}

function protectedChange({ path, status }: Change): Breach {
  return { path, reason: `The plan protects this path, and it was ${status}. Undo that.` };
}

function forbiddenTesting(file: FileDiff, kind: string | undefined, tests: TestsPolicy): Breach[] {
  const { path, status } = file;
  const policy = `which \`tests: ${tests}\` does not allow`;
  if (kind !== undefined) {
    const remedy = status === "added" ? "Remove" : "Restore";
    return [{ path, reason: `A ${kind} was ${status}, ${policy}. ${remedy} it. ${IF_PRODUCT}` }];
  }
  const added = addedTesting(path, readPatch(file.patch, file.text));
  return added.map(({ line, what }) => ({ path, line, reason: `The change ${what}, ${policy}. Remove it.` }));
}

function changedTests(file: FileDiff, kind: string): Breach[] {
  const { path, status, patch } = file;
  const breach = (what: string): Breach[] => [{ path, reason: `An existing ${kind} ${what}. ${LIST_IT}` }];
  if (status === "deleted") return breach("was deleted");
  if (patch === undefined) return breach("was changed, and it is binary or too large to compare");
  if (NO_LONGER_EXECUTABLE.test(patch)) return breach("is no longer executable, so a runner may pass over it");
  return changedLines(path, kind, readPatch(file.patch, file.text));
}

function changedTestsInSource(file: FileDiff, tests: TestsPolicy): Breach[] {
  const { path, status } = file;
  const isRust = path.endsWith(".rs");
  const hintsAtTests = HINTS_AT_TESTS.test(basename(path));
  // Where tests may not be written, taking mocking code out of the product is welcome.
  if (tests !== "allow" && !hintsAtTests && (!isRust || status === "deleted")) return [];
  const hunk = readPatch(file.patch, file.text);
  const before = (): string => hunk.flatMap(({ mark, text }) => (mark === "+" ? [] : text)).join("\n");
  if (hintsAtTests && isSource(path) && holdsTests(path, before())) return changedTests(file, "test file");
  const [removed] = testCodeLines(path, hunk, "-");
  if (removed) return [{ path, line: removed.line, reason: `A test inside this file was removed. ${LIST_IT}` }];
  return isRust ? changedLines(path, "test", inlineTests(hunk)) : [];
}

function changedLines(path: string, kind: string, hunk: Hunk): Breach[] {
  // In a fixture, a space or a comment may be the very thing that is tested.
  const changed = lostLine(hunk, kind === "fixture" ? new Set() : reformattedLines(path, hunk));
  if (changed)
    return [{ path, line: changed.line, reason: `A line of an existing ${kind} was changed or deleted. ${LIST_IT}` }];
  const weakening = weakeningLine(path, hunk);
  if (!weakening) return [];
  const reason = `An added line switches off an existing test (${shown(weakening.text.trim())}). ${LIST_IT}`;
  return [{ path, line: weakening.line, reason }];
}
