import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { canonical } from "../../machines/forge/amendments.ts";
import { ensureStateFolder } from "../git/checkout.ts";
import type { Project } from "../project/project.ts";
import { sha256 } from "../hash.ts";
import { writeWithFolders } from "../process/writing.ts";

/**
 * For JSON data that goes into the evidence and must also be run later, such as a plan or a `cmd:` backend. Returns it
 * redacted, and if that took anything out, keeps the original in this checkout's private state.
 */
export function conceal<T>(project: Project, value: T, redaction: (text: string) => string): T {
  const original = JSON.stringify(value);
  const concealed: T = JSON.parse(original, (_, part: unknown) => (typeof part === "string" ? redaction(part) : part));
  if (JSON.stringify(concealed) !== original) {
    ensureStateFolder(project);
    writeWithFolders(originalOf(project, concealed), original, { mode: 0o600, flush: true });
  }
  return concealed;
}

/** The original of what `conceal` returned, where this checkout has it. */
export function reveal<T>(project: Project, concealed: T): T {
  const path = originalOf(project, concealed);
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : concealed;
}

function originalOf(project: Project, concealed: unknown): string {
  return join(project.stateRoot, "originals", `${sha256(canonical(concealed))}.json`);
}
