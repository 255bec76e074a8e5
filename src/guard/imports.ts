import { replacementHunk } from "./hunks.ts";
import { basename, extensionOf, resolvePath } from "./paths.ts";
import { sourceLines } from "./source-text.ts";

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

/** Tells which paths the source file imports. A build's aliases are not known, so `@/a/b` fits any path that ends in `a/b`. */
export function importsOf(importer: string, text: string): (path: string) => boolean {
  const folder = resolvePath("/", `${importer}/..`);
  const specifiers = specifiersIn(importer, text).map((specifier) => specifier.replace(SCRIPT_EXTENSION, ""));
  const isScript = SCRIPT_EXTENSION.test(importer);
  const fits = (specifier: string, spelling: string): boolean => {
    const isAliased = /^[@~#$]/.test(specifier);
    // In JavaScript a bare word is a package, even beside a folder of that name.
    if (isScript && !isAliased && !/[/.]/.test(specifier)) return false;
    if (resolvePath(folder, specifier) === spelling) return true;
    if (specifier.startsWith(".")) return false;
    const tail = `/${specifier.replace(/^(?:[@~#$]\/?|\/)/, "")}`;
    if (importer.endsWith(".go")) return tail.endsWith(spelling) && /^[^/]+\./.test(specifier);
    return (
      spelling === tail ||
      ((isAliased || specifier.includes("/")) && spelling.toLowerCase().endsWith(tail.toLowerCase()))
    );
  };
  return (path) => spellingsOf(path).some((spelling) => specifiers.some((specifier) => fits(specifier, spelling)));
}

/** The names that an import may give the file, from the longest. Each starts with a slash. */
function spellingsOf(path: string): string[] {
  if (path.endsWith(".go")) return path.endsWith("_test.go") ? [] : [resolvePath("/", `${path}/..`)];
  const bare = `/${path.replace(/\.\w+$/, "")}`;
  return [`/${path}`, bare, bare.replace(FOLDER_ENTRY, "")];
}

function specifiersIn(importer: string, text: string): string[] {
  const lines = sourceLines(importer, replacementHunk("", text), "+");
  const written = lines.length > 0 ? lines.map((line) => line.text).join("\n") : text;
  const code = lines.length > 0 ? lines.map((line) => line.code).join("\n") : text;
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
