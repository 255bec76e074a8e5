// A manifest may name a library beside the project, such as `../library`. A copy that is kept elsewhere gets a link to it.
import { existsSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { removeNow } from "../process/scratch-folders.ts";

const MANIFESTS =
  `Cargo.toml go.mod go.work package.json tsconfig.json pyproject.toml requirements.txt Gemfile composer.json
  pubspec.yaml Package.swift settings.gradle settings.gradle.kts pom.xml CMakeLists.txt Makefile`.split(/\s+/);
const SIBLING = /(?<!\.\.\/)\.\.\/(\w[\w.@-]*)/g;

/** Removes whatever lies beside `copy`, and links what its top-level manifests name beside `root`. */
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
