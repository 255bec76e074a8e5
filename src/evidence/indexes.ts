import { type Dirent, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { EVIDENCE_FOLDERS, INDEX_FILES, INDEX_MARK, isStrayFile, isUnlisted, prepareEvidenceRoot } from "./folders.ts";
import { inline } from "../text/markdown.ts";
import { ifPresent } from "../process/if-readable.ts";
import { replaceFile } from "../process/writing.ts";

interface ListedFolder {
  /** From the evidence root, with forward slashes; empty for the root itself. */
  path: string;
  entries: Dirent[];
}

const PURPOSES = new Map<string, string>(Object.entries(EVIDENCE_FOLDERS));
const ROOT_PURPOSE =
  "What Crucible observed while work on this project was planned, done and reviewed. Each run has its own folder " +
  "inside these, written once. Git ignores them, and takes only `proofs/` where there is one. " +
  "`crucible status` gives the current verdict, and `crucible verify` checks it against " +
  "these files and the code.";
const PLAIN_NAME = /^[A-Za-z0-9][A-Za-z0-9.-]*$/;

/** Indexes one run's folders and the shared ones above them. Other runs' folders are named, but never opened. */
export async function indexRun(evidenceRoot: string, runId: string): Promise<void> {
  prepareEvidenceRoot(evidenceRoot);
  indexOwnFolders(evidenceRoot, runId);
  for (const path of ["", ...PURPOSES.keys()]) {
    const [folder] = walk(evidenceRoot, path);
    if (folder) writeIndexes(evidenceRoot, folder);
  }
}

export function indexOwnFolders(evidenceRoot: string, runId: string): void {
  for (const name of PURPOSES.keys())
    for (const folder of walk(evidenceRoot, `${name}/${runId}`)) writeIndexes(evidenceRoot, folder);
}

/** Indexes the whole tree, and counts its folders and its artifacts. */
export async function indexAll(evidenceRoot: string): Promise<{ folders: number; files: number }> {
  prepareEvidenceRoot(evidenceRoot);
  const totals = { folders: 0, files: 0 };
  for (const folder of walk(evidenceRoot, "")) {
    totals.folders += 1;
    totals.files += writeIndexes(evidenceRoot, folder);
  }
  return totals;
}

/** The folder itself comes first, and those in it are read only when they are reached. */
function* walk(evidenceRoot: string, path: string): Generator<ListedFolder> {
  const entries = ifPresent(() => readdirSync(join(evidenceRoot, path), { withFileTypes: true }))
    ?.filter((entry) => !isStrayFile(entry) && !isUnlisted(path, entry.name))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  if (!entries) return;
  yield { path, entries };
  for (const entry of entries) {
    if (entry.isDirectory()) yield* walk(evidenceRoot, path ? `${path}/${entry.name}` : entry.name);
  }
}

/** Returns the number of artifacts in the folder. An artifact that has an index's name is listed and left alone. */
function writeIndexes(evidenceRoot: string, { path, entries }: ListedFolder): number {
  const indexes = INDEX_FILES.map((name) => {
    const file = join(evidenceRoot, path, name);
    // Case is ignored, because on some file systems writing README.md would replace an artifact named readme.md.
    const entry = entries.find((one) => one.name.toLowerCase() === name.toLowerCase());
    const before = entry?.isFile() && entry.name === name ? readFileSync(file, "utf8") : "";
    return { name, file, entry, before };
  }).filter(({ entry, before }) => !entry || before.startsWith(INDEX_MARK));
  const listed = entries.filter((entry) => !indexes.some((index) => index.entry === entry));
  const title = inline(path || "Evidence");
  const documents = {
    "README.md": `# ${title}\n\n${purposeOf(path)}\n\n[INDEX.md](INDEX.md) lists what is here.`,
    "INDEX.md": `# Index of ${title}\n\n${listed.map((entry) => listItem(entry, path)).join("\n") || "Nothing yet."}`,
  };
  for (const { name, file, before } of indexes) {
    // Format 1 committed these, so a change to their text would show in every project that has such runs.
    const content = `${INDEX_MARK}\n${documents[name]}\n`;
    if (content !== before) replaceFile(file, content);
  }
  return listed.filter((entry) => !entry.isDirectory()).length;
}

function purposeOf(path: string): string {
  const [top = ""] = path.split("/");
  const purpose = PURPOSES.get(top) ?? ROOT_PURPOSE;
  return path.endsWith("/baseline") ? `${purpose} These were taken before the change.` : purpose;
}

function listItem(entry: Dirent, parent: string): string {
  const { name } = entry;
  const label = PLAIN_NAME.test(name) ? name : inline(name);
  const target = encodeURIComponent(name).replaceAll("(", "%28").replaceAll(")", "%29");
  if (!entry.isDirectory()) return `- [${label}](${target})`;
  return `- [${label}/](${target}/INDEX.md)${parent === "" ? `: ${purposeOf(name)}` : ""}`;
}
