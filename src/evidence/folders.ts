import { accessSync, constants, type Dirent, existsSync, lstatSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { hasCode, UserError } from "../errors.ts";
import { folderRules, FORMAT_1_RULES, LOCAL_SETTINGS, PROOF_FOLDER_SETTINGS, SETTINGS_MARK } from "./tool-settings.ts";
import { textOrEmpty } from "../process/if-readable.ts";
import { replaceFile } from "../process/writing.ts";

export const EVIDENCE_FOLDERS = {
  runs: "Each run's hash-chained journal, from which its state and verdict are recomputed.",
  "codebase-analysis": "What the repository held when the work began.",
  architecture: "The repository's layout, with a diagram.",
  "documentation-research": "The documentation that the plan relied on, with the time each source was read.",
  "skill-enrichment": "The installed skills that match the task, ranked.",
  prd: "The task and the criteria that say when it is done.",
  "oracle-plan-reviews": "Each plan, and the oracles' verdicts on it before any work.",
  "robust-trials": "What was executed and what it changed, and named trials.",
  "validation-artifacts": "What each criterion's check printed, before the change and after it.",
  "reviewer-consensus": "The three reviewers' separate verdicts, and their tally.",
  "final-oracle-evidence-audit": "The three oracles' verdicts on the finished evidence, and their tally.",
  "completion-gate": "The final report, and the refusal when the work falls short.",
  reviews: "Findings and verdicts from review, ship, build, audit and bench.",
  performance: "Timings and other measurements.",
  "session-receipts": "A record of each tool use in a session.",
  "session-logs": "Session logs and their audits.",
} as const;

export type EvidenceFolder = keyof typeof EVIDENCE_FOLDERS;

/** The one folder that is committed, under `commitProofs`. */
export const PROOF_FOLDER = "proofs";

/** At the top of the evidence folder. Format 1 had a .gitattributes there. */
const SETTINGS_FILES = [...Object.keys(LOCAL_SETTINGS), ".gitattributes"];
export const INDEX_FILES = ["README.md", "INDEX.md"] as const;
/** The first line of every index. A file without it is someone else's and is never overwritten. */
export const INDEX_MARK = "<!-- Written by Crucible. Edits are overwritten. -->";
const SYSTEM_FILE = /^(?:\.DS_Store|\._.+|Thumbs\.db|desktop\.ini|\.directory|\.gitkeep|\.keep)$/;
/** Inside one of the folders: a run, a trial or a view. */
const OUR_ENTRY = /^(?:\d{8}T\d{6}\.\d{3}Z|trial-\d+$|(?:report\.json|REFUSAL\.md|decision\.md)$)/;
const UNFINISHED_WRITE = /\.crucible-tmp$|\.(?:md|jsonl?|txt|diff)\.\d{6,10}$/;

/** Makes the evidence folder, or takes an existing one after making sure that nothing in it is the user's. */
export function prepareEvidenceRoot(evidenceRoot: string): void {
  if (isTakenByFileOrLink(evidenceRoot)) throw notOurs(`${evidenceRoot} is not a plain folder`);
  mkdirSync(evidenceRoot, { recursive: true });
  // A recursive mkdir on a read-only disk would only say that there is no such folder.
  accessSync(evidenceRoot, constants.W_OK);
  const entries = readdirSync(evidenceRoot, { withFileTypes: true }).filter((entry) => !isStrayFile(entry));
  const has = (name: string): boolean => entries.some((entry) => entry.name === name);
  const foreign = entries.flatMap((entry) => {
    if (!isOurs(evidenceRoot, entry)) return [entry.name];
    return entry.isDirectory() && !has(".gitignore") ? foreignEntries(evidenceRoot, entry.name) : [];
  });
  if (foreign.length > 0) {
    const names = foreign.slice(0, 3).map((name) => JSON.stringify(name));
    throw notOurs(`${evidenceRoot} holds files that are not Crucible's, such as ${names.join(", ")}`);
  }
  const rootRules = join(evidenceRoot, ".gitignore");
  const holdsFormat1 = hasMark(rootRules, FORMAT_1_RULES);
  // Those of release 0.2 let git see the settings for other tools.
  if (!holdsFormat1 && hasMark(rootRules, "!/biome.jsonc")) replaceFile(rootRules, LOCAL_SETTINGS[".gitignore"]);
  // Under format 1's committed rules, a new file here would be committed too.
  if (!holdsFormat1) writeMissing(evidenceRoot, LOCAL_SETTINGS);
  const missing = Object.keys(EVIDENCE_FOLDERS)
    .filter(has)
    .map((folder) => join(evidenceRoot, folder, ".gitignore"))
    .filter((path) => !existsSync(path));
  const rules = folderRules(holdsFormat1 && missing.length > 0 ? format1Runs(evidenceRoot) : []);
  for (const path of missing) replaceFile(path, rules);
}

/** Adds the files that are committed beside the proofs. Call it only when a commit is due: untracked, they would stop a merge. */
export function prepareProofFolder(evidenceRoot: string): void {
  mkdirSync(join(evidenceRoot, PROOF_FOLDER), { recursive: true });
  writeMissing(join(evidenceRoot, PROOF_FOLDER), PROOF_FOLDER_SETTINGS);
}

function writeMissing(folder: string, files: Record<string, string>): void {
  for (const [name, content] of Object.entries(files)) {
    if (!existsSync(join(folder, name))) replaceFile(join(folder, name), content);
  }
}

/** Those that are still to be committed must stay in git's sight, since they have no proof file. */
function format1Runs(evidenceRoot: string): string[] {
  const runs = join(evidenceRoot, "runs");
  const isFormat1 = (id: string): boolean => textOrEmpty(join(runs, id, "journal.jsonl")).startsWith('{"v":1,');
  return existsSync(runs) ? readdirSync(runs).filter(isFormat1) : [];
}

/** Locks, unfinished writes and what a file manager leaves behind. */
export function isStrayFile(entry: Dirent): boolean {
  if (entry.isDirectory()) return /\.(?:lock|crucible-tmp)$/.test(entry.name);
  return SYSTEM_FILE.test(entry.name) || UNFINISHED_WRITE.test(entry.name);
}

function isTakenByFileOrLink(path: string): boolean {
  try {
    return !lstatSync(path).isDirectory();
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR")) return hasCode(error, "ENOTDIR");
    throw error;
  }
}

function isOurs(evidenceRoot: string, entry: Dirent): boolean {
  const { name } = entry;
  if (entry.isDirectory()) return name === PROOF_FOLDER || Object.hasOwn(EVIDENCE_FOLDERS, name);
  if (!entry.isFile()) return false;
  if (SETTINGS_FILES.includes(name)) return hasMark(join(evidenceRoot, name), SETTINGS_MARK);
  return INDEX_FILES.some((index) => index === name) && hasMark(join(evidenceRoot, name), INDEX_MARK);
}

/** A user's own `reviews/notes.md` would drop out of git once our ignore rules were in place. */
function foreignEntries(evidenceRoot: string, folder: string): string[] {
  const isMarked = (name: string, mark: string): boolean => hasMark(join(evidenceRoot, folder, name), mark);
  if ([".gitignore", ".gitattributes"].some((name) => isMarked(name, SETTINGS_MARK))) return [];
  if (folder.startsWith("session-") || isMarked("INDEX.md", INDEX_MARK)) return [];
  return readdirSync(join(evidenceRoot, folder), { withFileTypes: true })
    .filter((entry) => !isStrayFile(entry) && !OUR_ENTRY.test(entry.name))
    .map(({ name }) => `${folder}/${name}`);
}

function hasMark(path: string, mark: string): boolean {
  return textOrEmpty(path).includes(mark);
}

function notOurs(problem: string): UserError {
  return new UserError(
    `${problem}. Nothing was changed. Move what is yours elsewhere, or give Crucible another folder with ` +
      `"evidenceDir" in .crucible/config.json, for example {"evidenceDir": "crucible-evidence"}.`,
  );
}

/** Other tools' settings, and the proofs, which are committed and so must not gain an index. */
export function isUnlisted(folder: string, name: string): boolean {
  if (folder === "") return name === PROOF_FOLDER || SETTINGS_FILES.includes(name);
  return Object.hasOwn(EVIDENCE_FOLDERS, folder) && name === ".gitignore";
}
