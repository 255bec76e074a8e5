import { readFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import type { Claim, Finding } from "../../../machines/schemas/finding.ts";
import { clip, linesOf } from "../../agents/briefs/exhibit.ts";
import { redact } from "../../evidence/redaction.ts";
import { resolveCitation } from "../../gate/citations.ts";
import type { FilePatch } from "../../git/patch-rows.ts";
import { sha256 } from "../../hash.ts";
import { textOfFile } from "../../text/decode.ts";

const ID_LENGTH = 12;
const LONGEST_CODE = 300;

/** Where a finding is. */
type Location = Pick<Finding, "id" | "file" | "line" | "code" | "removed">;

/** The diff under review, and the path at which it is stored. */
export interface StoredChange {
  path?: string;
  files: FilePatch[];
}

/**
 * Names a line by its file, its text and how many equal lines precede it. So a finding keeps its id however it is worded, and
 * when lines are added above it or it is indented anew.
 */
export function findingId(file: string, lines: readonly string[], line: number): string {
  const text = squeezed(lines[line - 1]);
  const earlier = lines.slice(0, line - 1).filter((other) => squeezed(other) === text).length;
  return sha256(JSON.stringify([file, text, earlier])).slice(0, ID_LENGTH);
}

/** Redacted whole, since one line of a private key does not look like a secret, and a hash of a password can be guessed. */
export function sourceText(root: string, file: string): string | undefined {
  const text = textOfFile(readFileSync(join(root, file)));
  return text === undefined ? undefined : redact(text);
}

/** Finds the lines that claims name: in the files under `root`, or among those that the change removed. */
export class Locator {
  private readonly sources = new Map<string, string[]>();

  constructor(
    private readonly root: string,
    readonly change: StoredChange = { files: [] },
  ) {}

  locate(claim: Pick<Claim, "file" | "line">): Location | { problem: string } {
    const { file, line } = this.outOfPatch(claim);
    const place = resolveCitation(this.root, `${file}:${line}`);
    if (place.ok) return this.present(place.citation.path, line);
    const removed = this.removed(relative(this.root, resolve(this.root, file)));
    const row = removed.find((location) => location.line === line);
    // A finder is shown no numbers beside the lines of a deleted file, so it may guess wrong.
    return row ?? (this.exists(removed[0]?.file ?? file) ? undefined : removed[0]) ?? { problem: place.problem };
  }

  /** A finding of an earlier run where its line is now, unless that has been edited. */
  relocate(finding: Finding): Finding | undefined {
    const { id, file, code, removed } = finding;
    const start = squeezed(code).slice(0, LONGEST_CODE / 10);
    const lines = !removed && this.exists(file) ? this.linesIn(file) : [];
    const alike = lines.flatMap((text, index) =>
      squeezed(text).startsWith(start) ? [this.present(file, index + 1)] : [],
    );
    const location = (removed ? this.removed(file) : alike).find((other) => other.id === id);
    return location && { ...finding, ...location };
  }

  /** A line of the stored patch stands for that line of its file. */
  private outOfPatch(claim: Pick<Claim, "file" | "line">): Pick<Claim, "file" | "line"> {
    const { path, files } = this.change;
    const isPatch = path !== undefined && resolve(this.root, claim.file) === resolve(this.root, path);
    const patch = isPatch && files.find(({ from, to }) => from <= claim.line && claim.line <= to);
    if (!patch) return claim;
    const numbered = patch.rows.filter(({ line }) => line !== undefined);
    const remaining = numbered.filter(({ kind }) => kind !== "removed");
    const rows = remaining.length > 0 ? remaining : numbered;
    return { file: patch.path, line: (rows.find(({ at }) => at >= claim.line) ?? rows.at(-1))?.line ?? 1 };
  }

  private exists(file: string): boolean {
    return resolveCitation(this.root, file).ok;
  }

  private present(file: string, line: number): Location {
    const lines = this.linesIn(file);
    return { id: findingId(file, lines, line), file, line, code: codeOf(lines[line - 1]) };
  }

  private removed(file: string): Location[] {
    const rows = this.change.files.find(({ path }) => path === file)?.rows ?? [];
    return rows
      .filter(({ kind }) => kind === "removed")
      .map(({ line = 1, text }) => ({
        id: sha256(JSON.stringify(["removed", file, line, squeezed(text)])).slice(0, ID_LENGTH),
        file,
        line,
        code: codeOf(text.slice(1)),
        removed: true,
      }));
  }

  private linesIn(file: string): string[] {
    const lines = this.sources.get(file) ?? linesOf(sourceText(this.root, file) ?? "");
    this.sources.set(file, lines);
    return lines;
  }
}

function squeezed(text = ""): string {
  return text.replace(/\s+/g, " ").trim();
}

function codeOf(text = ""): string {
  return clip(text.trim(), LONGEST_CODE);
}
