import { newCommand } from "../install/scaffolds.ts";
import { descriptionFlag, nameArgument, ScaffoldCommand, type Scaffolded } from "./support/scaffolding.ts";

export default class CommandNew extends ScaffoldCommand {
  static override summary = "Start a slash command for this project";
  static override description = "Writes .claude/commands/NAME.md, which Claude Code offers as /NAME.";
  static override examples = ["crucible command-new release-notes"];
  static override args = nameArgument;
  static override flags = { description: descriptionFlag };

  async run(): Promise<Scaffolded> {
    const { args, flags } = await this.parse(CommandNew);
    return this.scaffold(
      (root) => newCommand(root, args.name, flags.description),
      `write its instructions, then type /${args.name} in Claude Code`,
    );
  }
}
