import { basename, dirname } from "node:path/posix";
import { soughtIn } from "../../checks/kinds/matchers.ts";
import { unlessThrows } from "../../errors.ts";
import { readArtifact } from "../../evidence/artifacts.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { DamagedEvidenceError, unlessDamaged } from "../../evidence/journal.ts";
import { artifactPath, PLACES } from "../../evidence/layout.ts";
import { redact } from "../../evidence/redaction.ts";
import { runFolder } from "../../evidence/run-ids.ts";
import { type Citation, formatCitation, parseCitation } from "../../gate/citations.ts";
import { isInFolders, ownFolders } from "../../git/checkout.ts";
import { revList } from "../../git/git.ts";
import { type FilePatch, filePatches } from "../../git/patch-rows.ts";
import { type FileText, locateTree, readTreeFile } from "../../git/tree-files.ts";
import type { CheckSide, ShownCheck } from "../check-groups.ts";
import { shortCitation } from "../terminal.ts";
import { around, captureLines, type Excerpt, type ExcerptLine, linesOf, type Range } from "./excerpt.ts";

const PICTURE = /\.(?:png|jpe?g|gif|webp)$/i;
const NO_OUTPUT = "\nstdout: empty\nstderr: empty\n";
const NOT_HERE = "The code as it was judged is not in this checkout, so the lines are not shown.";

type NotShown = { problem: string };

/** Reads what a task's attempts recorded or judged. A file that is not as it was then is never shown. */
export class Sources {
  private readonly trees = new Map<string, Promise<string | undefined>>();
  private readonly files = new Map<string, Promise<FileText>>();
  private readonly patches = new Map<string, FilePatch[] | NotShown>();
  /** The run that recorded each file. */
  private readonly owners = new Map<string, ForgeState>();

  /** `attempts` are the task's earlier runs that could be opened. A clone has none. */
  constructor(
    private readonly run: ForgeState,
    attempts: readonly ForgeState[] = [],
  ) {
    for (const owner of [run, ...attempts])
      for (const path of owner.artifacts.keys()) once(this.owners, path, () => owner);
  }

  bytes(path: string): Buffer | NotShown {
    const owner = this.owners.get(path);
    if (!owner) return { problem: "This file is not among the evidence that is here, so it is not shown." };
    const content = unlessDamaged(() => readArtifact(owner, path));
    return content instanceof DamagedEvidenceError ? { problem: `${content.message} It is not shown.` } : content;
  }

  capture(path: string, hidden?: string[], sought?: RegExp[]): Excerpt {
    const file = this.artifact(path);
    return "problem" in file ? file : captureLines(file.text, hidden, sought);
  }

  patch(path: string): FilePatch[] | NotShown {
    return once(this.patches, path, () => {
      const file = this.artifact(path);
      return "problem" in file ? file : filePatches(file.text);
    });
  }

  /** The path of an attempt's patch: from the attempt before it, or else from the base tree. */
  patchOfAttempt(runId: string): string | undefined {
    return [PLACES.sinceLastAttempt, PLACES.diff]
      .map((place) => artifactPath(this.run.project, runId, place))
      .find((path) => this.owners.has(path));
  }

  /** The pictures that a check kept, by name. Their paths start like that of its capture. */
  pictures(capture: string | undefined): Map<string, string> {
    const prefix = capture?.replace(/\.txt$/, "--");
    if (prefix === undefined) return new Map();
    const paths = [...this.owners.keys()].filter((path) => path.startsWith(prefix) && PICTURE.test(path));
    return new Map(paths.map((path) => [path.slice(prefix.length), path]));
  }

  /** The logs of the services that ran beside a check, by the service's name, less those that printed nothing. */
  serviceLogs(capture: string): Map<string, string> {
    const logs = new Map<string, string>();
    for (const path of this.owners.keys()) {
      if (dirname(path) !== dirname(capture) || path === capture) continue;
      const name = /^_service-(.+)\.txt$/.exec(basename(path))?.[1];
      const log = name && this.artifact(path);
      if (log && !("text" in log && log.text.endsWith(NO_OUTPUT))) logs.set(name, path);
    }
    return logs;
  }

  /** A citation as a reader knows the place: one into a patch names the file and its lines. */
  label(citation: string): string {
    const found = this.inPatch(citation);
    if (!found) return shortCitation(citation);
    const others = found.others > 0 ? ` and ${found.others} more` : "";
    return `${formatCitation(found.place)}${others} (${found.isRemoved ? "removed" : "in the diff"})`;
  }

  /** The file of the project that a citation is about, if any, with its lines unless they were removed. */
  placeInCode(citation: string): Citation | undefined {
    const found = this.inPatch(citation);
    if (found) return found.isRemoved ? { path: found.place.path } : found.place;
    const cited = parseCitation(citation);
    return isInFolders(cited.path, ownFolders(this.run.project)) ? undefined : cited;
  }

