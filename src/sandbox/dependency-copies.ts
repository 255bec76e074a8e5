import { constants, type Dirent, existsSync, realpathSync, statSync } from "node:fs";
import { copyFile, mkdir, readdir, readFile, readlink, rm, stat, symlink, utimes, writeFile } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, resolve, sep } from "node:path";
import { toRaw, toText } from "../git/git.ts";
import { ignoredPaths } from "../project/project.ts";

/** Bundlers and compilers keep what they made of the project's present code here. */
const BUILD_CACHE = /\/node_modules\/\.(?:cache|tmp|vite|vite-temp|vitest)$/;

/** Launchers, editable installs and settings, which hold the absolute path of the project. */
const NAMES_THE_PROJECT =
  /\/(?:\.?bin\/[^/]+|[^/]+\.(?:pth|egg-link)|_[^/]*editable[^/]*\.py|pyvenv\.cfg|direct_url\.json|\.env(?:\.[^/]+)?)$/;
const LARGEST_REWRITTEN = 1024 * 1024;

interface Move {
  from: string;
  to: string;
}

/**
 * Copies the git-ignored dependencies and `.env` files of the project at `from` into its checkout at `to`. Links would
 * run the project's present code, and let a check write to the user's files.
 */
export async function copyDependencies(move: Move): Promise<void> {
  for (const path of (await ignoredPaths(move.from)).map((raw) => toText(raw).replace(/\/$/, ""))) {
    const source = join(move.from, path);
    const target = join(move.to, path);
    if (/^(?:\.crucible|evidence)(?:\/|$)/.test(path)) continue;
    const hasPlace = existsSync(dirname(target)) && realpathSync(dirname(target)) === dirname(target);
    if (!hasPlace || existsSync(target) || !existsSync(source)) continue;
    await rm(target, { force: true });
    const stats = statSync(source);
    if (stats.isDirectory()) await copyFolder(realpathSync(source), target, move);
    else if (stats.isFile()) await copyOne(source, target, move);
  }
}

/** Points every mention of `from`, or of a path below it, at `to`. */
export function relocate(text: string, { from, to }: Move): string {
  const literal = from.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return text.replace(new RegExp(`(?<![\\w.-])${literal}(?=$|[/\\s"':;)])`, "g"), () => to);
}

async function copyFolder(source: string, target: string, move: Move): Promise<void> {
  await mkdir(target);
  const entries = await readdir(source, { withFileTypes: true });
  const copyEntry = async (entry: Dirent): Promise<void> => {
    const [from, to] = [join(source, entry.name), join(target, entry.name)];
    if (entry.isSymbolicLink()) await symlink(await linkTarget(from, to, move), to);
    else if (entry.isFile()) await copyOne(from, to, move);
    else if (entry.isDirectory() && !BUILD_CACHE.test(to)) await copyFolder(from, to, move);
  };
  // Every copy must have ended before a failure leads to the checkout being removed.
  const failure = (await Promise.allSettled(entries.map(copyEntry))).find(({ status }) => status === "rejected");
  if (failure?.status === "rejected") throw failure.reason;
}

async function linkTarget(link: string, copy: string, move: Move): Promise<string> {
  const text = await readlink(link);
  const staysInside = !isAbsolute(text) && `${resolve(dirname(copy), text)}${sep}`.startsWith(move.to + sep);
  return staysInside ? text : relocate(resolve(dirname(link), text), move);
}

async function copyOne(source: string, target: string, move: Move): Promise<void> {
  const name = `/${basename(dirname(target))}/${basename(target)}`;
  if (NAMES_THE_PROJECT.test(name) && (await copyRelocated(source, target, move))) return;
  await copyFile(source, target, constants.COPYFILE_FICLONE);
  if (name.endsWith(".py")) {
    // Python would otherwise compile every dependency again.
    const { atime, mtime } = await stat(source);
    await utimes(target, atime, mtime);
  }
}

/** Declines a compiled program, which a change of length would break. */
async function copyRelocated(source: string, target: string, { from, to }: Move): Promise<boolean> {
  const { size, mode } = await stat(source);
  if (size > LARGEST_REWRITTEN) return false;
  const content = await readFile(source, "latin1");
  if (content.includes("\0")) return false;
  await writeFile(target, relocate(content, { from: toRaw(from), to: toRaw(to) }), { encoding: "latin1", mode });
  return true;
}
