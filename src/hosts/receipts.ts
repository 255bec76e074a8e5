import { relativeTo, resolvePath, shown } from "../guard/paths.ts";
import { redactSecrets } from "../secrets/secrets.ts";
import { textOf } from "../guard/effects.ts";
import type { ToolOutcome, ToolUse } from "./protocol.ts";

const LONGEST_TARGET = 4096;

export function receiptOf(root: string, session: string, use: ToolUse, { rule, ms, error }: ToolOutcome): string {
  const { id, agentId, tool, input } = use;
  const exit = /^(?:Error: )?Exit code (\d+)/.exec(error ?? "")?.[1];
  const receipt = {
    event: "ToolUse",
    id,
    session,
    agentId,
    at: new Date().toISOString(),
    tool,
    target: shown(redactSecrets(targetOf(root, input).slice(0, LONGEST_TARGET))),
    outcome: rule ? "denied" : error === undefined ? "succeeded" : "failed",
    exitCode: exit === undefined ? undefined : Number(exit),
    rule,
    ms,
  };
  return `${JSON.stringify(receipt)}\n`;
}

/** Of a shell line only the program and its subcommand are kept: arguments may hold secrets that have no known shape. */
function targetOf(root: string, input: Record<string, unknown>): string {
  const path = textOf(input.file_path ?? input.notebook_path ?? input.path);
  if (path) return relativeTo(resolvePath("/", root), resolvePath(root, path)) ?? path;
  const program = /^[\w./-]+(?: [a-z][a-z-]{0,11})?(?=\s|$)/.exec(textOf(input.command).trimStart());
  return program?.[0] ?? textOf(input.subagent_type);
}
