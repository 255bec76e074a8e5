import { existsSync, lstatSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { CONFIG_PATH, isIgnored, type Repository } from "./checkout.ts";
import { git } from "./git.ts";
import type { PrivateIndex } from "./private-index.ts";

/** Git would record only the link to a config that is kept elsewhere. This enters its content, and says whether it did. */
export async function enterLinkedConfig(index: PrivateIndex): Promise<boolean> {
  const target = targetElsewhere(index.root);
  if (target === undefined) return false;
  const hash = await git(index, ["hash-object", "-w", "--no-filters", "--", target]);
  await index.set([{ mode: "100644", hash: hash.trim(), path: CONFIG_PATH }]);
  return true;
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
