// One firing of a command hook. Tool calls are served from this bundle; all that needs git, zod or a machine is in another.
import { readFileSync, writeSync } from "node:fs";
import type { HostName } from "../../machines/schemas/hosts.ts";
import { messageOf } from "../errors.ts";
import { typedCommand } from "../session/host-session.ts";
import { nodeDisk as disk } from "./node-disk.ts";
import type { Adapter, Hook, Payload, HookReply, SessionEvent } from "./protocol.ts";
import { ESCAPE_HATCHES, checkoutOf } from "./active-checkout.ts";
import { policyOf } from "./policy.ts";
import { afterTool, beforeTool } from "./tool-hooks.ts";

const MAX_PAYLOAD_BYTES = 32 * 1024 * 1024;

export async function runHook(adapter: Adapter): Promise<void> {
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
  const { stdout, stderr } = adapter.write(
    hook ? spelledFor(hook.hostSession.host, reply) : reply,
    payload,
    hook?.event,
  );
  // With nothing to print there is nothing to wait for, and this ends sooner than Node would by itself.
  if (!stdout && stderr === undefined) process.exit();
  if (stdout) process.stdout.write(JSON.stringify(stdout));
  if (stderr === undefined) return;
  writeSync(2, `${stderr}\n`);
  process.exitCode = 2;
}

async function answer(hook: Hook, bytes: number): Promise<HookReply> {
  const { event, hostSession, cwd } = hook;
  const checkout = await checkoutOf(disk, hook, process.env.CRUCIBLE_DISABLE);
  const send = async (event: SessionEvent): Promise<HookReply> =>
    (await import("./events.ts")).answerEvent({ ...hook, event }, checkout);
  if (event.type === "turn.ended" && checkout && !process.env.CRUCIBLE_ROLE) {
    const { endsIdle } = await import("./idle-turn.ts");
    if (await endsIdle(disk, checkout, hostSession.id, event)) return { type: "proceed" };
  }
  if (event.type !== "tool.before" && event.type !== "tool.after") return send(event);
  if (!checkout) return { type: "proceed" };
  const isRole = Boolean(process.env.CRUCIBLE_ROLE);
  const toolHook = {
    disk,
    checkout,
    policy: await policyOf(disk, checkout),
    session: hostSession.id,
    cwd,
    isRole,
    send,
  };
  if (event.type === "tool.after") {
    await afterTool(toolHook, event.use, event.outcome);
    return { type: "proceed" };
  }
  if (bytes <= MAX_PAYLOAD_BYTES) return beforeTool(toolHook, event.use);
  return { type: "deny", reason: "Crucible: This call is over the limit of 32 MB. Split it into smaller ones." };
}

/** Texts name commands as `/crucible:<command>`, which is not what the user types in every host. */
function spelledFor(host: HostName, reply: HookReply): HookReply {
  const spell = (text: unknown): unknown =>
    typeof text === "string" ? text.replaceAll("/crucible:", typedCommand(host, "")) : text;
  return Object.fromEntries(Object.entries(reply).map(([key, value]) => [key, spell(value)])) as HookReply;
}

/** A hook that broke vouches for nothing. It holds no turn, since it could not count how often it had done so. */
function afterCrash(hook: Hook | undefined, cause: string): HookReply {
  switch (hook?.event.type) {
    case "tool.before":
      return { type: "deny", reason: `Crucible: This call could not be judged: ${cause}\n${ESCAPE_HATCHES}` };
    case "command.typed":
      return { type: "finish", toUser: `Crucible: ${cause}` };
    case "turn.ended":
      return { type: "proceed", toUser: `Crucible: not complete. The gate could not run: ${cause}` };
    default:
      return { type: "proceed", toUser: `Crucible: ${cause}` };
  }
}
