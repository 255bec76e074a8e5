import { artifactPath, PLACES } from "../../evidence/layout.ts";
import { redact } from "../../evidence/redaction.ts";
import { clipped, counted } from "../terminal.ts";
import type { RunRecord } from "./dossier.ts";
import { citation, codeBlock, codeLine, notice, section, some } from "./html-parts.ts";
import { type Content, type Markup, markup } from "./markup.ts";

const MOST_FILES = 200;
const ALL_FILES = 600_000;
const ONE_FILE = 60_000;
const MOST_UNFOLDED = 8;
const LINE_COST = 40;

interface FilePatch {
  path: string;
  /** From the first hunk's header on. */
  rows: string[];
  added: number;
  removed: number;
}

export async function diffSection({ run, sources, report }: RunRecord): Promise<Content> {
  const path = artifactPath(run.project, run.id, PLACES.diff);
  if (!run.artifacts.has(path)) return false;
  const patch = sources.artifact(path);
  if ("problem" in patch) return section("diff", "Diff", false, notice(patch.problem));
  const files = patch.text
    .split(/^(?=diff --git )/m)
    .filter(Boolean)
    .map(readFilePatch);
  const budget = Math.min(ONE_FILE, ALL_FILES / Math.min(files.length, MOST_FILES));
  const total = (key: "added" | "removed"): number => files.reduce((sum, file) => sum + file[key], 0);
  const withoutPatch = (run.context.scan?.changedFiles ?? 0) - files.length;
  const lead = markup`${counted(files.length, "file")} since the base tree, ${changeCounts(total("added"), total("removed"))}.
${withoutPatch > 0 && `${withoutPatch} more changed without a patch; the list at the end names them.`}`;
  return section("diff", "Diff", lead, [
    await some(files, MOST_FILES, (file) => fileCard(file, budget, files.length <= MOST_UNFOLDED)),
    await citation(sources, report.tree, artifactPath(run.project, run.id, PLACES.changes)),
  ]);
}

function readFilePatch(patch: string): FilePatch {
  const [header = "", ...rest] = patch.replace(/\n$/, "").split(/\r?\n/);
  // With renames off, both names in the header are the same.
  const names = header.slice("diff --git ".length);
  const path = names.slice((names.length + 1) / 2).replace(/^("?)b\//, "$1");
  const firstHunk = rest.findIndex((row) => row.startsWith("@@"));
  const rows = rest.slice(Math.max(0, firstHunk));
  const count = (mark: string): number => rows.filter((row) => row.startsWith(mark)).length;
  return { path, rows, added: count("+"), removed: count("-") };
}

function changeCounts(added: number, removed: number): Markup {
  return markup`<span class="counts"><ins>+${added}</ins> <del>−${removed}</del></span>`;
}

function fileCard({ path, rows, added, removed }: FilePatch, budget: number, isOpen: boolean): Markup {
  const shown: Markup[] = [];
  let [number, left] = [0, budget];
  for (const row of rows) {
    if (left <= 0) break;
    const text = clipped(redact(row.slice(0, 16_000)), 1000);
    left -= text.length + LINE_COST;
    number = Number(/^@@ \S+ \+(\d+)/.exec(row)?.[1] ?? number);
    if (row.startsWith("-")) shown.push(codeLine("removed", "", text));
    else if (/^[+ ]/.test(row)) shown.push(codeLine(row.startsWith("+") ? "added" : "", number++, text));
    else shown.push(codeLine("hunk", "", text));
  }
  const rest = rows.length - shown.length;
  return markup`<details class="card file"${isOpen && markup` open`}><summary><code class="claim">${path}</code>${changeCounts(added, removed)}</summary>
${codeBlock(path, shown)}${rest > 0 && markup`<p class="more">${counted(rest, "more line")} in diff.patch.</p>`}</details>\n`;
}
