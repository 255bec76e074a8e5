import { git, unlessGitFails } from "./git.ts";
import { withPrivateIndex, withStore } from "./private-index.ts";
import type { Checkout } from "./checkout.ts";
import { textOfFile } from "../text/decode.ts";
import { hasTree, treeOfCommit } from "./tree-store.ts";

const MOST_BYTES = 2_000_000;

export type FileText = { text: string } | { problem: string };

/** A name under which the fingerprint `tree` can be read: its own while it is kept, or a commit that has its content. */
export async function locateTree(
  project: Checkout,
  tree: string,
  commits: readonly string[],
  leftovers: Map<string, string>,
): Promise<string | undefined> {
  if (await hasTree(project, tree)) return tree;
  return withPrivateIndex(project, {}, async (index) => {
    for (const commit of commits) {
      if ((await unlessGitFails(treeOfCommit(project, index, commit, leftovers))) === tree) return commit;
    }
    return undefined;
  });
}

export async function readTreeFile(project: Checkout, tree: string, path: string): Promise<FileText> {
  const ask = (what: string): Promise<string | undefined> =>
    unlessGitFails(git(withStore(project), ["cat-file", what, "--end-of-options", `${tree}:${path}`]));
  if (Number(await ask("-s")) > MOST_BYTES) return { problem: "The file is too large to show." };
  const raw = await ask("blob");
  if (raw === undefined) return { problem: "The judged tree does not hold this file." };
  const text = textOfFile(Buffer.from(raw, "latin1"));
  return text === undefined ? { problem: "The file is binary." } : { text };
}
