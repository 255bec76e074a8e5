import { join, relative } from "node:path";
import { Args, Flags } from "@oclif/core";
import { findRepository } from "../git/checkout.ts";
import { AGENT_ROLES, HOOK_EVENTS, newFile, newHook, type Template, type Values } from "../install/scaffolds.ts";
import { printable } from "../views/terminal.ts";
import { command, print } from "./support/base.ts";

const descriptionFlag = Flags.string({ summary: "What it is for, and when to use it", helpValue: "TEXT" });
const args = {
  name: Args.string({ description: "Lower-case letters, digits and hyphens", required: true }),
};

/** Starts a file of the project's own. */
async function scaffold(kind: Template, values: Values, next: string): Promise<{ written: string[] }> {
  const { root } = await findRepository(process.cwd());
  const written = kind === "hook.sh" ? newHook(root, values) : [newFile(root, kind, values)];
  const paths = written.map((path) => relative(process.cwd(), join(root, path)));
  print(printable(`Wrote ${paths.join(" and ")}.\nNext: ${next}`));
  return { written };
}

export const skillNewCommand = command({
  summary: "Start a skill for this project",
  description:
    "Writes .claude/skills/NAME/SKILL.md. Claude Code and skill-enrichment both choose a skill by its description.",
  examples: ['crucible skill-new migrations --description "Write and roll back PostgreSQL migrations"'],
  args,
  flags: { description: descriptionFlag },
  run: ({ args: { name }, flags: { description = `Use when the user asks for ${name}.` } }) =>
    scaffold("skill.md", { name, description }, "write its steps"),
});

export const agentNewCommand = command({
  summary: "Start a subagent for this project",
  description:
    "Writes .claude/agents/NAME.md with the role's duty and tools. It is yours to call in Claude Code, and takes no seat in a forge.",
  examples: ["crucible agent-new security-reviewer --role reviewer"],
  args,
  flags: {
    role: Flags.option({
      options: Object.keys(AGENT_ROLES) as (keyof typeof AGENT_ROLES)[],
      summary: "What it does",
      required: true,
    })(),
    description: descriptionFlag,
  },
  run({ args: { name }, flags: { role, description = `This project's own ${role}.` } }) {
    return scaffold("agent.md", { name, role, description, ...AGENT_ROLES[role] }, "write what it should look for");
  },
});

export const ruleNewCommand = command({
  summary: "Start a rule that this project's work is held to",
  description:
    "Writes .crucible/rules/NAME.md. The judge holds later work to it, and `setup --force` copies it into the host's instruction file, after Crucible's four.",
  examples: ['crucible rule-new no-todos --text "Leave no TODO in code that you call done."'],
  args,
  flags: { text: Flags.string({ summary: "What the rule says", helpValue: "TEXT" }) },
  run({ args: { name }, flags: { text } }) {
    const next = `${text ? "" : "write the rule, then "}crucible setup --force`;
    return scaffold("rule.md", { name, text: text ?? "Say here what the agent must do, and why." }, next);
  },
});

export const hookNewCommand = command({
  summary: "Start a Claude Code hook for this project",
  description:
    "Writes .claude/hooks/NAME.sh and registers it in .claude/settings.json, whose other settings stay as they are.",
  examples: ['crucible hook-new format --event PostToolUse --matcher "Edit|Write"'],
  args,
  flags: {
    event: Flags.option({ options: HOOK_EVENTS, summary: "When it runs", required: true })(),
    matcher: Flags.string({ summary: "Run only for these tools or sources", helpValue: "PATTERN" }),
  },
  run: ({ args: { name }, flags: { event, matcher } }) =>
    scaffold("hook.sh", { name, event, matcher }, "write the script, then start a new Claude Code session"),
});

export const commandNewCommand = command({
  summary: "Start a slash command for this project",
  description: "Writes .claude/commands/NAME.md, which Claude Code offers as /NAME.",
  examples: ["crucible command-new release-notes"],
  args,
  flags: { description: descriptionFlag },
  run: ({ args: { name }, flags: { description = `Run ${name}` } }) =>
    scaffold("command.md", { name, description }, `write its instructions, then type /${name} in Claude Code`),
});
