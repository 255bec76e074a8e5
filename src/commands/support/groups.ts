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

/** The order of the help. A command that is named nowhere here is listed last. */
export const COMMAND_GROUPS: Record<string, string[]> = {
  "Start here": ["setup", "prove", "forge", "status", "verify"],
  Orchestrate: ["autopilot", "remediate", "resume", "trial", "plan-and-execute", "validate", "approve", "abandon"],
  Phases: PHASE_COMMANDS,
  Patterns: ["review", "ship", "build", "audit", "bench", "config"],
  Inspect: ["explain", "graph", "report", "doctor", "session-log-audit"],
  "Set up and author": [
    "stack-new",
    "pause",
    "enable",
    "disable",
    "fix",
    "prune",
    "completion",
    "skill-new",
    "agent-new",
    "rule-new",
    "hook-new",
    "command-new",
  ],
  "For agents": ["next", "check"],
};
