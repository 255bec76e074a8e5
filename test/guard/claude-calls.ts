// The guard's tests spell their cases as calls to Claude Code's tools.
import { judgeToolEffects, mayWrite } from "../../src/guard/effects.ts";
import type { Scope } from "../../src/guard/scope.ts";
import { claudeEffects } from "../../src/hosts/claude-code/tools.ts";

type Call = { tool: string; input: Record<string, unknown> };

export const judgeToolCall = ({ tool, input }: Call, scope: Scope) =>
  judgeToolEffects(claudeEffects(tool, input, scope.cwd), scope);

export const canWrite = ({ tool, input }: Call) => mayWrite(claudeEffects(tool, input, "/"));
