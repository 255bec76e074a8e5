import { pathMatcher } from "../../machines/plan-paths.ts";
import { relativeTo, resolvePath } from "./paths.ts";
import type { Denial, Scope } from "./scope.ts";

const HIDDEN: Denial = {
  rule: "seat-read",
  reason:
    "A role may not read run journals, session records, other roles' replies or what the user's settings deny. Judge from your brief, the code and the captures.",
};

const OUTSIDE: Denial = {
  rule: "seat-read",
  reason: "A role may not read outside its working folder, which holds the files that it is to judge.",
};

/** `hidden` holds globs below the role's folder. Links are not followed: a copy's ignored files are links. */
export function judgeSeatRead(
  path: string,
  scope: Pick<Scope, "root" | "cwd">,
  hidden: string[],
  sessionId: string,
): Denial | undefined {
  const target = resolvePath(scope.cwd, path);
  const relative = relativeTo(resolvePath("/", scope.root), target);
  if (relative !== undefined)
    return pathMatcher(hidden.map((glob) => glob.toLowerCase()))(relative.toLowerCase()) ? HIDDEN : undefined;
  // The host moves a long tool result to a file, and the role must be able to read its own.
  return target.includes(`/${sessionId}/tool-results/`) ? undefined : OUTSIDE;
}

/** A search of a folder above the hidden ones, narrowed to pass them by. The host splits `glob` at spaces and commas. */
export function narrowedSearch(glob: string, hidden: string[], sessionId: string): string {
  const exclusions = [...hidden, `${sessionId}*`].map((path) => `!**/${path.replace(/[\s,[\]{}]/g, "?")}`);
  return [glob, ...exclusions].join(" ").trim();
}
