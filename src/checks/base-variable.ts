// `$BASE` costs a second copy, and an app may read a variable of that name for a purpose of its own. So it is set only
// for checks that use it.
import { readFileSync, statSync } from "node:fs";
import { posix } from "node:path";
import type { Contract } from "../../machines/schemas/plan.ts";
import { fileAt, toRaw } from "../git/git.ts";

const READS_BASE =
  /\$\{?BASE\b|\$\(BASE\)|(?:env|ENV|environ|var)(?:\.get|\.fetch)?(?:\.|[[(]["'])BASE\b|\bBASE\b[\w, ]*\} = process\.env/;
/** It is given a value, or falls back on an address or on the root of a site. */
const HAS_OWN_BASE =
  /\bBASE\s*[:?]?=(?!\s*\S*BASE)|"BASE":|\bBASE["')\]]*\s*(?::?-|\|\||\?\?|,|or)\s*["'`]?(?:https?:|\/["'`}])/;
/** Where the usual task runners keep the commands that a check calls by name. */
const TASK_FILES = ["package.json", "Makefile", "justfile"];
const PATH_OR_MODULE = /(?<![\w@./-])[\w@-]*[./][\w@./-]*\w|(?<=\b(?:import|from|-m) )\w+/g;
const IMPLIED_ENDINGS = ["", ".js", ".mjs", ".cjs", ".ts", ".rb", "/package.json", "/Makefile"];
const LARGEST_SCRIPT = 256 * 1024;
const MOST_SCRIPTS = 100;

/** Whether the plan uses `$BASE`, or a file of the tree that it leads to. `files` are raw paths. */
export function usesBase(root: string, { prepare, services, criteria }: Contract, files: Set<string>): boolean {
  const steps = [prepare ?? "", ...Object.values(services), ...criteria].map((step) =>
    toRaw(JSON.stringify(step)).replaceAll("\\n", "\n").replaceAll('\\"', '"'),
  );
  if (steps.some(readsBase)) return true;

  const scripts = new Set<string>();
  const reach = (names: string[], folders: string[]): void => {
    for (const path of folders.flatMap((folder) => names.flatMap((name) => pathsMeantBy(name, folder)))) {
      if (files.has(path) && scripts.size < MOST_SCRIPTS) scripts.add(path);
    }
  };
  const workingFolders = [".", ...criteria.flatMap((check) => ("cwd" in check && check.cwd) || [])];
  reach([...steps.flatMap((step) => step.split(/[\s"'`;&|()<>=]+/)), ...TASK_FILES], workingFolders);
  // The set grows while it is read, so the nearest scripts come first.
  for (const path of scripts) {
    const stats = statSync(fileAt(root, path), { throwIfNoEntry: false });
    if (!stats?.isFile() || stats.size > LARGEST_SCRIPT) continue;
    const text = readFileSync(fileAt(root, path), "latin1");
    // In JavaScript, `${BASE}` is a constant of the program's.
    if (readsBase(/\.[cm]?[jt]sx?$/.test(path) ? text.replaceAll("${BASE", "") : text)) return true;
    reach([...new Set(text.match(PATH_OR_MODULE))], [".", posix.dirname(path)]);
  }
  return false;
}

function readsBase(text: string): boolean {
  return text.includes("BASE") && READS_BASE.test(text) && !HAS_OWN_BASE.test(text);
}

/** `name` may follow a variable, as in `$HERE/compare.sh`, leave out its ending, or be a Python module. */
function pathsMeantBy(name: string, folder: string): string[] {
  const paths = [name, name.replace(/^[^/]*\//, "")].map((path) => posix.join(folder, path));
  const withEndings = paths.flatMap((path) => IMPLIED_ENDINGS.map((ending) => path + ending));
  return [...withEndings, posix.join(folder, `${name.replaceAll(".", "/")}.py`)];
}
