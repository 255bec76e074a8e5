import chalk from "chalk";
import { roleName } from "../../machines/schemas/roles.ts";
import type { EvidenceAuditReport } from "../workflows/evidence-audit.ts";
import { printable, printableLine, statusWord, toneOf } from "./terminal.ts";
import { gapLines } from "./verdict.ts";

export function evidenceAuditText(report: EvidenceAuditReport): string {
  const { status, decision, runId, runStatus, codeHasChanged, gaps, votes, halt = [], evidence, next } = report;
  return [
    "",
    ...gapLines(gaps),
    ...votes.flatMap(({ role, verdict, summary, blockers }) => [
      `  ${roleName(role, false)} ${verdict}: ${printableLine(summary)}`,
      ...blockers.map(
        (blocker) => `    ${printableLine(`${blocker.severity}: ${blocker.summary} (${blocker.citation})`)}`,
      ),
    ]),
    ...halt.map(printable),
    ...(codeHasChanged ? ["The code has changed since that run, and this audit says nothing about the change."] : []),
    `${statusWord(decision === "NOT_REACHED" ? status : decision, toneOf(status))}  audit of run ${runId}, whose own verdict stays ${runStatus}`,
    ...(evidence ? [`Evidence: ${printableLine(evidence)}`] : []),
    `Next: ${chalk.bold(next)}`,
  ].join("\n");
}
