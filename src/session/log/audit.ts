import { mkdirSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { hideEnvFiles } from "../../evidence/env-files.ts";
import { prepareEvidenceRoot } from "../../evidence/folders.ts";
import { indexRun } from "../../evidence/indexes.ts";
import { artifactPath } from "../../evidence/layout.ts";
import { sha256 } from "../../hash.ts";
import type { Project } from "../../project/project.ts";
import { code, document, inline, listSection } from "../../text/markdown.ts";
import { claimIn, runSpans, whyUnbacked } from "./claims.ts";
import { copyRedacted } from "./copy.ts";
import { denialIn, hookFiringIn, readLine, speechIn } from "./lines.ts";
import { locateLog, SESSION_ID, subagentLogs } from "./locate.ts";
import { replaceFile } from "../../process/writing.ts";

const MOST_CITED = 5000;
const LONGEST_DETAIL = 240;

export const FINDING_TITLES = {
  hookFirings: "Hook firings",
  denials: "Denials",
  unbackedClaims: "Completion claims with no COMPLETE run behind them",
  backedClaims: "Completion claims with a COMPLETE run behind them",
  badLines: "Lines that are cut short or not JSON",
  unknownLines: "Lines of an unknown type",
  overlongLines: "Lines over 8 MB, stored but not audited",
};

export type FindingKind = keyof typeof FINDING_TITLES;

interface CitedLines {
  count: number;
  /** The first few thousand. A citation names a line of a stored copy. */
  cited: { citation: string; detail: string }[];
}

export interface SessionAudit extends Record<FindingKind, CitedLines> {
  sessionId: string;
  /** Project-relative paths of the stored log and of the written audit. */
  log: string;
  evidence: string;
  lines: number;
}

export const FINDING_KINDS = Object.keys(FINDING_TITLES) as FindingKind[];

/** Stores a session's log and its subagents', redacted, and cites what happened in them. */
export async function auditSession(project: Project, given: string | undefined): Promise<SessionAudit> {
  const source = locateLog(project.root, given);
  const name = basename(source, ".jsonl");
  const sessionId = SESSION_ID.test(name) ? name : `file-${sha256(source).slice(0, 12)}`;
  const place = (file: string): string => artifactPath(project, sessionId, ["session-logs", file]);
  const [log, evidence] = [place("session.jsonl"), place("audit.md")];
  const audit = { sessionId, log, evidence, lines: 0 } as SessionAudit;
  for (const kind of FINDING_KINDS) audit[kind] = { count: 0, cited: [] };
  await hideEnvFiles(project);
  prepareEvidenceRoot(project.evidenceRoot);
  // Subagents first, so that their edits are known when a claim is met.
  const logs = new Map(subagentLogs(source).map((own) => [own, place(`subagents/${basename(own)}`)]));
  await auditLogs(project, logs.set(source, log), audit);
  replaceFile(join(project.root, audit.evidence), auditText(audit));
  await indexRun(project.evidenceRoot, sessionId);
  return audit;
}

/** Stores each log at its path, and adds what it holds to `audit`. */
async function auditLogs(project: Project, logs: Map<string, string>, audit: SessionAudit): Promise<void> {
  const runs = runSpans(project);
  // When each log that is already read last edited the project.
  const edits: number[] = [];
  for (const [source, path] of logs) {
    let [lineNumber, began, ownEdit] = [0, 0, 0];
    const note = (kind: FindingKind, detail: string | undefined): void => {
      if (detail === undefined || ++audit[kind].count > MOST_CITED) return;
      // A slice alone would keep the whole line in memory.
      const excerpt = Buffer.from(detail.slice(0, LONGEST_DETAIL)).toString().trim();
      audit[kind].cited.push({ citation: `${path}:${lineNumber}`, detail: excerpt });
    };
    mkdirSync(dirname(join(project.root, path)), { recursive: true });
    await copyRedacted(source, join(project.root, path), (line) => {
      lineNumber += 1;
      if (line === undefined) return note("overlongLines", "");
      began ||= Date.parse(/"timestamp": ?"([^"]{1,40})"/.exec(line)?.[1] ?? "") || 0;
      const entry = readLine(line);
      if (entry === "blank") return;
      if (typeof entry === "string") return note(`${entry}Lines`, "");
      const at = Date.parse(entry.timestamp ?? "");
      if (entry.toolUseResult?.filePath.startsWith(project.root + sep)) ownEdit = at || ownEdit;
      note("hookFirings", hookFiringIn(entry));
      note("denials", denialIn(entry));
      const claim = claimIn(speechIn(entry));
      if (claim === undefined) return;
      const lastEdit = Math.max(ownEdit, ...edits.filter((edit) => edit <= at));
      const why = whyUnbacked(runs, at, { began, lastEdit });
      if (why) note("unbackedClaims", `${why}: "${claim}"`);
      else note("backedClaims", `"${claim}"`);
    });
    audit.lines += lineNumber;
    edits.push(ownEdit);
  }
}

function auditText(audit: SessionAudit): string {
  const sections = FINDING_KINDS.flatMap((kind) => {
    const { count, cited } = audit[kind];
    return listSection(`${FINDING_TITLES[kind]}: ${count}`, [
      ...cited.map(({ citation, detail }) => `${code(citation)} ${inline(detail)}`.trimEnd()),
      ...(count > cited.length ? [`and ${count - cited.length} more`] : []),
    ]);
  });
  return document(`Audit of session ${audit.sessionId}`, [
    `${audit.lines} lines were read. The redacted log is ${code(audit.log)}. A tool hook that passes in silence leaves no line in it.`,
    ...sections,
  ]);
}
