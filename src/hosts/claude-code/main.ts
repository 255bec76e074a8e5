// The command hooks' entry. Tool calls are served from this bundle; all that needs git, zod or a machine is in another.
import { readFileSync, writeSync } from "node:fs";
import { textOf } from "../../guard/tool-calls.ts";
import { messageOf } from "../../errors.ts";
import { nodeDisk as disk } from "./node-disk.ts";
import { beforeTool, denying, ESCAPE_HATCHES, type Reply, telling } from "./replies.ts";
import { activeSite, type Site, surroundingsOf } from "./site.ts";
import { leaveReceipt, noteWriting, policyOf, ruleOn, type ToolUse } from "./tool-hooks.ts";

type Payload = Record<string, unknown>;

const MAX_PAYLOAD_BYTES = 32 * 1024 * 1024;

/** Fills in what a payload leaves out, where the kind of hook or the other fields make it plain. */
function completed(payload: Payload): Payload {
  const event = payload.hook_event_name ?? impliedEvent(payload, process.argv[2]);
  const session = payload.session_id || process.env.CLAUDE_CODE_SESSION_ID || "unnamed";
  return { ...payload, hook_event_name: event, session_id: session };
}

function impliedEvent(payload: Payload, kind: string | undefined): string | undefined {
  if (kind === "start") return "SessionStart";
  if (kind === "command") return "UserPromptExpansion";
  if ("tool_response" in payload) return "PostToolUse";
  if ("tool_name" in payload) return "error" in payload ? "PostToolUseFailure" : "PreToolUse";
  if ("prompt" in payload) return "UserPromptSubmit";
  return "stop_hook_active" in payload && !("agent_id" in payload) ? "Stop" : undefined;
}

async function answer(payload: Payload, bytes: number): Promise<Reply> {
  const event = textOf(payload.hook_event_name);
  const cwd = textOf(payload.cwd) || process.cwd();
  const around = await surroundingsOf(disk, cwd, process.env.CLAUDE_PROJECT_DIR ?? cwd);
  const site = process.env.CRUCIBLE_DISABLE === "1" ? undefined : await activeSite(disk, around);
  const isOfTool = event.includes("ToolUse") && process.argv[2] !== "dispatch";
  if (!isOfTool) return (await import("./events.ts")).answerEvent({ ...payload, cwd }, site);
  if (!site) return {};
  const use: ToolUse = {
    tool: textOf(payload.tool_name),
    input: { ...(payload.tool_input as object) },
    id: textOf(payload.tool_use_id),
    session: textOf(payload.session_id),
    agentId: textOf(payload.agent_id) || undefined,
    cwd,
  };
  if (event !== "PreToolUse") return afterToolUse(site, use, payload);
  if (bytes > MAX_PAYLOAD_BYTES) return denying("This call is over the limit of 32 MB. Split it into smaller ones.");
  return beforeToolUse(site, use);
}

async function beforeToolUse(site: Site, use: ToolUse): Promise<Reply> {
  const policy = await policyOf(disk, site);
  const ruling = await ruleOn(disk, site, policy, use);
  if (ruling.decision === "deny") {
    await leaveReceipt(disk, site, policy, use, { outcome: "denied", rule: ruling.rule });
    return denying(ruling.reason);
  }
  const start = { hook_event_name: "SessionStart", session_id: use.session, cwd: use.cwd };
  const join = async (): Promise<unknown> => (await import("./events.ts")).answerEvent(start, site);
  // A full or read-only disk is for Stop to report. It is no reason to refuse the call.
  if (!process.env.CRUCIBLE_ROLE) await noteWriting(disk, site, use, join).catch(() => undefined);
  if (ruling.decision === "ask")
    return beforeTool({ permissionDecision: "ask", permissionDecisionReason: ruling.reason });
  return ruling.rewritten ? beforeTool({ updatedInput: ruling.rewritten }) : {};
}

async function afterToolUse(site: Site, use: ToolUse, payload: Payload): Promise<Reply> {
  const ms = typeof payload.duration_ms === "number" ? payload.duration_ms : undefined;
  const failed = payload.hook_event_name === "PostToolUseFailure";
  const policy = await policyOf(disk, site);
  await leaveReceipt(
    disk,
    site,
    policy,
    use,
    failed ? { outcome: "failed", ms, error: textOf(payload.error) } : { outcome: "succeeded", ms },
  );
  return {};
}

/** A hook that broke vouches for nothing, and holds a turn back only once. */
function afterCrash({ hook_event_name: event, stop_hook_active: isRepeat }: Payload, error: unknown): Reply {
  const cause = messageOf(error);
  if (event === "PreToolUse") return denying(`This call could not be judged: ${cause}\n${ESCAPE_HATCHES}`);
  if (event !== "Stop") return telling(`Crucible: ${cause}`);
  const text = `Crucible: not complete. The gate could not run: ${cause}`;
  return isRepeat ? telling(text) : { block: `${text}\nNext: crucible doctor\n${ESCAPE_HATCHES}` };
}

async function main(): Promise<void> {
  let payload: Payload = {};
  let reply: Reply;
  try {
    const input = readFileSync(0);
    payload = completed({ ...JSON.parse(input.toString()) });
    reply = await answer(payload, input.length);
  } catch (error) {
    reply = afterCrash(payload, error);
  }
  if (reply.json) process.stdout.write(JSON.stringify(reply.json));
  if (reply.block === undefined) return;
  writeSync(2, `${reply.block}\n`);
  process.exitCode = 2;
}

void main();
