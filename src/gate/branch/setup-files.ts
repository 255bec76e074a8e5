// The change that gives a project its config needs no proof of what `setup` wrote for it.
import { readBlobs } from "../../git/blobs.ts";
import type { Link } from "./chain.ts";
import type { Comparison } from "./comparison.ts";
import { CONFIG_PATH } from "../../git/checkout.ts";

const SHARED_FILE = /^(?:(?:\.claude\/)?CLAUDE|AGENTS(?:\.override)?|GEMINI)\.md$|^\.(?:prettier|markdownlint)ignore$/;
const OWN_LINES = /<!-- CRUCIBLE:START -->[^]*?<!-- CRUCIBLE:END -->|^\/(?:\.crucible|\.?evidence)\/$/gm;

export function bringsConfig({ changes }: Comparison): boolean {
  return changes.has(CONFIG_PATH) && !changes.get(CONFIG_PATH)?.before;
}

/** Stands in for a run, if all of the change to this file is setup's. */
export async function linksOfSetup(comparison: Comparison, path: string): Promise<Link[]> {
  if (!bringsConfig(comparison) || !(path === CONFIG_PATH || SHARED_FILE.test(path))) return [];
  const { before, after } = await comparison.versionsOf(path);
  const rest = ["", ""];
  await readBlobs(comparison.index, [before?.hash ?? "", after?.hash ?? ""], (bytes, side) => {
    rest[side] = bytes.toString("latin1").replace(OWN_LINES, "").trim();
  });
  return path === CONFIG_PATH || rest[0] === rest[1] ? [{ path, before, after, runIds: [] }] : [];
}
