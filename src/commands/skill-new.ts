import { newSkill } from "../install/scaffolds.ts";
import { descriptionFlag, scaffoldCommand } from "./support/scaffolding.ts";

export default scaffoldCommand({
  summary: "Start a skill for this project",
  description:
    "Writes .claude/skills/NAME/SKILL.md. Claude Code and skill-enrichment both choose a skill by its description.",
  example: 'crucible skill-new migrations --description "Write and roll back PostgreSQL migrations"',
  flags: { description: descriptionFlag },
  write: (root, name, { description }) => newSkill(root, name, description),
  next: () => "write its steps",
});
