// A run of format 1 has no proof file. What it did to each file is read from the patch that its seats saw.
import { readPlace } from "../../evidence/artifacts.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { PLACES } from "../../evidence/layout.ts";
import { type FileVersion, withContent } from "../../git/file-versions.ts";
import { git, resolveRevision, toRaw } from "../../git/git.ts";
import { filePatches } from "../../git/patch-rows.ts";
import { withStore } from "../../git/private-index.ts";
import { type Link, patched, rawHunks } from "./chain.ts";

const UNCHANGED_MODE = /^index \S+ (\d+)$/m;

/** A file is left out unless git still has it as it was before, and the patch turns that into the blob that it names. */
export async function format1Links(run: ForgeState): Promise<Map<string, Link>> {
  const place = withStore(run.project);
  const patch = readPlace(run, PLACES.diff) ?? "";
  const rows = patch.split("\n");
  const links = new Map<string, Link>();
  for (const file of filePatches(patch)) {
    const text = rows.slice(file.from - 1, file.to).join("\n");
    const { before: from, after: to } = file.blobs;
    const modeOf = (words: string): string =>
      (UNCHANGED_MODE.exec(text) ?? new RegExp(`^(?:${words}) mode (\\d+)$`, "m").exec(text))?.[1] ?? "";
    const hash = from && (await resolveRevision(place, `${from}^{blob}`));
    if (file.status !== "added" && !hash) continue;

    const before: FileVersion | undefined = hash ? { mode: modeOf("old|deleted file"), hash } : undefined;
    const link = { runId: run.id, before, hunks: () => rawHunks(file) };
    const content = patched(hash ? await git(place, ["cat-file", "blob", hash]) : "", link, 0);
    const after = withContent({ mode: modeOf("new|new file"), hash: run.context.tree }, content ?? "");
    if (file.status === "deleted") links.set(toRaw(file.path), link);
    else if (to && after.hash.startsWith(to)) links.set(toRaw(file.path), { ...link, after });
  }
  return links;
}
