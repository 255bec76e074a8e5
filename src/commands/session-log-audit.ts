import { Args } from "@oclif/core";
import { auditSession, type SessionAudit } from "../session/log/audit.ts";
import { sessionAuditText } from "../views/session-audit.ts";
import { command, print, projectHere } from "./support/base.ts";

export const sessionLogAuditCommand = command({
  summary: "Store a Claude Code session's log, and cite its hook firings, denials and unproven claims",
  description:
    "The copy under session-logs/ is redacted, and git ignores it. Claims are recognised by their English wording, so findings do not change the exit code.",
  examples: ["crucible session-log-audit", "crucible session-log-audit path/to/session.jsonl --json"],
  args: {
    session: Args.string({
      description: "A session id or a log file. By default this session, or else the project's latest",
      ignoreStdin: true,
    }),
  },
  async run({ args }): Promise<SessionAudit> {
    const audit = await auditSession(await projectHere(), args.session);
    print(sessionAuditText(audit));
    return audit;
  },
});
