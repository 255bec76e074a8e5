import { existsSync, lstatSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Project } from "../project/project.ts";
import { sha256 } from "../hash.ts";
import { DamagedEvidenceError } from "./journal.ts";
import { artifactPath, type Place } from "./layout.ts";
import { redact } from "./redaction.ts";
import { ifPresent } from "../process/if-readable.ts";

/** A run, or one that is about to begin. */
export interface ArtifactOwner {
  readonly id: string;
  readonly project: Project;
  readonly artifacts: ReadonlyMap<string, string>;
  /** Set when the run has no local folders, and so is read from its proof alone. */
  readonly packedFiles?: ReadonlyMap<string, Buffer>;
}

/** Where a proof was unpacked, a note with this ending stands in for each file that it does not keep. */
export const NOT_IN_PROOF_SUFFIX = ".not-in-proof";

/** Collects the files that one step writes, for the journal line that will vouch for them. */
export class ArtifactWriter {
  readonly hashes: Record<string, string | null> = {};

  constructor(private readonly run: ArtifactOwner) {}

  /**
   * Stores text with its secrets redacted, and returns its project-relative path. Escaping or clipping can disguise a
   * secret, so whoever does that redacts first.
   */
  write(place: Place, text: string): Promise<string> {
    return this.writeVerbatim(place, redact(text));
  }

  /** For content that is redacted already, or is not text. A file that no line vouches for yet may be written again. */
  async writeVerbatim(place: Place, content: string | Uint8Array): Promise<string> {
    const path = artifactPath(this.run.project, this.run.id, place);
    if (this.run.artifacts.has(path)) throw new Error(`${path} is already evidence, which is written once`);
    const file = join(this.run.project.root, path);
    mkdirSync(dirname(file), { recursive: true });
    // Whatever is there may be a link, and its target is not ours to overwrite.
    rmSync(file, { force: true });
    await writeFile(file, content, { flush: true });
    this.hashes[path] = sha256(content);
    return path;
  }

  /** Strikes a file that was copied elsewhere from the record. It is deleted once the line is durable. */
  release(path: string): void {
    this.hashes[path] = null;
  }
}

/** The bytes of a recorded artifact. Throws `DamagedEvidenceError` unless they are the ones that were recorded. */
export function readArtifact(run: ArtifactOwner, path: string): Buffer {
  if (isLeftOut(run, path)) {
    throw new DamagedEvidenceError(`${path} is not kept in the proof, which holds only its hash.`);
  }
  const content = run.packedFiles ? run.packedFiles.get(path) : readPlainFile(join(run.project.root, path));
  if (content === undefined) throw new DamagedEvidenceError(`${path} is missing.`);
  if (sha256(content) !== run.artifacts.get(path))
    throw new DamagedEvidenceError(`${path} was altered after it was recorded.`);
  return content;
}

/** Whether this recorded file stayed on the machine that made the proof, as a large one or a documentation source does. */
export function isLeftOut({ project, artifacts, packedFiles }: ArtifactOwner, path: string): boolean {
  if (packedFiles) return artifacts.has(path) && !packedFiles.has(path);
  const file = join(project.root, path);
  return !existsSync(file) && existsSync(file + NOT_IN_PROOF_SUFFIX);
}

/** The text at one of the run's own places, if the run recorded anything there. */
export function readPlace(run: ArtifactOwner, place: Place): string | undefined {
  const path = artifactPath(run.project, run.id, place);
  return run.artifacts.has(path) ? readArtifact(run, path).toString() : undefined;
}

export function readPlainFile(file: string): Buffer | undefined {
  return ifPresent(() => (lstatSync(file).isFile() ? readFileSync(file) : undefined));
}
