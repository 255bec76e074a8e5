import { isHostSettings, switchesHooksOff } from "./control-rules.ts";
import { relativeTo, resolvePath, shown } from "./paths.ts";
import { type Denial, denial, type Scope } from "./scope.ts";
import type { Effect } from "./shell/writes.ts";
import { addedTesting } from "./testing/test-code.ts";
import { IF_PRODUCT, testArtifactKind } from "./testing/test-paths.ts";
import { replacementHunk } from "./source-text.ts";

export const PROVE_IT_INSTEAD =
  "Change the real code and show that it works by running the real system; `crucible check` tries the plan's criteria.";

const INSTALLED_PLUGIN =
  /\/(?:\.claude\/plugins\/cache\/[^/]+|\.gemini\/extensions)\/crucible(?:\/|$)|\/\.gemini\/extensions\/extension-enablement\.json$/;

/** Standing consent and accepted configs are kept there, outside every project. */
const USERS_FOLDER =
  /(?:^|[/\\])\.config[/\\]crucible(?:[/\\]|$)|\0[/\\]crucible[/\\](?:accepted|commands|standing-consent)\b/i;

/** A change to one path. `text` is what goes into the file: all of its content, or a part in place of `before`. */
export type PathChange = Effect & { text?: { before?: string; after: string; isWhole: boolean } };

/** A relative path is relative to `scope.cwd`. */
export function judgeWrite({ path, kind, text }: PathChange, scope: Scope): Denial | undefined {
  const root = resolvePath("/", scope.root);
  const target = resolvePath(scope.cwd, path);
  if (INSTALLED_PLUGIN.test(target)) return denial("off-switch");
  if (USERS_FOLDER.test(target)) return denial("consent-store");
  const relative = relativeTo(root, target);
  // The user's own file holds the gate in Codex. A project's is ordinary work.
  if (relative === undefined && target.endsWith("/.codex/hooks.json")) return denial("off-switch");
  const reaches = (folder: string): boolean =>
    relative === undefined
      ? kind === "remove" && relativeTo(target, root) !== undefined
      : reachesFolder(relative, folder, kind === "remove");
  const name = shown(relative || path);
  const spare = kind === "remove" ? " To clear other files, name them." : "";
  if (reaches(scope.evidenceDir)) {
    return {
      rule: "evidence",
      reason: `Only Crucible changes ${scope.evidenceDir}/, and this would change it (${name}). End your turn to have the work proved, and keep your own files elsewhere.${spare}`,
    };
  }
  if (reaches(".crucible")) {
    return {
      rule: "state",
      reason: `.crucible/ holds the user's settings and switches, and this would change it (${name}). Ask the user to make the change.${spare}`,
    };
  }
  const { before = "", after = "" } = text ?? {};
  if (isHostSettings(target) && switchesHooksOff(after) && !switchesHooksOff(before)) return denial("off-switch");
  // An agent undoes a forbidden test by deleting or restoring it. So those calls pass, and the diff scan judges the result.
  if (!relative || scope.tests === "allow" || kind === "alter" || kind === "remove") return undefined;
  const written = kind === "fill" ? `${relative}/` : relative;
  const artifact = testArtifactKind(written);
  if (artifact !== undefined && !scope.isProduct?.(written)) {
    return {
      rule: "test-file",
      reason: `${name} would be a ${artifact}, which this project does not let you write (tests: ${scope.tests}). ${PROVE_IT_INSTEAD} ${IF_PRODUCT}`,
    };
  }
  // A manifest written whole may only repeat what it had. The diff scan can tell; this call cannot.
  const added =
    text && addedTesting(relative, replacementHunk(before, after)).find(({ isCode }) => isCode || !text.isWhole);
  if (!added) return undefined;
  const hint = text.isWhole ? " If the file has that code already, change only the other lines." : "";
  return {
    rule: added.isCode ? "test-code" : "test-install",
    reason: `In ${name} this ${added.what}, which this project does not allow (tests: ${scope.tests}). ${PROVE_IT_INSTEAD}${hint}`,
  };
}

/** Is the path, which may be a glob, inside the folder? With `orAbove`, a folder that holds it counts too. */
function reachesFolder(path: string, folder: string, orAbove: boolean): boolean {
  const segments = path === "" ? [] : path.toLowerCase().split("/");
  const wanted = folder.toLowerCase().split("/");
  if (segments.length < wanted.length && !orAbove) return false;
  // `rm -r *` takes the folder with it, but `rm -r */node_modules` and `chmod +x *` are about other things.
  const bareGlobCounts = orAbove && segments.length <= wanted.length;
  return wanted.every((name, index) => {
    const segment = segments[index];
    if (segment === undefined || segment === name) return true;
    if (/^[*?]/.test(segment) && (!bareGlobCounts || name.startsWith("."))) return false;
    return globMatches(segment, name);
  });
}

function globMatches(glob: string, name: string): boolean {
  if (glob.length > 255 || !/[*?[]/.test(glob)) return false;
  const source = glob.replace(/\*+|\[[^\]]+\]|\W/g, (token) => {
    if (token.startsWith("*")) return ".*";
    return token === "?" || token.length > 1 ? "." : `\\${token}`;
  });
  return new RegExp(`^${source}$`).test(name);
}
