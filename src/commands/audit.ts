import type { PatternReport } from "../../machines/patterns/report.ts";
import { pathArgs, targetFlags } from "./support/pattern-flags.ts";
import { PatternCommand } from "./support/patterns.ts";

export default class Audit extends PatternCommand {
  static override summary = "Find and verify bugs in rounds, until a round confirms nothing new";
  static override description =
    "Examines the whole project unless told otherwise, in four rounds at most. Exits 2 when a finding is confirmed.";
  static override examples = [
    "crucible audit",
    "crucible audit src/auth --verifier both",
    "crucible audit --base v1.4.0",
  ];
  static override args = pathArgs;
  static override flags = targetFlags;

  async run(): Promise<PatternReport> {
    const { args, flags } = await this.parse(Audit);
    const everything = flags.staged || flags.base !== undefined ? [] : [(await this.openProject()).root];
    return this.examining("audit", { ...flags, paths: args.paths?.length ? args.paths : everything });
  }
}
