// Makes one call from a process of its own, so that the agent program inherits only the environment that a test chose.
import { json } from "node:stream/consumers";
import { executorReplySchema, proverReplySchema } from "../../machines/schemas/replies.ts";
import { judgeVerdictSchema, reviewerVerdictSchema } from "../../machines/schemas/verdict.ts";
import { type AgentRequest, callAgent } from "../../src/agents/call.ts";

const request = (await json(process.stdin)) as AgentRequest<unknown>;
const SCHEMAS = { executor: executorReplySchema, prover: proverReplySchema, "oracle-auditor-3": judgeVerdictSchema };
const schema = SCHEMAS[request.role] ?? reviewerVerdictSchema;
const stopping = new AbortController();
process.on("SIGUSR2", () => stopping.abort(new Error("stopped")));
const answer = await callAgent<unknown>({ ...request, schema, signal: stopping.signal }).catch((error) => ({
  rejected: error.message,
}));
process.stdout.write(JSON.stringify(answer));
