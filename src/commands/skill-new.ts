import { newSkill } from "../install/scaffolds.ts";
import { descriptionFlag, nameArgument, ScaffoldCommand, type Scaffolded } from "./support/scaffolding.ts";

export default class SkillNew extends ScaffoldCommand {
  static override summary = "Start a skill for this project";
  static override description =
    "Writes .claude/skills/NAME/SKILL.md. Claude Code and skill-enrichment both choose a skill by its description.";
  static override examples = [
    'crucible skill-new migrations --description "Write and roll back PostgreSQL migrations"',
  ];
  static override args = nameArgument;
  static override flags = { description: descriptionFlag };

  async run(): Promise<Scaffolded> {
    const { args, flags } = await this.parse(SkillNew);
    return this.scaffold((root) => newSkill(root, args.name, flags.description), "write its steps");
  }
}
