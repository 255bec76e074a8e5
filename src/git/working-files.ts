import { existsSync, lstatSync, type Stats } from "node:fs";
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
  const found = await findRepository(folder).catch((error: unknown) => {
    if (!(error instanceof NotARepositoryError)) throw error;
  });
  return found?.root === folder ? found : undefined;
}

/** The hash that git would give each of these raw paths now. One that is not a plain file has none. */
export async function hashFiles({ root }: Repository, paths: string[]): Promise<Map<string, string>> {
  const files = paths.filter((path) => statOf(root, path)?.isFile());
  const input = files.map((path) => `${quoted(path)}\n`).join("");
  const output = input && (await git({ root }, ["hash-object", "--stdin-paths"], { input }));
  return new Map(lines(output).map((hash, position) => [files[position] ?? "", hash]));
}