  private inPatch(citation: string): { place: Citation; others: number; isRemoved: boolean } | undefined {
    const { path, lines: range } = parseCitation(citation);
    const [first, ...others] = range ? this.patchesIn(path, range) : [];
    if (!range || !first) return undefined;
    const rows = first.rows.filter(({ at, line }) => line !== undefined && range.from <= at && at <= range.to);
    const remaining = rows.filter(({ kind }) => kind !== "removed");
    const numbered = remaining.length > 0 ? remaining : rows;
    const [from, to] = [numbered[0]?.line, numbered.at(-1)?.line];
    const place = { path: first.path, lines: from && to ? { from, to } : undefined };
    return { place, others: others.length, isRemoved: numbered.length > remaining.length };
  }

  /** The cited lines: of a recorded file, or of a source file as it was in `tree`. */
  async cited(citation: string, tree: string): Promise<Excerpt> {
    const { path, lines: range } = parseCitation(citation);
    const isEvidence = isInFolders(path, ownFolders(this.run.project)) || this.owners.has(path);
    const file = isEvidence ? this.artifact(path) : await this.source(tree, path);
    if ("problem" in file) return (!isEvidence && this.linesInPatch(tree, path, range)) || file;
    const all = this.linesOfRecord(path, file.text);
    if (!range) return all;
    return range.from > all.length ? { problem: "The file has no such line." } : around(all, range);
  }

  private linesOfRecord(path: string, text: string): ExcerptLine[] {
    if (this.owners.has(path) && path.endsWith(".txt") && basename(path) !== PLACES.task[1]) return captureLines(text);
    const files = this.patchesIn(path);
    const rows = new Map(files.flatMap((file) => file.rows).map((row) => [row.at, row]));
    return linesOf(text).map((line, index) => {
      if (files.length === 0) return { number: index + 1, text: line };
      const { kind = "note", line: number } = rows.get(index + 1) ?? {};
      return { number: kind === "removed" ? undefined : number, kind, text: line };
    });
  }

  /** Where the judged tree is gone, as after a squash, the patch still has the lines that changed and their neighbours. */
  private linesInPatch(tree: string, path: string, range: Range | undefined): ExcerptLine[] | undefined {
    const { project, id, context } = this.run;
    const earlier = context.inherited.history.find((attempt) => attempt.tree === tree);
    const stored =
      tree === context.tree ? artifactPath(project, id, PLACES.diff) : earlier && this.patchOfAttempt(earlier.runId);
    const file = this.patchesIn(stored ?? "").find((patch) => patch.path === path);
    const { from = 0, to = Infinity } = range ?? {};
    const known = (file?.rows ?? [])
      .filter(({ kind, line = 0 }) => (kind === "added" || kind === "context") && from <= line && line <= to)
      .map(({ line, text }) => ({ number: line, text: text.slice(1), cited: range !== undefined }));
    return known.length > 0 ? known : undefined;
  }

  private patchesIn(path: string, range: Range = { from: 1, to: Infinity }): FilePatch[] {
    const files = path.endsWith(".patch") && this.owners.has(path) ? this.patch(path) : [];
    return "problem" in files ? [] : files.filter(({ from, to }) => from <= range.to && range.from <= to);
  }

  /** Masked again, since this machine may know secrets that the one which wrote it did not. */
  private artifact(path: string): FileText {
    const content = this.bytes(path);
    if ("problem" in content) return content;
    const isText = !PICTURE.test(path) && !content.includes(0);
    return isText ? { text: redact(content.toString()) } : { problem: "The file is not text." };
  }

  private source(tree: string, path: string): Promise<FileText> {
    return once(this.files, `${tree}:${path}`, async () => {
      const located = await once(this.trees, tree, () => this.locate(tree));
      const file = located ? await readTreeFile(this.run.project, located, path) : { problem: NOT_HERE };
      return "text" in file ? { text: redact(file.text) } : file;
    });
  }

  /** A clone keeps no trees, but may have the commit that the task began on, or one made with its evidence. */
  private async locate(tree: string): Promise<string | undefined> {
    const { project, id, context, proofFile = runFolder(project, id) } = this.run;
    const withEvidence = await revList(project, ["--max-count=3", "HEAD", "--", `:(literal)${proofFile}`]);
    const known = [context.head?.commit, context.base.commit].flatMap(
      (commit) => /^[\da-f]+$/.exec(commit ?? "") ?? [],
    );
    return locateTree(project, tree, [...withEvidence, "HEAD", ...known], context.leftovers);
  }
}

/** What a check printed on one tree, less what is shown beside it. Undefined where no output was kept. */
export function outputOf(sources: Sources | undefined, side: CheckSide, check: ShownCheck): Excerpt | undefined {
  const hidden = ["check", "claim", "outcome", "duration", "artifact"];
  if (check.command || check.id.startsWith("checks.")) hidden.push("command", "request", "expected");
  if (side === check.after) hidden.push("reason");
  if (side.output !== undefined) return captureLines(side.output, hidden);
  // Masking a secret can leave a pattern that does not compile, and nothing is marked then.
  const sought = unlessThrows(() => soughtIn(check.expect ?? {}));
  return side.capture === undefined ? undefined : sources?.capture(side.capture, hidden, sought);
}

function once<T>(known: Map<string, T>, key: string, make: () => T): T {
  const value = known.get(key) ?? make();
  known.set(key, value);
  return value;
}
