import { evidenceAudit } from "../../machines/evidence-audit.ts";
import type { PatternReport } from "../../machines/patterns/report.ts";
import type { Report } from "../../machines/schemas/report.ts";
import { type EvidenceAuditReport, resumeEvidenceAudit } from "../workflows/audit/audit.ts";
import { reopenPattern } from "../workflows/patterns/drive.ts";
import { unfinishedPattern } from "../workflows/patterns/unfinished.ts";
import { attemptFlags, optionsFrom } from "./support/forge-flags.ts";
import { PatternCommand } from "./support/patterns.ts";

export default class Resume extends PatternCommand {
  static override summary = "Continue an unfinished run, or prove the code again as it is now";
  static override description =
    "No finished agent call is repeated. After a refusal or a later edit, a new attempt runs the frozen criteria and both panels on the present code. When the newest run is an unfinished review, ship, audit, build or bench, that is the one continued.";
  static override examples = ["crucible resume", "crucible resume --budget-usd 10", "crucible resume --agent codex"];
  static override flags = attemptFlags;

  async run(): Promise<Report | PatternReport | EvidenceAuditReport> {
    const { flags } = await this.parse(Resume);
    const isForForge = [flags.plan, flags.exec, flags["budget-usd"]].some((flag) => flag !== undefined);
    const pattern = isForForge ? undefined : unfinishedPattern(await this.openProject());
    const { agent } = flags;
    if (pattern?.workflow.kind === evidenceAudit.kind) {
      return this.auditingEvidence((project, host) =>
        resumeEvidenceAudit(project, host, { auditId: pattern.id, agent }),
      );
    }
    if (pattern) return this.patterning((project) => reopenPattern(project, pattern.id, agent));
    return this.forging((project) => ({ type: "resume", options: optionsFrom(project, flags) }));
  }
}
