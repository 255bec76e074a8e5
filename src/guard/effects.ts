// The guard judges what a tool call does, in the same terms for every host. Each host's adapter translates its own tools.
import { judgePrompt, judgeSkill, needsConsent } from "./control-rules.ts";
import { judgeWrite, type PathChange } from "./path-rules.ts";
import { resolvePath } from "./paths.ts";
import { isReadOnlyLine } from "./shell/read-only-lines.ts";
import type { Denial, Scope } from "./scope.ts";
import { judgeShell } from "./shell-rules.ts";
import { readShell } from "./shell/read-shell.ts";

export type Write = PathChange & { type: "write" };

export type ToolEffect =
  | Write
  /** A line of bash. `folder` is where it runs, if not in the session's working folder. */
  | { type: "shell"; line: string; folder?: string }
  | { type: "read"; path: string }
  /** Text that comes back to the session as if the user had typed it. */
  | { type: "prompt"; text: string }
  | { type: "skill"; name: string }
  /** May change files in ways that the call does not show. The diff scan judges those. */
  | { type: "unknown" };

export type Decision = { decision: "allow" } | { decision: "deny" | "ask"; rule: string; reason: string };

export const textOf = (value: unknown): string => (typeof value === "string" ? value : "");

/** Decides one tool call before it runs. `ask` means that only the user can allow it. */
export function judgeToolEffects(effects: ToolEffect[], scope: Scope): Decision {
  const objections = effects.flatMap((effect) => judgeEffect(effect, scope) ?? []);
  const first = objections.find(({ rule }) => rule !== "consent") ?? objections[0];
  return first ? { decision: first.rule === "consent" ? "ask" : "deny", ...first } : { decision: "allow" };
}

/** Could a call with these effects change the tree? */
export function mayWrite(effects: ToolEffect[]): boolean {
  return effects.some((effect) =>
    effect.type === "shell" ? !isReadOnlyLine(effect.line) : effect.type === "write" || effect.type === "unknown",
  );
}

function judgeEffect(effect: ToolEffect, scope: Scope): Denial | undefined {
  if (effect.type === "write") return judgeWrite(effect, scope);
  if (effect.type === "prompt") return judgePrompt(effect.text);
  if (effect.type === "skill") return judgeSkill(effect.name);
  if (effect.type !== "shell") return undefined;
  const there = effect.folder ? { ...scope, cwd: resolvePath(scope.cwd, effect.folder) } : scope;
  const reading = readShell(effect.line, there);
  return judgeShell(effect.line, there, reading) ?? reading.commands.map(needsConsent).find(Boolean);
}
