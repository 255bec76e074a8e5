import { Flags } from "@oclif/core";
import { newRule } from "../install/scaffolds.ts";
import { scaffoldCommand } from "./support/scaffolding.ts";

export default scaffoldCommand({
  summary: "Start a rule for this project's CLAUDE.md block",
  description: "Writes .crucible/rules/NAME.md. Setup puts these rules after Crucible's four, in order of name.",
  example: 'crucible rule-new no-todos --text "Leave no TODO in code that you call done."',
  flags: { text: Flags.string({ summary: "What the rule says", helpValue: "TEXT" }) },
  write: (root, name, { text }) => newRule(root, name, text),
  next: (_, { text }) => `${text ? "" : "write the rule, then "}crucible setup --force`,
});
