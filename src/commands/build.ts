import { Flags } from "@oclif/core";
import type { PatternReport } from "../../machines/patterns/report.ts";
import { startPattern } from "../workflows/patterns/drive.ts";
import { fingerprint } from "../git/fingerprint.ts";
import { backendFlag, taskArg } from "./support/forge-flags.ts";
import { checkFlags, requireTask } from "./support/pattern-flags.ts";
import { PatternCommand } from "./support/patterns.ts";

export default class Build extends PatternCommand {
  static override summary = "Implement a task, and have other vendors' models check the result against it";
  static override description =
    "Exits 2 when nothing changed, the verifiers find the task not done, or a finding is confirmed. Models read the change and nothing is run: for proof, use forge.";
  static override examples = [
    'crucible build "Add a --dry-run flag to the importer"',
    'crucible build "Replace the polling loop with a file watcher" --codex-impl',
  ];
  static override args = { task: taskArg };
  static override flags = {
    "codex-impl": Flags.boolean({
      description: "Have Codex implement it twice in separate checkouts, and apply the one that a judge picks",
    }),
    implementer: backendFlag({ description: "Who writes the code; codex with --codex-impl" }),
    ...checkFlags,
  };

  async run(): Promise<PatternReport> {
    const { args, flags } = await this.parse(Build);
    const wish = {
      task: requireTask(args.task, Build.examples),
      contest: flags["codex-impl"],
      again: "crucible review",
    };
    return this.patterning(async (project) => {
      const from = await fingerprint(project, { keep: true });
      const target = { label: "the build's change", from, staged: false, paths: [] };
      return startPattern(project, { command: "build", target, ...wish }, flags);
    }, flags.sarif);
  }
}
