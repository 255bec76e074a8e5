import { mkdirSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { hideEnvFiles } from "../../evidence/env-files.ts";
import { prepareEvidenceRoot, replaceFile } from "../../evidence/folders.ts";
import { sha256 } from "../../hash.ts";
import { indexRun } from "../../evidence/indexes.ts";
import { artifactPath } from "../../evidence/layout.ts";
import { code, document, inline, listSection } from "../../text/markdown.ts";
import type { Project } from "../../project/project.ts";
import { claimIn, type RunSpan, runSpans, whyUnbacked } from "./claims.ts";
import { copyRedacted } from "./copy.ts";
import { denialIn, hookFiringIn, speechIn } from "./findings.ts";
import { type LogEntry, readLine } from "./lines.ts";
import { locateLog, SESSION_ID, subagentLogs } from "./locate.ts";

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
  const nothing = Object.fromEntries(
    FINDING_KINDS.map((kind): [string, CitedLines] => [kind, { count: 0, cited: [] }]),
  );
  const audit = {
    sessionId,
    log: place("session.jsonl"),
    evidence: place("audit.md"),
    lines: 0,
    ...nothing,
  } as SessionAudit;
  await hideEnvFiles(project);
  prepareEvidenceRoot(project.evidenceRoot);
  const reader = new LogReader(project.root, runSpans(project), audit);
  // Subagents first, so that their edits are known when a claim is met.
  for (const log of subagentLogs(source)) reader.read(log, place(`subagents/${basename(log)}`));
  reader.read(source, audit.log);
  replaceFile(join(project.root, audit.evidence), auditText(audit));
  await indexRun(project.evidenceRoot, sessionId);
  return audit;
}

class LogReader {
  /** When each log that is already read last edited the project. */
  private readonly earlierEdits: number[] = [];
  private path = "";
  private lineNumber = 0;
  private began = 0;
  private lastEdit = 0;

  constructor(
    private readonly root: string,
    private readonly runs: RunSpan[],
    private readonly audit: SessionAudit,
  ) {}

  read(source: string, path: string): void {
    [this.path, this.lineNumber, this.began, this.lastEdit] = [path, 0, 0, 0];
    const target = join(this.root, path);
    mkdirSync(dirname(target), { recursive: true });
    copyRedacted(source, target, (line) => this.readLine(line));
    this.audit.lines += this.lineNumber;
    this.earlierEdits.push(this.lastEdit);
  }

  private readLine(line: string | undefined): void {
    this.lineNumber += 1;
    if (line === undefined) return this.note("overlongLines", "");
    this.began ||= Date.parse(/"timestamp": ?"([^"]{1,40})"/.exec(line)?.[1] ?? "") || 0;
    const entry = readLine(line);
    if (entry === "bad" || entry === "unknown") this.note(`${entry}Lines`, "");
    else if (typeof entry === "object") this.readEntry(entry);
  }

  private readEntry(entry: LogEntry): void {
    const at = Date.parse(entry.timestamp ?? "");
    if (entry.toolUseResult?.filePath.startsWith(this.root + sep)) this.lastEdit = at || this.lastEdit;
    this.note("hookFirings", hookFiringIn(entry));
    this.note("denials", denialIn(entry));
    const claim = claimIn(speechIn(entry));
    if (claim === undefined) return;
    const lastEdit = Math.max(this.lastEdit, ...this.earlierEdits.filter((edit) => edit <= at));
    const why = whyUnbacked(this.runs, at, { began: this.began, lastEdit });
    if (why) this.note("unbackedClaims", `${why}: "${claim}"`);
    else this.note("backedClaims", `"${claim}"`);
  }

  private note(kind: FindingKind, detail: string | undefined): void {
    if (detail === undefined) return;
    const findings = this.audit[kind];
    findings.count += 1;
    if (findings.count > MOST_CITED) return;
    // A slice alone would keep the whole line in memory.
    const excerpt = Buffer.from(detail.slice(0, LONGEST_DETAIL)).toString().trim();
    findings.cited.push({ citation: `${this.path}:${this.lineNumber}`, detail: excerpt });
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
