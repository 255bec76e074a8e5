import { Args } from "@oclif/core";
import chalk from "chalk";
import { auditSession, FINDING_KINDS, FINDING_TITLES, type SessionAudit } from "../session/log/audit.ts";
import { counted, joinLines } from "../text/phrases.ts";
import { printableLine } from "../views/terminal.ts";
import { command, print, projectHere } from "./support/base.ts";

export const sessionLogAuditCommand = command({
  summary: "Store a Claude Code session's log, and cite its hook firings, denials and unproven claims",
  description:
    "The copy under session-logs/ is redacted, and git ignores it. Claims are recognised by their English wording, so findings do not change the exit code.",
  examples: ["crucible session-log-audit", "crucible session-log-audit path/to/session.jsonl --json"],
  args: {
    session: Args.string({
      description: "A session id or a log file. By default this session, or else the project's latest",
    }),
  },
  async run({ args }): Promise<SessionAudit> {
    const audit = await auditSession(await projectHere(), args.session);
    print(sessionAuditText(audit));
    return audit;
  },
});

const MOST_SHOWN = 5;
const SHOWN_WHEN_NONE: (keyof SessionAudit)[] = ["hookFirings", "denials", "unbackedClaims"];

function sessionAuditText(audit: SessionAudit): string {
  const sections = FINDING_KINDS.map((kind) => {
    const { count, cited } = audit[kind];
    if (count === 0 && !SHOWN_WHEN_NONE.includes(kind)) return [];
    return [
      `${FINDING_TITLES[kind]}: ${chalk.bold(count)}`,
      cited.slice(0, MOST_SHOWN).map(({ citation, detail }) => `  ${printableLine(`${citation} ${detail}`)}`),
      count > MOST_SHOWN && `  and ${count - MOST_SHOWN} more`,
    ];
  });
  const heading = `Session ${audit.sessionId}, ${counted(audit.lines, "line")}`;
  return joinLines(heading, sections, `Evidence: ${printableLine(audit.evidence)}`);
}
