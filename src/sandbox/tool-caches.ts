// Without an overlay the home folder is read-only, and some tools fail when their cache is.
import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { ifReadable } from "../process/if-readable.ts";
import type { Confinement } from "./confinement.ts";

const CACHES = ["CCACHE_DIR", "GOCACHE", "npm_config_cache", "UV_CACHE_DIR", "COMPOSER_CACHE_DIR"];
/** What Gradle reads in its home folder, and how many levels down it also makes lock files. */
const READ_BY_GRADLE = {
  "gradle.properties": 0,
  "init.gradle": 0,
  "init.gradle.kts": 0,
  "init.d": 0,
  jdks: 1,
  wrapper: 4,
};

/** The variables that give each such tool a place. Gradle's is new in each pass, since it is laid out from outside the sandbox. */
export function cachesFor({ copy, own }: Confinement): Record<string, string> {
  const places = CACHES.map((name) => [name, join(copy.caches, name.toLowerCase())]);
  return { ...Object.fromEntries(places), ...gradleHomeAt(join(own, "gradle")) };
}

/** Gradle keeps its downloads where it writes, and a check cannot download them again. */
function gradleHomeAt(home: string): Record<string, string> {
  const usual = process.env.GRADLE_USER_HOME || join(homedir(), ".gradle");
  if (!existsSync(home)) {
    mkdirSync(home);
    for (const [name, depth] of Object.entries(READ_BY_GRADLE)) link(join(usual, name), join(home, name), depth);
  }
  const caches = process.env.GRADLE_RO_DEP_CACHE || join(usual, "caches");
  return { GRADLE_USER_HOME: home, ...(existsSync(join(caches, "modules-2")) && { GRADLE_RO_DEP_CACHE: caches }) };
}

/** The top `depth` levels are folders of their own. */
function link(from: string, to: string, depth: number): void {
  if (!existsSync(from) || /\.(?:lck|lock)$/.test(from)) return;
  const names = depth > 0 ? ifReadable(() => readdirSync(from)) : undefined;
  if (!names) return symlinkSync(from, to);
  mkdirSync(to);
  for (const name of names) link(join(from, name), join(to, name), depth - 1);
}
