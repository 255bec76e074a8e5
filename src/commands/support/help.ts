import type { Config } from "@oclif/core";
import chalk from "chalk";
import { screenWidth, wrapped } from "../../views/terminal.ts";

export const PHASE_COMMANDS = [
  "codebase-analysis",
  "documentation-research",
  "skill-enrichment",
  "planning",
  "oracle-review",
  "validation",
  "evidence-indexing",
  "reviewer-consensus",
  "completion-gate",
];

/** The order of the help, which lists no other command. */
export const COMMAND_GROUPS: Record<string, string[]> = {
  "Start here": ["setup", "prove", "status", "report", "forge", "doctor"],
  "Day to day": ["verify", "ci", "approve", "abandon", "pause", "enable", "disable", "config"],
  "More of forge": ["autopilot", "remediate", "resume", "trial", "plan-and-execute", "validate"],
  "Forge, a phase at a time": PHASE_COMMANDS,
  "Second opinions": ["review", "ship", "build", "audit", "bench"],
  "Look inside and tidy up": ["explain", "graph", "session-log-audit", "fix", "prune", "completion"],
  Author: ["stack-new", "skill-new", "agent-new", "rule-new", "hook-new", "command-new"],
  "For agents": ["next", "check"],
};

/** Below this, a summary goes under its command's name. */
const NARROW = 60;

export function rootHelp({ commands, pjson }: Config): string {
  const width = screenWidth();
  const summaries = new Map(commands.map(({ id, summary = "" }) => [id, summary]));
  const sections = Object.entries(COMMAND_GROUPS).map(([title, ids]) => {
    const column = width < NARROW ? 4 : Math.max(...ids.map((id) => id.length)) + 4;
    const indent = `\n${" ".repeat(column)}`;
    const rows = ids.map((id) => {
      const name = width < NARROW ? `  ${id}${indent}` : `  ${id}`.padEnd(column);
      return name + wrapped(summaries.get(id) ?? "", width - column).join(indent);
    });
    return [chalk.bold(title.toUpperCase()), ...rows].join("\n");
  });
  return [
    wrapped(String(pjson.description), width).join("\n"),
    `${chalk.bold("USAGE")}\n  $ crucible COMMAND\n  $ crucible COMMAND --help\n  $ crucible --version`,
    ...sections,
    `${chalk.bold("EXIT CODES")}\n  ${wrapped("0 done or complete, 2 refused, 3 halted and resumable, 1 bad input or an error", width - 2).join("\n  ")}`,
  ].join("\n\n");
}
