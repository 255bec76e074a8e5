import { Flags } from "@oclif/core";
import { HOOK_EVENTS, newHook } from "../install/scaffolds.ts";
import { scaffoldCommand } from "./support/scaffolding.ts";

export default scaffoldCommand({
  summary: "Start a Claude Code hook for this project",
  description:
    "Writes .claude/hooks/NAME.sh and registers it in .claude/settings.json, whose other settings stay as they are.",
  example: 'crucible hook-new format --event PostToolUse --matcher "Edit|Write"',
  flags: {
    event: Flags.option({ options: HOOK_EVENTS, summary: "When it runs", required: true })(),
    matcher: Flags.string({ summary: "Run only for these tools or sources", helpValue: "PATTERN" }),
  },
  write: (root, name, { event, matcher }) => newHook(root, name, event, matcher),
  next: () => "write the script, then start a new Claude Code session",
});
