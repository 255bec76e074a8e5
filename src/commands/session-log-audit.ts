import { Args } from "@oclif/core";
import { auditSession, type SessionAudit } from "../session/log/audit.ts";
import { sessionAuditText } from "../views/session-audit.ts";
import { CrucibleCommand } from "./support/base.ts";

export default class SessionLogAudit extends CrucibleCommand {
  static override summary = "Store a Claude Code session's log, and cite its hook firings, denials and unproven claims";
  static override description =
    "The copy under session-logs/ is redacted, and git ignores it. Claims are recognised by their English wording, so findings do not change the exit code.";
  static override examples = ["crucible session-log-audit", "crucible session-log-audit path/to/session.jsonl --json"];
  static override args = {
    session: Args.string({
      description: "A session id or a log file. By default this session, or else the project's latest",
      ignoreStdin: true,
    }),
  };

  async run(): Promise<SessionAudit> {
    const { args } = await this.parse(SessionLogAudit);
    const audit = await auditSession(await this.openProject(), args.session);
    this.print(sessionAuditText(audit));
    return audit;
  }
}
