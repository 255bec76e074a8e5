import { Flags } from "@oclif/core";
import { AGENT_ROLES, newAgent } from "../install/scaffolds.ts";
import { descriptionFlag, nameArgument, ScaffoldCommand, type Scaffolded } from "./support/scaffolding.ts";

export default class AgentNew extends ScaffoldCommand {
  static override summary = "Start a subagent for this project";
  static override description =
    "Writes .claude/agents/NAME.md with the role's duty and tools. It is yours to call in Claude Code, and takes no seat in a forge.";
  static override examples = ["crucible agent-new security-reviewer --role reviewer"];
  static override args = nameArgument;
  static override flags = {
    role: Flags.option({
      options: Object.keys(AGENT_ROLES) as (keyof typeof AGENT_ROLES)[],
      summary: "What it does",
      required: true,
    })(),
    description: descriptionFlag,
  };

  async run(): Promise<Scaffolded> {
    const { args, flags } = await this.parse(AgentNew);
    return this.scaffold(
      (root) => newAgent(root, args.name, flags.role, flags.description),
      "write what it should look for",
    );
  }
}
