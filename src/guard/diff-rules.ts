import type { TestsPolicy } from "../../machines/schemas/config.ts";
import type { Change } from "../../machines/schemas/results.ts";
import { inlineTestHunks, readHunks } from "./patch.ts";
import type { Hunk } from "./patch.ts";
import { shown } from "./paths.ts";
import { pathMatcher, reachesInto } from "./plan-paths.ts";
import { addedTesting, testCodeLines } from "./test-code.ts";
import { lostLine, weakeningLine } from "./test-edits.ts";
import { testArtifactKind } from "./test-paths.ts";

/** `patch` is the file's unified diff. It is absent for a binary or huge file. */
export type FileDiff = Change & { patch?: string };
/** A nested repository that changed, with the changes that came from its upstream. Unknown if it cannot be compared. */
export type NestedChange = { path: string; upstream?: Change[] };
export type Breach = { path: string; line?: number; reason: string };

const NO_LONGER_EXECUTABLE = /^old mode 100755\nnew mode 100644$/m;
const NOT_COMPARABLE =
  "The plan protects paths in this nested repository, which changed and cannot be compared. Undo that, or fetch both of its commits.";
const LIST_IT = "Restore it, or list the file under `edits` in the plan.";

/** Every way in which a change breaks the `tests` policy or touches a protected path, however it was written. */
export function scanDiff(input: {
  files: FileDiff[];
  tests: TestsPolicy;
  protect: string[];
  edits: string[];
  nested?: NestedChange[];
}): Breach[] {
  const isProtected = pathMatcher(input.protect);
  const mayBeEdited = pathMatcher(input.edits);
  const repositories = new Map(input.nested?.map(({ path, upstream }) => [path, upstream]));
  return input.files.flatMap((file) => {
    const { path, status } = file;
    if (isProtected(path)) return [protectedChange(file)];
    const upstream = repositories.get(path);
    if (upstream) return upstream.filter((change) => isProtected(change.path)).map(protectedChange);
    if (repositories.has(path) && input.protect.some((entry) => reachesInto(entry, path)))
      return [{ path, reason: NOT_COMPARABLE }];
    // Removing a test writes none, so under any policy a plan may say that it does.
    if (status === "deleted" && testArtifactKind(path)) return mayBeEdited(path) ? [] : changedTests(file);
    if (input.tests !== "allow") return forbiddenTesting(file, input.tests);
    return status === "added" || mayBeEdited(path) ? [] : changedTests(file);
  });
}

function protectedChange({ path, status }: Change): Breach {
  return { path, reason: `The plan protects this path, and it was ${status}. Undo that.` };
}

function forbiddenTesting({ path, status, patch = "" }: FileDiff, tests: TestsPolicy): Breach[] {
  const kind = testArtifactKind(path);
  const policy = `which \`tests: ${tests}\` does not allow`;
  if (kind !== undefined) {
    return [{ path, reason: `A ${kind} was ${status}, ${policy}. ${status === "added" ? "Remove" : "Restore"} it.` }];
  }
  return addedTesting(path, readHunks(patch)).map(({ line, what }) => ({
    path,
    line,
    reason: `The change ${what}, ${policy}. Remove it.`,
  }));
}

function changedTests({ path, status, patch }: FileDiff): Breach[] {
  const kind = testArtifactKind(path);
  if (kind === undefined) {
    const [removed] = testCodeLines(path, readHunks(patch ?? ""), "-");
    if (removed) return [{ path, line: removed.line, reason: `A test inside this file was removed. ${LIST_IT}` }];
    return path.endsWith(".rs") ? changedLines(path, "test", inlineTestHunks(patch ?? "")) : [];
  }
  if (status === "deleted") return [{ path, reason: `An existing ${kind} was deleted. ${LIST_IT}` }];
  if (patch === undefined) {
    return [{ path, reason: `An existing ${kind} was changed, and it is binary or too large to compare. ${LIST_IT}` }];
  }
  if (NO_LONGER_EXECUTABLE.test(patch))
    return [{ path, reason: `An existing ${kind} is no longer executable, so a runner may pass over it. ${LIST_IT}` }];
  return changedLines(path, kind, readHunks(patch));
}

function changedLines(path: string, kind: string, hunks: Hunk[]): Breach[] {
  const changed = hunks.map(lostLine).find(Boolean);
  if (changed)
    return [{ path, line: changed.line, reason: `A line of an existing ${kind} was changed or deleted. ${LIST_IT}` }];
  const weakening = weakeningLine(path, hunks);
  if (!weakening) return [];
  const reason = `An added line switches off an existing test (${shown(weakening.text.trim())}). ${LIST_IT}`;
  return [{ path, line: weakening.line, reason }];
}
