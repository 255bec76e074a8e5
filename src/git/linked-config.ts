import { existsSync, lstatSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { CONFIG_PATH } from "../project/config.ts";
import { git, toRaw } from "./git.ts";
import type { Entry, PrivateIndex } from "./private-index.ts";

/** Git would record only the link to a config that is kept elsewhere. This is an entry with the config's own content. */
export async function linkedConfig(index: PrivateIndex): Promise<Entry | undefined> {
  const file = join(index.root, CONFIG_PATH);
  if (!existsSync(file)) return undefined;
  const target = realpathSync(file);
  const isElsewhere = lstatSync(dirname(file)).isSymbolicLink() || !target.startsWith(`${realpathSync(index.root)}/`);
  if (!isElsewhere) return undefined;
  const hash = await git(index, ["hash-object", "-w", "--no-filters", "--", target]);
  return { mode: "100644", hash: hash.trim(), path: toRaw(CONFIG_PATH) };
}
