import { basename, extensionOf, resolvePath } from "../paths.ts";
import { replacementHunk, sourceLines } from "../source-text.ts";

/** A quoted path after a word that loads code or data, on one line or the next. */
const QUOTED_IMPORT =
  /\b(?:from|import|require(?:_once|_relative)?|include(?:_once|_str!|_bytes!)?|load|readFile(?:Sync)?|open|new URL)[\s(]{0,40}(?:__DIR__ ?\. ?)?["'`<]([^"'`<>\n]{1,400})/g;
const GO_IMPORTS = /^import \([^)]*/gm;
const PYTHON_IMPORT = /^[ \t]*(?:from ([\w.]+) )?import (\([^)]*|.*)/gm;
const QUALIFIED_IMPORT = /^(?:import (?:static )?|use )([\w.\\]+)/gm;
/** A module under `#[cfg(test)]` is not compiled into the product. */
const RUST_MODULE = /(?<!#\[cfg\(test\)\]\s{1,40}(?:pub(?:\(\w+\))? )?)\bmod (\w+);/g;
const SHELL_SOURCE = /^[ \t]*(?:source|\.) .*?([$\w./-]{1,400})["']?$/gm;
/** The file that stands for its folder. */
const FOLDER_ENTRY = /\/(?:index|__init__|mod)$/;
const SCRIPT_EXTENSION = /\.[cm]?[jt]sx?$/;

/** A word that every import of the file must spell. */
export function importedName(path: string): string {
  return basename(spellingsOf(path).at(-1) ?? path);
}

/** Gives a function that tells which of `paths` a source file imports. */
export function importFinder(paths: string[]): (importer: string, text: string) => string[] {
  const byName = new Map<string, string[]>();
  for (const path of paths) {
    for (const spelling of spellingsOf(path)) {
      for (const name of [spelling, ...endingsOf(spelling).map(anywhere)])
        byName.set(name, [...(byName.get(name) ?? []), path]);
    }
  }
  const find = (importer: string, written: string, code: string): string[] => {
    const names = specifiersIn(importer, written, code).flatMap((specifier) => namesMeantBy(importer, specifier));
    return [...new Set(names.flatMap((name) => byName.get(name) ?? []))];
  };
  return (importer, text) => {
    // Blanking comments and strings is slow, so it is done only for a file that seems to import one.
    const likely = find(importer, text, text);
    const lines = likely.length > 0 ? sourceLines(importer, replacementHunk("", text), "+") : [];
    if (lines.length === 0) return likely;
    return find(importer, lines.map((line) => line.text).join("\n"), lines.map((line) => line.code).join("\n"));
  };
}

function namesMeantBy(importer: string, written: string): string[] {
  const specifier = written.replace(SCRIPT_EXTENSION, "");
  const isAliased = /^[@~#$]/.test(specifier);
  // In JavaScript a bare word is a package, even beside a folder of that name.
  if (SCRIPT_EXTENSION.test(importer) && !isAliased && !/[/.]/.test(specifier)) return [];
  const beside = resolvePath(`/${importer}/..`, specifier);
  if (specifier.startsWith(".")) return [beside];
  const fromRoot = `/${specifier.replace(/^(?:[@~#$]\/?|\/)/, "")}`;
  // A Go package is named by its module's address and then its folder.
  if (importer.endsWith(".go")) return endingsOf(fromRoot).slice(1);
  return [beside, isAliased || specifier.includes("/") ? anywhere(fromRoot) : fromRoot];
}

/** A build's aliases and source roots are not known, so `@/a/b` may mean any path that ends in `a/b`. */
function anywhere(ending: string): string {
  return `**${ending.toLowerCase()}`;
}

/** `/a/b` and `/b`, for `/a/b`. */
function endingsOf(path: string): string[] {
  return Array.from(path.matchAll(/\//g), ({ index }) => path.slice(index));
}

/** The names that an import may give the file, from the longest. Each starts with a slash. */
function spellingsOf(path: string): string[] {
  if (path.endsWith(".go")) return path.endsWith("_test.go") ? [] : [resolvePath("/", `${path}/..`)];
  const bare = `/${path.replace(/(?<=[^/])\.\w+$/, "")}`;
  return [`/${path}`, bare, bare.replace(FOLDER_ENTRY, "")];
}

/** `code` is `written` with its comments and strings blanked out. */
function specifiersIn(importer: string, written: string, code: string): string[] {
  const found = (pattern: RegExp, source = code): string[] =>
    [...source.matchAll(pattern)].flatMap(({ 0: whole, 1: name = whole, index }) =>
      code[index] === " " && source !== code ? [] : [name],
    );
  const quoted = found(QUOTED_IMPORT, written);
  switch (extensionOf(importer)) {
    case "py":
      return [...quoted, ...pythonModules(code)];
    case "go":
      return [...quoted, ...found(GO_IMPORTS, written).flatMap((block) => block.match(/(?<=")[^"\s]+(?=")/g) ?? [])];
    case "rs":
      return [...quoted, ...found(RUST_MODULE).flatMap((name) => [`./${name}`, `./${importedName(importer)}/${name}`])];
    case "sh":
    case "bash":
      return found(SHELL_SOURCE).map((path) => path.replace(/^(?:\$\w+)?\//, ""));
    default:
      return [...quoted, ...found(QUALIFIED_IMPORT).map((name) => name.replace(/[.\\]/g, "/"))];
  }
}

/** `from ..a import b` may import the module `../a`, or `../a/b`. */
function pythonModules(code: string): string[] {
  const asPath = (module: string): string =>
    module.replace(/^(\.*)(.*)/, (_, dots: string, rest: string) => {
      const start = dots === "" ? "" : `./${"../".repeat(dots.length - 1)}`;
      return start + rest.replaceAll(".", "/");
    });
  return [...code.matchAll(PYTHON_IMPORT)].flatMap(([, from, list = ""]) => {
    const names = list.split(",").flatMap((item) => /[\w.]+/.exec(item) ?? []);
    if (from === undefined) return names.map(asPath);
    return [asPath(from), ...names.map((name) => `${asPath(from)}/${name}`)];
  });
}
