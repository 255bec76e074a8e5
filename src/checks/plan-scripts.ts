// What a plan runs, as far as it can be read beforehand.
import { readFileSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import type { Contract } from "../../machines/schemas/plan.ts";
import { toRaw } from "../git/git.ts";
import { mentionsIn } from "../shell-word.ts";

const READS_BASE = /\$\{?BASE\b|\$\(BASE\)|(?:env|ENV|environ)(?:\.get|\.fetch)?(?:\.|[[(]["'])BASE\b/;
/** It is given a value, or falls back on an address or on the root of a site. */
const HAS_OWN_BASE =
  /\bBASE\s*[:?]?=(?!\s*\S*BASE)|\bBASE["')\]]*\s*(?::?-|\|\||\?\?|,|or)\s*["'`]?(?:https?:|\/["'`}])/;
/** Where the usual task runners keep the commands that a check calls by name. */
const TASK_FILES = ["package.json", "Makefile", "justfile"];
const LARGEST_SCRIPT = 256 * 1024;
const SHELL_SCRIPT = /(?:^|\/)[^.]+$|\.(?:ba)?sh$/;

/** A plan, and the tree that it runs on. `files` are raw paths. */
interface PlanInTree {
  contract: Contract;
  root: string;
  files: Set<string>;
}

export function wordsOf({ prepare, services, criteria }: Contract): string[] {
  const lines = [prepare, ...[...Object.values(services), ...criteria].map((one) => ("run" in one ? one.run : ""))];
  return [...new Set(mentionsIn(lines.join("\n")))];
}

/** By path, the text of each file that `words` name, and of each shell script that one of those leads to. */
function textsNamed(words: string[], { contract, root, files }: PlanInTree): Map<string, string> {
  const texts = new Map<string, string>();
  const add = (names: string[], folders: string[]): void => {
    for (const path of new Set(names.flatMap((name) => folders.map((folder) => posix.join(folder, name))))) {
      if (texts.has(path) || !files.has(toRaw(path))) continue;
      const stats = statSync(join(root, path), { throwIfNoEntry: false });
      if (stats?.isFile() && stats.size <= LARGEST_SCRIPT) texts.set(path, readFileSync(join(root, path), "utf8"));
    }
  };
  add(words, [".", ...contract.criteria.flatMap((check) => ("cwd" in check && check.cwd) || [])]);
  const named = new Set(texts.keys());
  // The map grows while it is read. A name may follow a variable, as in `$HERE/compare.sh`.
  for (const [path, text] of texts) {
    if (!named.has(path) && !isShellScript(path, text)) continue;
    const names = mentionsIn(text).filter((word) => SHELL_SCRIPT.test(word));
    const relative = names.map((name) => name.replace(/^\$[^/]*/, ""));
    add(relative, [".", posix.dirname(path)]);
  }
  return texts;
}

function isShellScript(path: string, text: string): boolean {
  return /\.(?:ba)?sh$/.test(path) || /^#!.*sh\b/.test(text);
}

/** By path, the shell scripts of the tree that the plan runs, less their comments. */
export function shellScriptsOf(plan: PlanInTree): [path: string, text: string][] {
  return [...textsNamed(wordsOf(plan.contract), plan)]
    .filter(([path, text]) => isShellScript(path, text))
    .map(([path, text]) => [path, text.replace(/^\s*#.*/gm, "")]);
}

/** `$BASE` costs a second copy, and an app may read a variable of that name. So it is set only where it is asked for. */
export function usesBase(plan: PlanInTree): boolean {
  const { prepare, services, criteria } = plan.contract;
  const scripts = textsNamed([...wordsOf(plan.contract), ...TASK_FILES], plan);
  const steps = [prepare ?? "", ...Object.values(services), ...criteria].map((step) =>
    JSON.stringify(step).replaceAll("\\n", "\n").replaceAll('\\"', '"'),
  );
  // In JavaScript, `${BASE}` is a constant of the program's.
  const texts = [...scripts].map(([path, text]) =>
    /\.[cm]?[jt]sx?$/.test(path) ? text.replaceAll("${BASE", "") : text,
  );
  return [...steps, ...texts].some((text) => READS_BASE.test(text) && !HAS_OWN_BASE.test(text));
}
