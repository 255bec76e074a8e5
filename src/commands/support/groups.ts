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
