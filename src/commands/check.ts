import { Args } from "@oclif/core";
import { check } from "../workflows/checking/check.ts";
import type { StandalonePass } from "../workflows/checking/standalone-pass.ts";
import { CheckingCommand, planFlag } from "./support/checking.ts";

export default class Check extends CheckingCommand {
  static override summary = "Try the current run's criteria, and record no verdict";
  static override description =
    "Prints the capture of each criterion that fails. It works while a run is in progress. Exits 0 when all pass, and 2 otherwise.";
  static override examples = ["crucible check", "crucible check MSC-1 MSC-3", "crucible check --plan plan.md"];
  static override strict = false;
  static override args = { ids: Args.string({ description: "Try only these criteria", ignoreStdin: true }) };
  static override flags = { plan: planFlag };

  async run(): Promise<StandalonePass> {
    const { argv, flags } = await this.parse(Check);
    return this.checking((project, signal) => check(project, { planFile: flags.plan, ids: argv.map(String) }, signal));
  }
}
