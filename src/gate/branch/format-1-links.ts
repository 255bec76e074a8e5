// A run of format 1 recorded no blob ids. What it did to each file is read from the patch that its seats saw.
import { applyPatch } from "diff";
import { readPlace } from "../../evidence/artifacts.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { PLACES } from "../../evidence/layout.ts";
import { storeBlob } from "../../git/file-versions.ts";
import { git, resolveRevision, toRaw } from "../../git/git.ts";
import { filePatches } from "../../git/patch-rows.ts";
import type { PrivateIndex } from "../../git/private-index.ts";
import type { Link } from "./chain.ts";

const UNCHANGED_MODE = /^index \S+ (\d+)$/m;

/** A file is left out unless git still has it as it was before, and the patch turns that into the blob that it names. */
export async function format1Links(index: PrivateIndex, run: ForgeState): Promise<Link[]> {
  const patch = readPlace(run, PLACES.diff) ?? "";
  const rows = patch.split("\n");
  const links: Link[] = [];
  for (const file of filePatches(patch)) {
    const text = rows.slice(file.from - 1, file.to).join("\n");
    const { before: from, after: to } = file.blobs;
    const modeOf = (words: string): string =>
      (UNCHANGED_MODE.exec(text) ?? new RegExp(`^(?:${words}) mode (\\d+)$`, "m").exec(text))?.[1] ?? "";
    const hash = from && (await resolveRevision(index, `${from}^{blob}`));
    if (file.status !== "added" && !hash) continue;

    const before = hash ? { mode: modeOf("old|deleted file"), hash } : undefined;
    const link = { path: toRaw(file.path), before, runIds: [run.id] };
    const old = hash ? await git(index, ["cat-file", "blob", hash]) : "";
    const content = applyPatch(old, toRaw(`${text}\n`), { autoConvertLineEndings: false }) || "";
    const after = { mode: modeOf("new|new file"), hash: await storeBlob(index, content) };
    if (file.status === "deleted") links.push(link);
    else if (to && after.hash.startsWith(to)) links.push({ ...link, after });
  }
  return links;
}
