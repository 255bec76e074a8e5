import { Flags } from "@oclif/core";
import { newRule } from "../install/scaffolds.ts";
import { nameArgument, ScaffoldCommand, type Scaffolded } from "./support/scaffolding.ts";

export default class RuleNew extends ScaffoldCommand {
  static override summary = "Start a rule for this project's CLAUDE.md block";
  static override description =
    "Writes .crucible/rules/NAME.md. Setup puts these rules after Crucible's four, in order of name.";
  static override examples = ['crucible rule-new no-todos --text "Leave no TODO in code that you call done."'];
  static override args = nameArgument;
  static override flags = { text: Flags.string({ summary: "What the rule says", helpValue: "TEXT" }) };

  async run(): Promise<Scaffolded> {
    const { args, flags } = await this.parse(RuleNew);
    return this.scaffold(
      (root) => newRule(root, args.name, flags.text),
      `${flags.text ? "" : "write the rule, then "}crucible setup --force`,
    );
  }
}
