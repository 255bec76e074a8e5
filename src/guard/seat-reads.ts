import { pathMatcher } from "../../machines/plan-paths.ts";
import { relativeTo, resolvePath } from "./paths.ts";

const HIDDEN =
  "A role may not read run journals, session records, other roles' replies or what the user's settings deny. Judge from your brief, the code and the captures.";
const OUTSIDE = "A role may not read outside its working folder, which holds the files that it is to judge.";

/** Why the role may not read the path, if it may not. `hidden` holds globs below the role's folder. */
export function judgeSeatRead(path: string, folder: string, hidden: string[], sessionId: string): string | undefined {
  // Links are not followed: a copy's ignored files are links.
  const target = resolvePath(folder, path);
  const relative = relativeTo(resolvePath("/", folder), target);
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
