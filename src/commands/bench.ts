import { Args } from "@oclif/core";
import type { PatternReport } from "../../machines/patterns/report.ts";
import { NO_TARGET } from "../../machines/patterns/request.ts";
import { startPattern } from "../workflows/patterns/drive.ts";
import { backendFlag } from "./support/forge-flags.ts";
import { requireTask, verifierFlag } from "./support/pattern-flags.ts";
import { PatternCommand } from "./support/patterns.ts";

export default class Bench extends PatternCommand {
  static override summary = "Have three vendors' models propose solutions and score them blind";
  static override description =
    "Four proposals go before three jurors. The highest average wins, and takes in the runners-up's best ideas. No code is changed.";
  static override examples = ['crucible bench "How should we move sessions out of the database?"'];
  static override args = {
    question: Args.string({ description: "What is to be decided, in quotes", ignoreStdin: true }),
  };
  static override flags = {
    agent: backendFlag({ description: "Who makes two of the proposals and is the first juror" }),
    verifier: verifierFlag({
      description:
        "Another vendor, who makes a proposal and is a juror; codex and Google's by default. May be repeated",
      multiple: true,
    }),
  };

  async run(): Promise<PatternReport> {
    const { args, flags } = await this.parse(Bench);
    const task = requireTask(args.question, Bench.examples);
    return this.patterning(async (project) =>
      startPattern(project, { command: "bench", task, target: NO_TARGET }, flags),
    );
  }
}
