import type { TreeChange } from "../../../git/tree-changes.ts";

/** What a proof file holds. docs/evidence.md describes its lines. */
export interface ProofContents {
  runId: string;
  /** The first commit of the history that the work was done in, where that was known. */
  rootCommit: string | null;
  changes: TreeChange[];
  /** The journal's lines, byte for byte. */
  rows: string[];
  /** By project-relative path. A recorded file that is not here is kept as its hash alone. */
  files: ReadonlyMap<string, Buffer>;
}

export const PROOF_FORMAT = 3;
export const HEADING = "crucible-proof";
export const NO_FINAL_NEWLINE = "\\ no newline at the end";

export function indented(json: unknown): string {
  return `${JSON.stringify(json, null, 2)}\n`;
}
