// A scripted model for whole sessions: the conversation follows a script, and each role answers in its format.
import { FORGE_ROLES } from "../../../machines/schemas/roles.ts";
import { promptFor } from "../../../src/agents/briefs/forge.ts";
import { planText } from "../../support/forge.ts";

export const bash = (command) => ({ tool: "Bash", input: { command } });
export const write = (file_path, content) => ({ tool: "Write", input: { file_path, content } });
export const read = (file_path) => ({ tool: "Read", input: { file_path } });

/** Every key is given, since claude holds a program's reply to the strict schema. */
function replyOf(role, { body, firstMessage }) {
  const cited = /evidence\/[\w-]+\/\d{8}T[\w.-]+\/(?:changes|plan)\.md/.exec(firstMessage)?.[0];
  const schema = body.tools.find(({ name }) => name === "StructuredOutput")?.input_schema.properties ?? {};
  const empty = Object.entries<{ type }>(schema).map(([key, { type }]) => [
    key,
    { array: [], boolean: false }[type] ?? "",
  ]);
  const verdict = role.startsWith("reviewer") ? "PASS" : "APPROVE";
  const said = /^(?:reviewer|oracle)/.test(role)
    ? { verdict, summary: "It does what was asked", citations: [cited], blockers: [] }
    : { planner: { plan: planText() }, prover: { summary: "Two criteria", plan: planText(), probes: [] } }[role];
  return { ...Object.fromEntries(empty), ...(said ?? { summary: "Nothing to add" }) };
}

export function roleOf({ system }) {
  return FORGE_ROLES.find((role) => system.includes(promptFor(role).slice(0, 120)));
}

/**
 * `steps` is the queue of the conversation's replies, or of functions that give them, and `heard` gets what came before each. `roles` may answer in a
 * role's place.
 */
export function sessionModel(roles = {}) {
  const steps: object[] = [];
  const heard: string[] = [];
  const script = async (context) => {
    const role = roleOf(context);
    if (role) return (await roles[role]?.(context)) ?? { json: replyOf(role, context) };
    if (context.tools.length === 0) return { text: "A title" };
    const { messages } = context.body;
    heard.push(JSON.stringify(messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1)));
    const step = steps.shift() ?? { text: "I have no more to say." };
    return typeof step === "function" ? step() : step;
  };
  return { script, steps, heard };
}
