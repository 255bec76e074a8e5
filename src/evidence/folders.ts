import {
  accessSync,
  constants,
  type Dirent,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { hasCode, UserError } from "../errors.ts";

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
  "session-receipts": "A record of each tool use in a Claude Code session. Git ignores it.",
  "session-logs": "Claude Code session logs and their audits. Git ignores them.",
} as const;

export type EvidenceFolder = keyof typeof EVIDENCE_FOLDERS;

export const INDEX_FILES = ["README.md", "INDEX.md"] as const;
/** The first line of every index. A file without it is someone else's and is never overwritten. */
export const INDEX_MARK = "<!-- Written by Crucible. Edits are overwritten. -->";
const GIT_FILE_MARK = "# Crucible evidence";

const GIT_FILES = {
  ".gitattributes": `${GIT_FILE_MARK} is hashed, so git must keep its bytes as they are.
* -text -filter -ident -working-tree-encoding
`,
  ".gitignore": `${GIT_FILE_MARK} is committed whatever the project's other rules say.
!*

# Views of the current run. Every branch would rewrite them, and each run keeps its own copies.
/README.md
/INDEX.md
/*/README.md
/*/INDEX.md
/completion-gate/report.json
/completion-gate/REFUSAL.md
/reviewer-consensus/decision.md
/final-oracle-evidence-audit/decision.md

# Records of sessions stay on this machine.
/session-receipts/
/session-logs/

.DS_Store
Thumbs.db
*.crucible-tmp
`,
};

const SYSTEM_FILE = /^(?:\.DS_Store|\._.+|Thumbs\.db|desktop\.ini|\.directory|\.gitkeep|\.keep)$/;
const UNFINISHED_WRITE = /\.crucible-tmp$|\.(?:md|jsonl?|txt|diff)\.\d{6,10}$/;

/** Makes the evidence folder, or takes an existing one after making sure that nothing in it is the user's. */
export function prepareEvidenceRoot(evidenceRoot: string): void {
  if (isTakenByFileOrLink(evidenceRoot)) throw notOurs(`${evidenceRoot} is not a plain folder`);
  mkdirSync(evidenceRoot, { recursive: true });
  // A recursive mkdir on a read-only disk would only say that there is no such folder.
  accessSync(evidenceRoot, constants.W_OK);
  const missing = Object.entries(GIT_FILES).filter(([name]) => !existsSync(join(evidenceRoot, name)));
  const foreign = [...foreignEntries(evidenceRoot), ...(missing.length > 0 ? foreignIndexes(evidenceRoot) : [])];
  if (foreign.length > 0) {
    const names = foreign.slice(0, 3).map((name) => JSON.stringify(name));
    throw notOurs(`${evidenceRoot} holds files that are not Crucible's, such as ${names.join(", ")}`);
  }
  for (const [name, content] of missing) replaceFile(join(evidenceRoot, name), content);
}

/** Locks, unfinished writes and what a file manager leaves behind. */
export function isLitter(entry: Dirent): boolean {
  if (entry.isDirectory()) return /\.(?:lock|crucible-tmp)$/.test(entry.name);
  return SYSTEM_FILE.test(entry.name) || UNFINISHED_WRITE.test(entry.name);
}

/** All or nothing, without waiting for the disk: these files can be made again, and there may be thousands. */
export function replaceFile(path: string, content: string): void {
  const unfinished = `${path}.${process.pid}.crucible-tmp`;
  writeFileSync(unfinished, content);
  renameSync(unfinished, path);
}

function isTakenByFileOrLink(path: string): boolean {
  try {
    return !lstatSync(path).isDirectory();
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR")) return hasCode(error, "ENOTDIR");
    throw error;
  }
}

function foreignEntries(evidenceRoot: string): string[] {
  const isOurs = (entry: Dirent): boolean => {
    if (!entry.isFile()) return entry.isDirectory() && Object.hasOwn(EVIDENCE_FOLDERS, entry.name);
    const path = join(evidenceRoot, entry.name);
    if (Object.hasOwn(GIT_FILES, entry.name)) return hasMark(path, GIT_FILE_MARK);
    return INDEX_FILES.some((name) => name === entry.name) && hasMark(path, INDEX_MARK);
  };
  return readdirSync(evidenceRoot, { withFileTypes: true })
    .filter((entry) => !isLitter(entry) && !isOurs(entry))
    .map((entry) => entry.name);
}

/** A user's own `reviews/README.md` would drop out of git once our ignore rules were in place. */
function foreignIndexes(evidenceRoot: string): string[] {
  return Object.keys(EVIDENCE_FOLDERS)
    .flatMap((folder) => INDEX_FILES.map((name) => `${folder}/${name}`))
    .filter((path) => existsSync(join(evidenceRoot, path)) && !hasMark(join(evidenceRoot, path), INDEX_MARK));
}

function hasMark(path: string, mark: string): boolean {
  return readFileSync(path, "utf8").includes(mark);
}

function notOurs(problem: string): UserError {
  return new UserError(
    `${problem}. Nothing was changed. Move what is yours elsewhere, or give Crucible another folder with ` +
      `"evidenceDir" in .crucible/config.json, for example {"evidenceDir": "crucible-evidence"}.`,
  );
}
