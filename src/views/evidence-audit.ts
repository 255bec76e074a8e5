import chalk from "chalk";
import { roleName } from "../../machines/schemas/roles.ts";
import { joinLines } from "../text/phrases.ts";
import type { EvidenceAuditReport } from "../workflows/evidence-audit.ts";
import { printable, printableLine, statusWord, toneOf } from "./terminal.ts";
import { gapLines } from "./verdict.ts";

export function evidenceAuditText(report: EvidenceAuditReport): string {
  const { status, decision, runId, runStatus, codeHasChanged, gaps, votes, halt = [], evidence, next } = report;
  const word = statusWord(decision === "NOT_REACHED" ? status : decision, toneOf(status));
  return joinLines(
    gapLines(gaps),
    votes.map(({ role, verdict, summary, blockers }) => [
      `  ${roleName(role, false)} ${verdict}: ${printableLine(summary)}`,
      blockers.map((one) => `    ${printableLine(`${one.severity}: ${one.summary} (${one.citation})`)}`),
    ]),
    halt.map(printable),
    codeHasChanged && "The code has changed since that run, and this audit says nothing about the change.",
    `${word}  audit of run ${runId}, whose own verdict stays ${runStatus}`,
    evidence && `Evidence: ${printableLine(evidence)}`,
    `Next: ${chalk.bold(next)}`,
  );
}
