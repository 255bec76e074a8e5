// One firing of a command hook, whose argument names the host, or for Claude Code the kind of hook. Tool calls are served
// from this bundle; all that needs git, zod or a machine is in another.
import { readFileSync, writeSync } from "node:fs";
import { typedCommand } from "../../machines/schemas/hosts.ts";
import { messageOf } from "../errors.ts";
import { ESCAPE_HATCHES } from "./active-checkout.ts";
import { claudeCode } from "./claude-code/adapter.ts";
import { checkoutOf } from "./node-disk.ts";
import { type Adapter, type Hook, type HookReply, type Payload, PROCEED, type SessionEvent } from "./protocol.ts";
import { afterTool, beforeTool } from "./tool-hooks.ts";

const MAX_PAYLOAD_BYTES = 32 * 1024 * 1024;

async function main(kind: string | undefined): Promise<void> {
  if (kind === "mod") return (await import("./events.ts")).serveMod(claudeCode);
  if (kind === "codex") return runHook((await import("./codex/adapter.ts")).codex);
  return runHook(kind === "gemini" ? (await import("./gemini/adapter.ts")).gemini : claudeCode);
}

async function runHook(adapter: Adapter): Promise<void> {
  let payload: Payload = {};
  let hook: Hook | undefined;
  let reply: HookReply;
  try {
    const input = readFileSync(0);
    payload = { ...JSON.parse(input.toString()) };
    hook = adapter.read(payload);
    if (!hook) return;
    reply = await answer(hook, input.length);
  } catch (error) {
    reply = afterCrash(hook, messageOf(error));
  }
  const { stdout, stderr } = adapter.write(reply, payload);
  // With nothing to print there is nothing to wait for, and this ends sooner than Node would by itself.
  if (!stdout && stderr === undefined) process.exit();
  // Texts name commands as `/crucible:<command>`, which is not what the user types in every host.
  const spelled = (text: string): string =>
    hook ? text.replaceAll("/crucible:", typedCommand(hook.hostSession.host, "")) : text;
  if (stdout) process.stdout.write(spelled(JSON.stringify(stdout)));
  if (stderr === undefined) return;
  writeSync(2, `${spelled(stderr)}\n`);
  process.exitCode = 2;
}

async function answer(hook: Hook, bytes: number): Promise<HookReply> {
  const { event, hostSession, cwd } = hook;
  const checkout = await checkoutOf(cwd, hook.startedIn);
  const isRole = Boolean(process.env.CRUCIBLE_ROLE);
  const send = async (event: SessionEvent): Promise<HookReply> =>
    (await import("./events.ts")).answerEvent({ ...hook, event }, checkout);
  if (event.type === "turn.ended" && checkout && !isRole) {
    const { endsIdle } = await import("./idle-turn.ts");
    if (await endsIdle(checkout, hostSession.id, event)) return PROCEED;
  }
  if (event.type !== "tool.before" && event.type !== "tool.after") return send(event);
  if (!checkout) return PROCEED;
  const toolHook = { ...checkout, session: hostSession.id, cwd, isRole, send };
  if (event.type === "tool.after") return afterTool(toolHook, event.use, event.outcome).then(() => PROCEED);
  if (bytes <= MAX_PAYLOAD_BYTES) return beforeTool(toolHook, event.use);
  return { type: "deny", reason: "Crucible: This call is over the limit of 32 MB. Split it into smaller ones." };
}

/** A hook that broke vouches for nothing. It holds no turn, since it could not count how often it had done so. */
function afterCrash(hook: Hook | undefined, cause: string): HookReply {
  const type = hook?.event.type;
  if (type === "tool.before")
    return { type: "deny", reason: `Crucible: This call could not be judged: ${cause}\n${ESCAPE_HATCHES}` };
  const problem = type === "turn.ended" ? `not complete. The gate could not run: ${cause}` : cause;
  return { type: type === "command.typed" ? "finish" : "proceed", toUser: `Crucible: ${problem}` };
}

void main(process.argv[2]);
