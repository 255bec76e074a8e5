import type { PatternReport } from "../../machines/patterns/report.ts";
import { pathArgs, targetFlags } from "./support/pattern-flags.ts";
import { PatternCommand } from "./support/patterns.ts";

export default class Review extends PatternCommand {
  static override summary = "Find bugs in a change, and have other vendors' models try to refute each one";
  static override description =
    "Examines the uncommitted change unless told otherwise. Exits 2 when a finding is confirmed, 3 when the finder gave no answer, and otherwise 0.";
  static override examples = [
    "crucible review",
    "crucible review --base main --verifier codex --verifier gemini",
    "crucible review src/parser --sarif findings.sarif",
  ];
  static override args = pathArgs;
  static override flags = targetFlags;

  async run(): Promise<PatternReport> {
    const { args, flags } = await this.parse(Review);
    return this.examining("review", { ...flags, paths: args.paths ?? [] });
  }
}
