/** A command hook's whole answer. */
export interface Reply {
  /** For stdout. */
  json?: object;
  /** Goes to stderr, with exit status 2. */
  block?: string;
}

export const ESCAPE_HATCHES =
  "The user, and only the user, can switch this off: /crucible:disable, `touch .crucible/disabled`, " +
  "`rm .crucible/active`, or CRUCIBLE_DISABLE=1.";

export function beforeTool(output: object): Reply {
  return { json: { hookSpecificOutput: { hookEventName: "PreToolUse", ...output } } };
}

export function denying(reason: string): Reply {
  return beforeTool({ permissionDecision: "deny", permissionDecisionReason: `Crucible: ${reason}` });
}

export function telling(user: string): Reply {
  return { json: { systemMessage: user } };
}
