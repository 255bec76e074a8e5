import { newCommand } from "../install/scaffolds.ts";
import { descriptionFlag, scaffoldCommand } from "./support/scaffolding.ts";

export default scaffoldCommand({
  summary: "Start a slash command for this project",
  description: "Writes .claude/commands/NAME.md, which Claude Code offers as /NAME.",
  example: "crucible command-new release-notes",
  flags: { description: descriptionFlag },
  write: (root, name, { description }) => newCommand(root, name, description),
  next: (name) => `write its instructions, then type /${name} in Claude Code`,
});
