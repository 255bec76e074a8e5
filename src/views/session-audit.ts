import chalk from "chalk";
import { FINDING_KINDS, FINDING_TITLES, type FindingKind, type SessionAudit } from "../session/log/audit.ts";
import { counted, printableLine } from "./terminal.ts";

const MOST_SHOWN = 5;
const SHOWN_WHEN_NONE: FindingKind[] = ["hookFirings", "denials", "unbackedClaims"];

export function sessionAuditText(audit: SessionAudit): string {
  const sections = FINDING_KINDS.flatMap((kind) => {
    const { count, cited } = audit[kind];
    if (count === 0 && !SHOWN_WHEN_NONE.includes(kind)) return [];
    return [
      `${FINDING_TITLES[kind]}: ${chalk.bold(count)}`,
      ...cited.slice(0, MOST_SHOWN).map(({ citation, detail }) => `  ${printableLine(`${citation} ${detail}`)}`),
      ...(count > MOST_SHOWN ? [`  and ${count - MOST_SHOWN} more`] : []),
    ];
  });
  return [
    `Session ${audit.sessionId}, ${counted(audit.lines, "line")}`,
    ...sections,
    `Evidence: ${printableLine(audit.evidence)}`,
  ].join("\n");
}
