// An editable install or a linked package names a source folder by its absolute path. If that is not where the copy is,
// a check would judge other code than the tree's, and the same code before the change as after it.
import { existsSync, readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import { toRaw, toText } from "../git/git.ts";
import { runProcess } from "../process/processes.ts";
import { isInside } from "../project/paths.ts";
import type { Project } from "../project/project.ts";
import type { Contents } from "./contents.ts";
import { commonFolderOf } from "./git-folder.ts";
import { relocate } from "./relocation.ts";
import { realPathOf, textOrEmpty } from "../process/if-readable.ts";
import { EnvironmentError, unlessThrows } from "../errors.ts";

const EDITABLE_INSTALL = /\.(?:pth|egg-link)$|^_.*editable.*\.py$/;
const ABSOLUTE_PATH = /^\/.*$|(?<=')\/[^'\n]*(?=')|(?<=")\/[^"\n]*(?=")/gm;
const INSTALLED = /\/(?:node_modules|site-packages)(?:\/|$)/;
const LARGEST_LAUNCHER = 64 * 1024;

/** `file` makes programs load the code at `target`. */
interface Reference {
  file: string;
  target: string;
  /** The folder that would give the same code from PYTHONPATH. */
  source?: string | undefined;
}

interface PlannedPass {
  contents: Contents;
  /** The words of the checks' commands. */
  words: string[];
  /** By path, the text of the shell scripts that they run. */
  scripts: () => [path: string, text: string][];
  /** Whether the checks' own copy is anywhere but at the project's real path. */
  isMoved: boolean;
  usesBase: boolean;
}

/** Variables that make Python load the copy's code, or else an error that says why other code would run. */
export async function keepOffLiveCode(
  project: Project,
  { contents, words, scripts, isMoved, usesBase }: PlannedPass,
): Promise<Record<string, string>> {
  const { root } = project;
  const worktrees = worktreesOf(project);
  if (!isMoved && !usesBase && worktrees.length === 1) return {};
  const variables = isMoved ? await poetryEnvironment(root, contents, words) : {};
  const [script] = (isMoved ? scripts() : []).find(([, text]) => relocate(text, { from: root, to: "" }) !== text) ?? [];
  if (script)
    throw new EnvironmentError(
      `The checks would leave their copy, because ${script} names ${root}. Use a relative path there.`,
    );

  const worktreeOf = (path: string): string | undefined => worktrees.find((folder) => isInside(folder, path));
  const ignored = [...contents.ignored].map((path) => join(root, toText(path)));
  const programs = words.flatMap((word) => programsNamed(word, root));
  const pythonPath = process.env.PYTHONPATH?.split(delimiter) ?? [];
  const isOverridden = ({ target }: Reference): boolean =>
    pythonPath
      .map((path) => path && resolve(root, path))
      .some((path) => worktreeOf(path) === root && [target, dirname(target)].includes(path));
  const references: Reference[] = [
    ...pythonPrefixes([...ignored, variables.VIRTUAL_ENV ?? ""], programs).flatMap(editableInstalls),
    ...ignored.filter((path) => basename(path) === "node_modules").flatMap(linkedPackages),
    ...programs.filter((file) => !worktreeOf(file)).flatMap(followed),
  ];
  for (const reference of references.filter(({ target }) => !INSTALLED.test(target))) {
    const { file, target, source } = reference;
    const worktree = worktreeOf(target);
    if (worktree === undefined || (EDITABLE_INSTALL.test(basename(file)) && isOverridden(reference))) continue;
    if (worktree !== root) {
      throw new EnvironmentError(
        `The checks would run the code of another worktree, because ${file} leads to ${target}. Install this worktree's code in an environment of its own, inside ${root}.`,
      );
    }
    // What is inside the project is copied, and its paths are pointed at the copy.
    if (isInside(root, file) || !(isMoved || usesBase)) continue;
    // One PYTHONPATH cannot lead to two copies.
    if (source === undefined || usesBase) {
      throw new EnvironmentError(
        `The checks would run the live folder's code in place of their copy's, because ${file} leads to ${target}, as an editable install does. Install the project in an environment inside ${root}, such as .venv, or for Python set PYTHONPATH to that source folder.`,
      );
    }
    pythonPath.push(source);
    variables.PYTHONPATH = pythonPath.join(delimiter);
  }
  return variables;
}

/** Poetry names its environment after the project's path, so in a copy elsewhere it would make an empty one. */
async function poetryEnvironment(root: string, { files }: Contents, words: string[]): Promise<Record<string, string>> {
  const folder = [...words, "."].find((word) => files.has(toRaw(join(word, "pyproject.toml"))));
  if (folder === undefined) return {};
  if (!words.some((word) => basename(word) === "poetry") && !files.has(toRaw(join(folder, "poetry.lock")))) return {};
  const args = ["--no-plugins", "env", "info", "--path"];
  const { stdout } = await runProcess({ command: "poetry", args, cwd: join(root, folder), timeoutMs: 60_000 });
  return existsSync(join(stdout.trim(), "pyvenv.cfg")) ? { VIRTUAL_ENV: stdout.trim() } : {};
}

/** One may lie within another, so the longest path comes first. */
function worktreesOf(project: Project): string[] {
  const common = commonFolderOf(project);
  const pointers = entriesOf(join(common, "worktrees")).map((folder) =>
    resolve(folder, textOrEmpty(join(folder, "gitdir")).trim()),
  );
  const folders = [common, ...pointers].filter((path) => basename(path) === ".git").map((path) => dirname(path));
  return [...new Set([project.root, ...folders.flatMap(realPathOf)])].sort((one, other) => other.length - one.length);
}

/** The file that the shell would take this word for. */
function programsNamed(word: string, root: string): string[] {
  const folders = word.includes("/") ? [root] : (process.env.PATH ?? "").split(delimiter);
  const candidates = folders.map((folder) => resolve(root, folder, word.replace(/^(?:~|\$HOME)(?=\/)/, homedir())));
  const found = candidates.find((path) => unlessThrows(() => statSync(path, { throwIfNoEntry: false })?.isFile()));
  return found ? [found] : [];
}

/** The Python installations within the checks' reach. */
function pythonPrefixes(candidates: string[], programs: string[]): string[] {
  const interpreters = programs.flatMap((program) => {
    const isSmall = (unlessThrows(() => statSync(program).size) ?? 0) <= LARGEST_LAUNCHER;
    return (isSmall && /^#!(\/\S+\/python[\d.]*)\s/.exec(textOrEmpty(program))?.[1]) || [];
  });
  const usual = ["python", "python3"].flatMap((name) => programsNamed(name, "/"));
  const folders = [...usual, ...programs, ...interpreters].map((program) => dirname(program));
  const prefixes = folders.flatMap((folder) => {
    if (basename(folder) === "shims") return entriesOf(join(folder, "../versions"));
    return folder === "/usr/bin" ? ["/usr/local", "/usr"] : [dirname(folder)];
  });
  const { VIRTUAL_ENV } = process.env;
  const environments = candidates.filter((path) => existsSync(join(path, "pyvenv.cfg")));
  return [...new Set([VIRTUAL_ENV, ...environments, ...prefixes, join(homedir(), ".local")].flatMap(realPathOf))];
}

function editableInstalls(prefix: string): Reference[] {
  return entriesOf(join(prefix, "lib"), /^python\d/)
    .flatMap((folder) => [join(folder, "site-packages"), join(folder, "dist-packages")])
    .flatMap((folder) => entriesOf(folder, EDITABLE_INSTALL))
    .flatMap((file) => {
      const text = textOrEmpty(file);
      return (text.match(ABSOLUTE_PATH) ?? []).map((path) => {
        const target = realPathOf(path.trim())[0] ?? path;
        // A finder maps each package's name to its folder.
        const parent = text.includes(`'${basename(path)}': '${path}'`) ? dirname(target) : undefined;
        return { file, target, source: file.endsWith(".py") ? parent : target };
      });
    })
    .filter(({ target }) => !isInside(prefix, target));
}

function followed(file: string): Reference[] {
  return realPathOf(file).map((target) => ({ file, target }));
}

function linkedPackages(nodeModules: string): Reference[] {
  const entries = realPathOf(nodeModules).flatMap((folder) => entriesOf(folder));
  const packages = entries.flatMap((path) => (basename(path).startsWith("@") ? [path, ...entriesOf(path)] : path));
  return packages.flatMap(followed).filter(({ file, target }) => file !== target);
}

/** Most of these paths are guesses, and one that cannot be read holds nothing that a check could load. */
function entriesOf(folder: string, name = /^/): string[] {
  return (unlessThrows(() => readdirSync(folder)) ?? [])
    .filter((one) => name.test(one))
    .map((one) => join(folder, one));
}
