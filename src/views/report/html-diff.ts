import { artifactPath, PLACES } from "../../evidence/layout.ts";
import type { FilePatch } from "../../git/patch-rows.ts";
import { counted, named } from "../../text/phrases.ts";
import { fairShares } from "../../text/room.ts";
import { naturally } from "../terminal.ts";
import type { ExcerptLine } from "./excerpt.ts";
import { diffFromGit } from "./git-diffs.ts";
import { badge, citation, costOfLines, excerptBlock, notice, type Page, type PageSection } from "./html-parts.ts";
import { type Content, type Markup, markup } from "./markup.ts";

const NOT_IN_GIT =
  "Git does not have the very versions that were judged, so these are shown as the branch changes them:";
const MOST_FILES = 2000;
/** A diff of more rows than this starts with its files closed. */
const MOST_OPEN_ROWS = 400;

export async function diffSection(page: Page): Promise<PageSection | undefined> {
  const { run, sources, report } = page;
  const path = artifactPath(run.project, run.id, PLACES.diff);
  if (!run.artifacts.has(path) && !run.isProofAlone) return undefined;
  const { files, ofBranch } = run.isProofAlone ? await diffFromGit(run) : { files: sources.patch(path), ofBranch: [] };
  if ("problem" in files) return { id: "diff", title: "Diff", content: notice(files.problem) };
  if (report.renews && run.context.scan?.changedFiles === 0) return undefined;
  const withoutPatch = (run.context.scan?.changedFiles ?? 0) - files.length;
  const rows = files.reduce((sum, file) => sum + file.rows.length, 0);
  const lead = markup`<b>${counted(files.length, "file")} changed,</b> ${changeCounts(files)}
${withoutPatch > 0 && `${withoutPatch} more changed without a patch.`}`;
  const changes = artifactPath(run.project, run.id, PLACES.changes);
  const content = [
    ofBranch.length > 0 && notice(`${NOT_IN_GIT} ${named(ofBranch)}`),
    fileCards(page, files, rows <= MOST_OPEN_ROWS),
    withoutPatch > 0 && !run.isProofAlone && (await citation(page, report.tree, changes)),
  ];
  return { id: "diff", title: "Diff", lead, content };
}

/** Where the page has no room for all of them, only the largest files are cut. */
export function fileCards({ room }: Pick<Page, "room">, files: FilePatch[], areOpen: boolean): Content {
  const shown = files
    .toSorted((a, b) => naturally(a.path, b.path))
    .slice(0, MOST_FILES)
    .map((file) => ({ file, need: costOfLines(diffLines(file)) }));
  const shares = fairShares(shown, room.diff);
  for (const share of shares.values()) room.diff -= share;
  const cards = shown.map((claim) => {
    const { file } = claim;
    return markup`<details class="file"${areOpen && markup` open`}><summary><code class="claim">${file.path}</code>${file.status !== "modified" && badge("plain", file.status)}${changeCounts([file])}</summary>
${excerptBlock(diffLines(file), shares.get(claim) ?? 0)}</details>\n`;
  });
  const more = files.length > MOST_FILES && markup`<p class="more">${files.length - MOST_FILES} more not shown.</p>`;
  return files.length > 0 && markup`<div class="card">${cards}</div>${more}`;
}

function diffLines({ rows }: FilePatch): ExcerptLine[] {
  return rows.map(({ kind, line, text }) => ({
    kind,
    number: kind === "removed" ? undefined : line,
    text: text.replace(/\r$/, ""),
  }));
}

function changeCounts(files: FilePatch[]): Markup {
  const total = (kind: "added" | "removed"): number =>
    files.flatMap(({ rows }) => rows).filter((row) => row.kind === kind).length;
  return markup`<span class="counts"><ins>+${total("added")}</ins> <del>−${total("removed")}</del></span>`;
}
