import type { Leftovers } from "../../machines/schemas/results.ts";
import type { Checkout } from "./checkout.ts";
import { type PrivateIndex, withPrivateIndex } from "./private-index.ts";
import { byRawPath, takeSnapshot } from "./snapshot.ts";
import { omittedFolders } from "./tree-store.ts";

/**
 * The git tree hash of all that git does not ignore, less Crucible's own folders. Nothing is written in `.git`. With `keep`
 * the tree can later be compared or checked out; without it the project is only read.
 */
export function fingerprint(
  project: Checkout,
  { leftovers, keep = false }: { leftovers?: Leftovers; keep?: boolean } = {},
): Promise<string> {
  return withPrivateIndex(project, { keep }, (index) => fingerprintOn(project, index, leftovers));
}

/** The same, as a tree that can be read for as long as `index` lasts. It must be empty. */
export function fingerprintOn(project: Checkout, index: PrivateIndex, leftovers: Leftovers = {}): Promise<string> {
  const omitted = byRawPath(leftovers);
  return takeSnapshot(index, { folders: omittedFolders(project, omitted), leftovers: omitted });
}
