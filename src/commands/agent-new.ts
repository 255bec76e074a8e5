import { Flags } from "@oclif/core";
import { AGENT_ROLES, newAgent } from "../install/scaffolds.ts";
import { descriptionFlag, scaffoldCommand } from "./support/scaffolding.ts";

export default scaffoldCommand({
  summary: "Start a subagent for this project",
  description:
    "Writes .claude/agents/NAME.md with the role's duty and tools. It is yours to call in Claude Code, and takes no seat in a forge.",
  example: "crucible agent-new security-reviewer --role reviewer",
  flags: {
    role: Flags.option({
      options: Object.keys(AGENT_ROLES) as (keyof typeof AGENT_ROLES)[],
      summary: "What it does",
      required: true,
    })(),
    description: descriptionFlag,
  },
  write: (root, name, { role, description }) => newAgent(root, name, role, description),
  next: () => "write what it should look for",
});
