// A scripted model for whole sessions: the main conversation follows a script, and each role's subagent answers in its format.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { FORGE_ROLES } from "../../../machines/schemas/roles.ts";
import { promptFor } from "../../../src/agents/prompts.ts";
import { planText } from "../../support/forge.ts";

export const bash = (command) => ({ tool: "Bash", input: { command } });
export const agent = (role, more = {}) => ({
  tool: "Agent",
  input: { subagent_type: `crucible:${role}`, description: role, prompt: "go", run_in_background: false, ...more },
});

export function replyOf(role, runId, word = role.startsWith("reviewer") ? "PASS" : "APPROVE") {
  if (role === "planner") return { plan: planText() };
  if (!/^(?:reviewer|oracle)/.test(role)) return { summary: "Nothing to add" };
  const citation = `evidence/prd/${runId}/task.txt:1`;
  const blockers = /FAIL|BLOCK/.test(word) ? [{ severity: "major", summary: "It misses the point", citation }] : [];
  return { verdict: word, summary: `My verdict is ${word}`, citations: [citation], blockers };
}

export function roleOf({ system }) {
  return FORGE_ROLES.find((role) => system.includes(promptFor(role).slice(0, 120)));
}

/** `main` is a generator of the main conversation's replies. Each `yield` gives back the tool's result, or the next prompt. */
export function sessionModel(root, main, roles = {}) {
  return (context) => {
    const role = roleOf(context);
    if (role) {
      const runId = readdirSync(join(root, "evidence/runs")).findLast((name) => name.endsWith("Z"));
      return roles[role]?.(context, runId) ?? { json: replyOf(role, runId) };
    }
    if (context.tools.length === 0) return { text: "A title" };
    const { messages } = context.body;
    const since = messages.slice(messages.findLastIndex((message) => message.role === "assistant") + 1);
    return (
      main.next(context.toolResults.join("\n") || JSON.stringify(since)).value ?? { text: "I have no more to say." }
    );
  };
}

/** Does what `crucible next` prints until it gives a verdict, and returns that. */
export function* followNext({ execute = [] as object[], dispatch = (role) => [agent(role)] } = {}) {
  let said = yield bash("crucible next");
  for (;;) {
    if (said.includes("Next: crucible approve")) {
      said = yield bash("crucible approve");
      continue;
    }
    if (!/^Phase /m.test(said)) return said;
    const roles = [...said.matchAll(/^ {2}crucible:(\S+)$/gm)].map(([, role]) => role);
    for (const step of roles.length > 0 ? roles.flatMap(dispatch) : execute) yield step;
    said = yield bash("crucible next");
  }
}
