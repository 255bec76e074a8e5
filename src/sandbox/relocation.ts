// Where a copy is not at the project's path, whatever names that path would lead a check to the user's own files.
import { existsSync, readdirSync, readFileSync, readlinkSync, rmSync, statSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileAt, toRaw } from "../git/git.ts";
import { statOf } from "../git/working-files.ts";
import { regexLiteral } from "../text/regex-literal.ts";
import { removeNow } from "../process/scratch-folders.ts";

export const LARGEST_RELOCATED = 1024 * 1024;
/** Scripts, launchers, settings and the records of build tools. */
const NAMES_FOLDERS =
  /(?:^|\/)(?:[^/.]+|\.env[^/]*|activate\.\w+|package\.json|CMakeCache\.txt|_[^/]*editable[^/]*\.py)$|\.(?:(?:ba)?sh|mk|c?make|ninja|d|pth|egg-link|cfg)$/;

/** A project's folder, and the place of a copy of it. */
export interface Relocation {
  from: string;
  to: string;
}

/** Points every mention of `from`, or of a path below it, at `to`. */
export function relocate(text: string, { from, to }: Relocation): string {
  if (from === to || !text.includes(from)) return text;
  // `$(pwd)/app` continues another path. A compiler's option runs straight into its own, as in -I/src/include.
  const start = String.raw`(?:(?<![\w.~*)}-])|(?<=(?:^|[\s"'])-[A-Za-z])|(?<=:-))`;
  return text.replace(new RegExp(String.raw`${start}${regexLiteral(from)}(?=$|[/\s"'\`:;,)}\]<#?])`, "g"), () => to);
}

/** A copy of a plan, or of its variables, with its strings relocated. The `path` of a request is not a file's. */
export function relocatePlan<T>(plan: T, relocation: Relocation): T {
  return JSON.parse(JSON.stringify(plan), (key, item: unknown) =>
    typeof item === "string" && key !== "path" ? relocate(item, relocation) : item,
  );
}

/**
 * The raw text that a git-ignored file should have in the copy, if that differs. A change of length would break a compiled program.
 * A project at a path such as `/app`, as in many containers, has routes and imports that only look like its folder.
 */
export function relocatedText(path: string, bytes: Buffer, { from, to }: Relocation): string | undefined {
  const isAmbiguous = from.lastIndexOf("/") === 0 && !NAMES_FOLDERS.test(path);
  if (isAmbiguous || !bytes.includes(from) || bytes.includes(0)) return undefined;
  return relocate(bytes.toString("latin1"), { from: toRaw(from), to: toRaw(to) });
}

/** Points those of these paths in `folder` that are links into the project at the copy. Paths are raw. */
export function relocateLinks(folder: string, paths: Iterable<string>, relocation: Relocation): void {
  for (const path of paths) {
    const file = fileAt(folder, path);
    const target = statOf(folder, path)?.isSymbolicLink() ? readlinkSync(file, "utf8") : "";
    if (relocate(target, relocation) === target) continue;
    rmSync(file);
    symlinkSync(relocate(target, relocation), file);
  }
}

const MANIFESTS =
  `Cargo.toml go.mod go.work package.json tsconfig.json pyproject.toml requirements.txt Gemfile composer.json
  pubspec.yaml Package.swift settings.gradle settings.gradle.kts pom.xml CMakeLists.txt Makefile`.split(/\s+/);
const SIBLING = /(?<!\.\.\/)\.\.\/(\w[\w.@-]*)/g;

/** A top-level manifest may name a library beside the project, such as `../library`. The copy gets links to just those. */
export function linkSiblings(root: string, copy: string): void {
  const [parent, own] = [dirname(copy), basename(copy)];
  for (const name of readdirSync(parent)) if (name !== own) removeNow(Buffer.from(join(parent, name)));
  const manifests = MANIFESTS.map((name) => join(copy, name))
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile())
    .map((path) => readFileSync(path, "utf8"));
  for (const name of new Set(Array.from(manifests.join("\n").matchAll(SIBLING), ([, found = ""]) => found))) {
    const target = join(dirname(root), name);
    if (name !== own && existsSync(target)) symlinkSync(target, join(parent, name));
  }
}
