import type { PatternReport } from "../../machines/patterns/report.ts";
import { pathArgs, targetFlags } from "./support/pattern-flags.ts";
import { PatternCommand } from "./support/patterns.ts";

export default class Ship extends PatternCommand {
  static override summary = "Give a go or no-go before a commit";
  static override description =
    "Reviews the change, and where Crucible is active also runs verify. There is no go (exit 2) while a finding is confirmed, or a major or critical one is disputed or unverified. A confirmed finding stands until its code changes. It never commits or pushes.";
  static override examples = ["crucible ship", "crucible ship --staged && git commit"];
  static override args = pathArgs;
  static override flags = targetFlags;

  async run(): Promise<PatternReport> {
    const { args, flags } = await this.parse(Ship);
    return this.examining("ship", { ...flags, paths: args.paths ?? [] });
  }
}
