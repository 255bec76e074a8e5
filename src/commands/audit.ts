import { Flags } from "@oclif/core";
import type { PatternReport } from "../../machines/patterns/report.ts";
import { auditEvidence, type EvidenceAuditReport } from "../workflows/audit/audit.ts";
import { UserError } from "../errors.ts";
import { pathArgs, targetFlags } from "./support/pattern-flags.ts";
import { PatternCommand } from "./support/patterns.ts";
import { runIdFlag } from "./support/forge-flags.ts";

export default class Audit extends PatternCommand {
  static override summary = "Find and verify bugs in rounds, until a round confirms nothing new";
  static override description =
    "Examines the whole project unless told otherwise, in four rounds at most. Exits 2 when a finding is confirmed. With --evidence, three fresh auditors judge a finished forge run instead, and it exits 2 when they block.";
  static override examples = [
    "crucible audit",
    "crucible audit src/auth --verifier both",
    "crucible audit --base v1.4.0",
    "crucible audit --evidence",
  ];
  static override args = pathArgs;
  static override flags = {
    ...targetFlags,
    evidence: Flags.boolean({
      description: "Audit the evidence of a finished forge run, and not the code",
      exclusive: ["staged", "base", "finder", "verifier", "sarif"],
    }),
    "run-id": { ...runIdFlag, dependsOn: ["evidence"] },
  };

  async run(): Promise<PatternReport | EvidenceAuditReport> {
    const { args, flags } = await this.parse(Audit);
    if (flags.evidence) {
      if (args.paths?.length) throw new UserError("--evidence takes no paths. Name an earlier run with --run-id ID.");
      const choice = { runId: flags["run-id"], agent: flags.agent };
      return this.auditingEvidence((project, host) => auditEvidence(project, host, choice));
    }
    const everything = flags.staged || flags.base !== undefined ? [] : [(await this.openProject()).root];
    return this.examining("audit", { ...flags, paths: args.paths?.length ? args.paths : everything });
  }
}
