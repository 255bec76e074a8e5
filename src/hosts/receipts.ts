import { relativeTo, resolvePath, shown } from "../guard/paths.ts";
import { redactSecrets } from "../secrets/secrets.ts";
import { textOf } from "../guard/effects.ts";

export type ToolOutcome =
  | { outcome: "succeeded"; ms?: number }
  | { outcome: "failed"; ms?: number; error: string }
  | { outcome: "denied"; rule: string };

interface Use {
  id: string;
  session: string;
  agentId?: string;
  tool: string;
  input: Record<string, unknown>;
}

const LONGEST_TARGET = 4096;

export function receiptOf(root: string, { id, session, agentId, tool, input }: Use, result: ToolOutcome): string {
  const exit = result.outcome === "failed" ? /^(?:Error: )?Exit code (\d+)/.exec(result.error)?.[1] : undefined;
  const receipt = {
    event: "ToolUse",
    id,
    session,
    agentId,
    at: new Date().toISOString(),
    tool,
    target: shown(redactSecrets(targetOf(root, input).slice(0, LONGEST_TARGET))),
    outcome: result.outcome,
    exitCode: exit === undefined ? undefined : Number(exit),
    ...(result.outcome === "denied" ? { rule: result.rule } : { ms: result.ms }),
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
