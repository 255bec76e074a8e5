import { Flags } from "@oclif/core";
import { HOOK_EVENTS, newHook } from "../install/scaffolds.ts";
import { nameArgument, ScaffoldCommand, type Scaffolded } from "./support/scaffolding.ts";

export default class HookNew extends ScaffoldCommand {
  static override summary = "Start a Claude Code hook for this project";
  static override description =
    "Writes .claude/hooks/NAME.sh and registers it in .claude/settings.json, whose other settings stay as they are.";
  static override examples = ['crucible hook-new format --event PostToolUse --matcher "Edit|Write"'];
  static override args = nameArgument;
  static override flags = {
    event: Flags.option({ options: HOOK_EVENTS, summary: "When it runs", required: true })(),
    matcher: Flags.string({ summary: "Run only for these tools or sources", helpValue: "PATTERN" }),
  };

  async run(): Promise<Scaffolded> {
    const { args, flags } = await this.parse(HookNew);
    return this.scaffold(
      (root) => newHook(root, args.name, flags.event, flags.matcher),
      "write the script, then start a new Claude Code session",
    );
  }
}
