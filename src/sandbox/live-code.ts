// An editable install or a linked package names a source folder by its absolute path. If that is not where the copy is,
// a check would judge other code than the tree's, and the same code before the change as after it.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import { toText } from "../git/git.ts";
import { isInside } from "../project/paths.ts";
import type { Project } from "../project/project.ts";
import type { Contents } from "./contents.ts";
import { commonFolderOf } from "./git-folder.ts";
import { realPathOf } from "./real-path.ts";

const EDITABLE_INSTALL = /\.(?:pth|egg-link)$|^_.*editable.*\.py$/;
const ABSOLUTE_PATH = /^\/.*$|(?<=')\/[^'\n]*(?=')|(?<=")\/[^"\n]*(?=")/gm;
const INSTALLED = /\/(?:node_modules|site-packages)(?:\/|$)/;
const LARGEST_LAUNCHER = 64 * 1024;

/** `file` makes programs load the code at `target`. */
interface Reference {
  file: string;
  target: string;
}

interface PlannedPass {
  contents: Contents;
  /** The words of the checks' commands. */
  words: string[];
  /** Whether a copy that the checks use is anywhere but at the project's real path. */
  isMoved: boolean;
}

/** Why the checks would run code that is not their copy's, with the remedy, if they would. */
export function findLiveCode(project: Project, { contents, words, isMoved }: PlannedPass): string | undefined {
  const { root } = project;
  const worktrees = worktreesOf(project);
  if (!isMoved && worktrees.length === 1) return undefined;
  const worktreeOf = (path: string): string | undefined => worktrees.find((folder) => isInside(folder, path));
  const ignored = [...contents.ignored].map((path) => join(root, toText(path)));
  const programs = words.flatMap((word) => programsNamed(word, root));
  const firstOnPythonPath = (process.env.PYTHONPATH ?? "").split(delimiter).map((path) => path && resolve(root, path));
  const isOverridden = ({ target }: Reference): boolean =>
    firstOnPythonPath.some((path) => worktreeOf(path) === root && [target, dirname(target)].includes(path));
  const references = [
    ...pythonPrefixes(ignored, programs)
      .flatMap(editableInstalls)
      .filter((reference) => !isOverridden(reference)),
    ...ignored.filter((path) => basename(path) === "node_modules").flatMap(linkedPackages),
    ...programs
      .flatMap((file) => realPathOf(file).map((target) => ({ file, target })))
      .filter(({ file }) => !worktreeOf(file)),
  ];
  for (const { file, target } of references.filter((reference) => !INSTALLED.test(reference.target))) {
    const worktree = worktreeOf(target);
    if (worktree !== undefined && worktree !== root) {
      return `The checks would run the code of another worktree, because ${file} leads to ${target}. Install this worktree's code in an environment of its own, inside ${root}.`;
    }
    // What is inside the project is copied, and its paths are pointed at the copy.
    if (worktree === root && isMoved && !isInside(root, file)) {
      return `The checks would run the live folder's code in place of their copy's, because ${file} leads to ${target}, as an editable install does. Install the project in an environment inside ${root}, such as .venv, or for Python set PYTHONPATH to that source folder.`;
    }
  }
  return undefined;
}

/** One may lie within another, so the longest path comes first. */
function worktreesOf(project: Project): string[] {
  const common = commonFolderOf(project);
  const pointers = entriesOf(join(common, "worktrees")).map((folder) =>
    resolve(folder, textOf(join(folder, "gitdir")).trim()),
  );
  const folders = [common, ...pointers].filter((path) => basename(path) === ".git").map((path) => dirname(path));
  return [...new Set([project.root, ...folders.flatMap(realPathOf)])].sort((one, other) => other.length - one.length);
}

/** The file that the shell would take this word for. */
function programsNamed(word: string, root: string): string[] {
  const folders = word.includes("/") ? [root] : (process.env.PATH ?? "").split(delimiter);
  const candidates = folders.map((folder) => resolve(root, folder, word.replace(/^(?:~|\$HOME)(?=\/)/, homedir())));
  const found = candidates.find((path) => attempt(() => statSync(path, { throwIfNoEntry: false })?.isFile()));
  return found ? [found] : [];
}

/** The Python installations within the checks' reach. */
function pythonPrefixes(ignored: string[], programs: string[]): string[] {
  const interpreters = programs.flatMap((program) => {
    const isSmall = (attempt(() => statSync(program).size) ?? 0) <= LARGEST_LAUNCHER;
    return (isSmall && /^#!(\/\S+\/python[\d.]*)\s/.exec(textOf(program))?.[1]) || [];
  });
  const usual = ["python", "python3"].flatMap((name) => programsNamed(name, "/"));
  const folders = [...usual, ...programs, ...interpreters].map((program) => dirname(program));
  const prefixes = folders.flatMap((folder) => {
    if (basename(folder) === "shims") return entriesOf(join(folder, "../versions"));
    return folder === "/usr/bin" ? ["/usr/local", "/usr"] : [dirname(folder)];
  });
  const { VIRTUAL_ENV } = process.env;
  const inProject = ignored.filter((path) =>
    attempt(() => statSync(join(path, "pyvenv.cfg"), { throwIfNoEntry: false })),
  );
  return [...new Set([VIRTUAL_ENV, ...inProject, ...prefixes, join(homedir(), ".local")].flatMap(realPathOf))];
}

function editableInstalls(prefix: string): Reference[] {
  return entriesOf(join(prefix, "lib"), /^python\d/)
    .flatMap((folder) => [join(folder, "site-packages"), join(folder, "dist-packages")])
    .flatMap((folder) => entriesOf(folder, EDITABLE_INSTALL))
    .flatMap((file) =>
      (textOf(file).match(ABSOLUTE_PATH) ?? [])
        .map((path) => ({ file, target: realPathOf(path.trim())[0] ?? path }))
        .filter(({ target }) => !isInside(prefix, target)),
    );
}

function linkedPackages(nodeModules: string): Reference[] {
  const linksIn = (folder: string): string[] =>
    (attempt(() => readdirSync(folder, { withFileTypes: true })) ?? []).flatMap((entry) => {
      if (entry.isSymbolicLink()) return [join(folder, entry.name)];
      return entry.name.startsWith("@") ? linksIn(join(folder, entry.name)) : [];
    });
  return realPathOf(nodeModules)
    .flatMap(linksIn)
    .flatMap((file) => realPathOf(file).map((target) => ({ file, target })));
}

/** Most of these paths are guesses, and one that cannot be read holds nothing that a check could load. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function entriesOf(folder: string, name = /^/): string[] {
  return (attempt(() => readdirSync(folder)) ?? []).filter((one) => name.test(one)).map((one) => join(folder, one));
}

function textOf(file: string): string {
  return attempt(() => readFileSync(file, "utf8")) ?? "";
}
