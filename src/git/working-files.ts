import { createHash } from "node:crypto";
import { existsSync, lstatSync, readlinkSync, type Stats } from "node:fs";
import { join } from "node:path";
import { fileAt, git, lines, quoted, toText } from "./git.ts";
import { findRepository, NotARepositoryError, type Repository } from "./checkout.ts";
import { ifPresent } from "../process/if-readable.ts";

export function statOf(root: string, rawPath: string): Stats | undefined {
  return ifPresent(() => lstatSync(fileAt(root, rawPath), { throwIfNoEntry: false }));
}

/** The repository whose top level is that folder, if there is one. */
export async function repositoryAt(root: string, rawPath: string): Promise<Repository | undefined> {
  const folder = join(root, toText(rawPath));
  if (!existsSync(join(folder, ".git"))) return undefined;
  try {
    const found = await findRepository(folder);
    return found.root === folder ? found : undefined;
  } catch (error) {
    if (error instanceof NotARepositoryError) return undefined;
    throw error;
  }
}

/** The hash that git would give each of these raw paths now. One that is not a file or a link has none. */
export async function hashFiles({ root }: Repository, paths: string[]): Promise<Map<string, string>> {
  const files = paths.filter((path) => statOf(root, path)?.isFile());
  const input = files.map((path) => `${quoted(path)}\n`).join("");
  const output = input && (await git({ root }, ["hash-object", "--stdin-paths"], { input }));
  const hashes = new Map(lines(output).map((hash, position) => [files[position] ?? "", hash]));

  // `hash-object` would follow a link, where git stores the link's own text.
  const links = paths.filter((path) => statOf(root, path)?.isSymbolicLink());
  const algorithm = links.length > 0 ? (await git({ root }, ["rev-parse", "--show-object-format"])).trim() : "";
  for (const path of links) {
    const target = readlinkSync(fileAt(root, path), "buffer");
    hashes.set(path, createHash(algorithm).update(`blob ${target.length}\0`).update(target).digest("hex"));
  }
  return hashes;
}
