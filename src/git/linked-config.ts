import { existsSync, lstatSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { CONFIG_PATH, isIgnored, type Repository } from "./checkout.ts";
import { git } from "./git.ts";
import type { IndexEntry, PrivateIndex } from "./private-index.ts";

/** Git would record only the link to a config that is kept elsewhere. This is an entry with the config's own content. */
export async function linkedConfig(index: PrivateIndex): Promise<IndexEntry | undefined> {
  const target = targetElsewhere(index.root);
  if (target === undefined) return undefined;
  const hash = await git(index, ["hash-object", "-w", "--no-filters", "--", target]);
  return { mode: "100644", hash: hash.trim(), path: CONFIG_PATH };
}

/** Whether commits say what the config was. They do not where it is ignored, or reached through a link. */
export async function isConfigInGit({ root }: Repository): Promise<boolean> {
  const isLink = lstatSync(join(root, CONFIG_PATH), { throwIfNoEntry: false })?.isSymbolicLink();
  return !isLink && targetElsewhere(root) === undefined && !(await isIgnored(root, CONFIG_PATH));
}

function targetElsewhere(root: string): string | undefined {
  const file = join(root, CONFIG_PATH);
  if (!existsSync(file)) return undefined;
  const target = realpathSync(file);
  return lstatSync(dirname(file)).isSymbolicLink() || !target.startsWith(`${realpathSync(root)}/`) ? target : undefined;
}
