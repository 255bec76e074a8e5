import { existsSync } from "node:fs";
import type { Report } from "../../machines/schemas/report.ts";
import { whileHolding } from "../project/holder.ts";
import { publishViews, reportAsVerified } from "../gate/shared-views.ts";
import { type Verification, verify } from "../gate/verify.ts";
import { verificationText } from "../views/verdict.ts";
import { EXIT_REFUSED } from "./support/base.ts";
import { taskArg, taskFlags } from "./support/forge-flags.ts";
import { AdvancingCommand } from "./support/phase.ts";

export default class CompletionGate extends AdvancingCommand {
  static override summary = "Finish the run, or work its verdict out again from the journal and the files";
  static override description =
    "For a finished run it calls no agent, and rewrites report.json and REFUSAL.md to say what the evidence bears out now. Exits 0 when that is COMPLETE, and 2 when it is not or there is no run.";
  static override examples = ["crucible completion-gate", "crucible completion-gate --json"];
  static override args = { task: taskArg };
  static override flags = taskFlags;
  protected readonly phase = "completion-gate";

  async run(): Promise<Report | (Verification & { overall: "REFUSED" })> {
    const { args, flags } = await this.parse(CompletionGate);
    if (args.task !== undefined) return this.advance(args.task, flags);
    const project = await this.openProject();
    const { run, ...verification } = await verify(project);
    if (run?.status === "IN_PROGRESS" || run?.status === "HALTED") return this.advance(undefined, flags);
    if (existsSync(project.evidenceRoot)) {
      await whileHolding(project, "completion-gate", () => publishViews(project, run, verification));
    }
    this.print(verificationText(verification));
    if (!verification.ok) process.exitCode = EXIT_REFUSED;
    return run ? reportAsVerified(run, verification) : { overall: "REFUSED", ...verification };
  }
}
