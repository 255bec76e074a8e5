import { readArtifact } from "../../evidence/artifacts.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { DamagedEvidenceError } from "../../evidence/journal.ts";
import { redact } from "../../evidence/redaction.ts";
import { runFolder } from "../../evidence/run-ids.ts";
import { parseCitation } from "../../gate/citations.ts";
import { git, lines, unlessGitFails } from "../../git/git.ts";
import { isInFolders, ownFolders } from "../../project/project.ts";
import { byRawPath } from "../../git/snapshot.ts";
import { type FileText, locateTree, readTreeFile } from "../../git/tree-files.ts";
import { unlessDamaged } from "../standing.ts";
import { clipped } from "../terminal.ts";

const CONTEXT_LINES = 3;
const MOST_LINE_LENGTH = 1000;
/** Counted for each line, so that a budget also bounds the markup around very short ones. */
const LINE_COST = 30;

export interface ExcerptLine {
  number: number;
  text: string;
  cited: boolean;
}

export type Excerpt = { lines: ExcerptLine[]; omitted: number } | { problem: string };

/** Reads what a task's attempts recorded or judged. A file that is not as it was then is never shown. */
export class Sources {
  private readonly trees = new Map<string, Promise<string | undefined>>();
  private readonly files = new Map<string, Promise<FileText>>();

  /** `attempts` are the task's earlier runs that could be opened. */
  constructor(
    private readonly run: ForgeState,
    private readonly attempts: readonly ForgeState[],
  ) {}

  bytes(path: string): Buffer | { problem: string } {
    const owner = this.ownerOf(path);
    if (!owner) return { problem: "No journal vouches for this file, so it is not shown." };
    const content = unlessDamaged(() => readArtifact(owner, path));
    return content instanceof DamagedEvidenceError ? { problem: `${content.message} It is not shown.` } : content;
  }

  /** A recorded file, which was redacted when it was written. */
  artifact(path: string): FileText {
    const content = this.bytes(path);
    return "problem" in content ? content : { text: content.toString() };
  }

  /** The cited lines: of a recorded file, or of a source file as it was in `tree`. */
  async cited(citation: string, tree: string, budget: number): Promise<Excerpt> {
    const { path, lines: range } = parseCitation(citation);
    const isEvidence = isInFolders(path, ownFolders(this.run.project)) || this.ownerOf(path) !== undefined;
    const file = isEvidence
      ? this.artifact(path)
      : await once(this.files, `${tree}:${path}`, () => this.source(tree, path));
    return excerptOf(file, budget, range);
  }

  private ownerOf(path: string): ForgeState | undefined {
    return [this.run, ...this.attempts].find(({ artifacts }) => artifacts.has(path));
  }

  private async source(tree: string, path: string): Promise<FileText> {
    const located = await once(this.trees, tree, () => this.locate(tree));
    if (!located) return { problem: "The code as it was judged is not in this checkout, so the lines are not shown." };
    const file = await readTreeFile(this.run.project, located, path);
    return "text" in file ? { text: redact(file.text) } : file;
  }

  /** A clone keeps no trees, but may have the commit that the task began on, or one made with its evidence. */
  private async locate(tree: string): Promise<string | undefined> {
    const { project, id, context } = this.run;
    const search = ["rev-list", "--max-count=3", "HEAD", "--", `:(literal)${runFolder(project, id)}`];
    const withEvidence = lines((await unlessGitFails(git(project, search))) ?? "");
    const base = /^[\da-f]+$/.exec(context.base.commit ?? "") ?? [];
    return locateTree(project, tree, [...withEvidence, "HEAD", ...base], byRawPath(context.leftovers));
  }
}

/** The lines in `range` with a few around them, or else the file from its start, for as long as `budget` lasts. */
export function excerptOf(file: FileText, budget: number, range?: { from: number; to: number }): Excerpt {
  if ("problem" in file) return file;
  if (file.text.includes("\0")) return { problem: "The file is not text." };
  const all = file.text.replace(/\r?\n$/, "").split(/\r?\n/);
  if (range && range.from > all.length) return { problem: "The file has no such line." };
  const first = Math.max(1, (range?.from ?? 1) - CONTEXT_LINES);
  const last = Math.min(all.length, (range?.to ?? Infinity) + CONTEXT_LINES);
  const kept: Omit<ExcerptLine, "cited">[] = [];
  let left = budget;
  for (let number = first; number <= last && (left > 0 || number <= (range?.from ?? 1)); number++) {
    const text = clipped(redact(all[number - 1]?.slice(0, 16 * MOST_LINE_LENGTH) ?? ""), MOST_LINE_LENGTH);
    kept.push({ number, text });
    left -= text.length + LINE_COST;
  }
  const isCited = (number: number): boolean => range !== undefined && number >= range.from && number <= range.to;
  return {
    lines: kept.map((line) => ({ ...line, cited: isCited(line.number) })),
    omitted: last - first + 1 - kept.length,
  };
}

function once<T>(known: Map<string, T>, key: string, make: () => T): T {
  const value = known.get(key) ?? make();
  known.set(key, value);
  return value;
}
