// The hooks that run inside Claude Code's own process. The host reads this source for the calls that it makes, so each must
// stay spelled `$.noun.verb(...)`, and the entry must stay a function declaration.
import { textOf } from "../../guard/effects.ts";
import { judgeSeatRead, narrowedSearch } from "../../guard/seat-reads.ts";
import { endsIdle } from "../idle-turn.ts";
import type { Payload, HookReply, TurnEnd } from "../protocol.ts";
import { type ActiveCheckout, activeCheckout, checkoutsNear, type NearbyCheckouts } from "../active-checkout.ts";
import { afterTool, beforeTool, type ToolHook } from "../tool-hooks.ts";
import type { Api, ClassicResult, On } from "./mod-api.ts";
import { attend, raiseAndTell } from "./mod-background.ts";
import { askEngine, isWake, raise, type Served, tellUser, unsigned } from "./mod-engine.ts";
import { noteInput, noteInterrupt, seatOf } from "./mod-seats.ts";
import { HOOKED_COMMAND, turnEndOf } from "./names.ts";
import { claudeEffects } from "./tools.ts";

const REST_MS = 10_000;

const places = new Map<string, NearbyCheckouts>();
/** What the permission prompt is to make of a call that is under way. */
const rulings = new Map<string, HookReply>();
let announced: string | undefined;
let restsUntil = 0;
/** What a typed command has left for the agent, until the host expands it. */
let toExpand: Served | undefined;

export function register(on: On): void {
  on("tool.call", async ($, event, next) => {
    const { tool, tool_use_id: id, agentId, ...input } = event;
    const seat = await seatOf(agentId);
    if (seat) {
      const session = await $.session.id();
      const paths = claudeEffects(tool, input, seat.root).flatMap((effect) =>
        effect.type === "read" ? effect.path : [],
      );
      const reason = paths.map((path) => judgeSeatRead(path, seat.root, seat.hidden, session)).find(Boolean);
      if (reason) return { deny: `Crucible: ${reason}` };
      return next(
        tool === "Grep" ? { ...event, glob: narrowedSearch(textOf(input.glob), seat.hidden, session) } : event,
      );
    }
    if (Date.now() < restsUntil) return next(event);
    const [cwd, session, role] = await Promise.all([$.session.cwd(), $.session.id(), $.env.get("CRUCIBLE_ROLE")]);
    const checkout = await checkoutAt($, cwd);
    if (!checkout) {
      // Until the mod has announced itself the command hooks guard, so it can rest and miss no project that opts in.
      if (announced === undefined) restsUntil = Date.now() + REST_MS;
      return next(event);
    }
    await announce($, session);
    const send: ToolHook["send"] = (raised) => raise($, cwd, raised, next.signal);
    const hook = { ...checkout, session, cwd, isRole: Boolean(role), send };
    const use = { tool, input, effects: claudeEffects(tool, input, cwd), id, agentId };
    const reply = await beforeTool(hook, use);
    if ("toUser" in reply && reply.toUser) tellUser($, reply.toUser);
    if (reply.type === "deny") return { deny: reply.reason };
    rulings.set(id, reply);
    const began = Date.now();
    const result = await next(event).finally(() => rulings.delete(id));
    const ms = Date.now() - began;
    const error = result.deny ?? (result.isError ? (result.text ?? "") : undefined);
    // The model need not wait for this, and the host will not exit before it is written.
    $.session.waitUntil(afterTool(hook, use, { ms, error }));
    return result;
  }).catch(async ($, event, next) => {
    // The command hooks know nothing of seats.
    if (await seatOf(event.agentId)) return { deny: "Crucible could not judge this read." };
    return standDown($, event, next);
  });

  // The permission prompt is steered only from this event.
  on("classic.PreToolUse", { tool: /^(?:Bash|Monitor|PowerShell)$/ }, async (_$, event, next) => {
    const ruling = rulings.get(event.tool_use_id);
    const beneath = await next(event);
    if (beneath.deny !== undefined) return beneath;
    if (ruling?.type === "ask") return { ...beneath, allow: undefined, ask: ruling.reason };
    return ruling?.type === "allow" && beneath.ask === undefined ? { ...beneath, allow: true } : beneath;
  }).catch(async (_$, event, next) =>
    rulings.get(event.tool_use_id)?.type === "ask" ? { deny: "Crucible could not ask the user." } : next(event),
  );

  on("classic.Stop", async ($, payload, next) => {
    const [checkout, session] = await Promise.all([checkoutAt($, textOf(payload.cwd)), $.session.id()]);
    if (!checkout) return next(payload);
    await announce($, session);
    if (await endsIdle(checkout, session, turnEndOf(payload))) return next(payload);
    return handOn($, await askEngine($, { payload }, next.signal), () => next(payload));
  }).catch(standDown);

  // Answered here, a command shows as its own output, and not as a prompt that a hook stopped.
  on("command.run", { command: /^crucible:/ }, async ($, event, next) => {
    if (!HOOKED_COMMAND.test(event.command)) return next(event);
    noteInput();
    const [session_id, cwd] = await Promise.all([$.session.id(), $.session.cwd()]);
    const typed = { command_name: event.command, command_args: event.args };
    const served = await serve($, { hook_event_name: "UserPromptExpansion", session_id, cwd, ...typed }, next.signal);
    afterwards($);
    if (served.reply.type !== "proceed")
      return { text: served.reply.type === "finish" ? unsigned(served.reply.toUser) : undefined };
    toExpand = served;
    return next(event);
  }).catch(standDown);

  on("classic.UserPromptExpansion", async ($, payload, next) => {
    if (!HOOKED_COMMAND.test(textOf(payload.command_name))) return next(payload);
    const served = toExpand ?? (await serve($, payload, next.signal));
    toExpand = undefined;
    return handOn($, served, () => next(payload));
  }).catch(standDown);

  // This also fires when the host loads the mod anew, which ends whatever the last one had started.
  on("session.start", async ($, start, next) => next(start).finally(() => afterwards($)));

  on("classic.SessionStart", async ($, payload, next) => next(payload).finally(() => afterwards($)));

  on("classic.UserPromptSubmit", async (_$, payload, next) =>
    next(isWake(payload.prompt) ? { ...payload, source: "system" } : payload),
  );

  on("turn.start", async ($, start, next) => {
    if (start.agentId === undefined) {
      noteInput();
      afterwards($);
    }
    return next(start);
  });

  on("turn.complete", async ($, end, next) => {
    if (end.agentId !== undefined) (await seatOf(end.agentId))?.hear(end);
    else if (end.reason === "answer") afterwards($);
    // No Stop follows these.
    else afterwards($, { type: "turn.ended", lastMessage: "", isInterrupted: true });
    if (end.agentId === undefined && end.reason === "aborted") noteInterrupt();
    return next(end);
  });

  // A seat answers to the engine. Its report would wake the conversation, and show it the verdict.
  on("agent.report", async (_$, report, next) =>
    (await seatOf(report.agentId)) ? { consumed: "It answered Crucible's engine." } : next(report),
  );

  // Reading a file brings in the CLAUDE.md files above it. Those of a seat's copy are part of the work that it judges.
  on("prompt.attachment", { type: /^nested_memory$/ }, async (_$, attachment, next) =>
    (await seatOf(attachment.agentId)) ? { text: null } : next(attachment),
  );

  on("agent.offer", { agent: /^crucible:/ }, async () => ({ isOffered: false }));
}

async function serve($: Api, payload: Payload, signal: AbortSignal): Promise<Served> {
  await announce($, await $.session.id());
  return askEngine($, { payload }, signal);
}

/** Once the hook has returned, tells of a turn that was cut short, and sees to any proof that is pending. */
function afterwards($: Api, cutShort?: TurnEnd): void {
  const work = async (): Promise<void> => {
    const [checkout, session] = await Promise.all([$.session.cwd().then((cwd) => checkoutAt($, cwd)), $.session.id()]);
    if (!checkout) return;
    if (cutShort && !(await endsIdle(checkout, session, cutShort))) await raiseAndTell($, checkout.root, cutShort);
    for (const root of new Set([checkout.root, checkout.home])) attend($, { ...checkout, root });
  };
  $.clock.after(0, () => void work().catch(() => undefined));
}

/** A mod cannot show a message of several lines. So the reply is left for the command hook beneath, which only prints it. */
async function handOn($: Api, served: Served, beneath: () => Promise<ClassicResult>): Promise<ClassicResult> {
  const { stdout, stderr } = served;
  if (stdout) await $.env.set("CRUCIBLE_MOD_REPLY", JSON.stringify(stdout));
  const result = await beneath().finally(() => stdout && $.env.set("CRUCIBLE_MOD_REPLY", undefined));
  return stderr === undefined ? result : { ...result, block: stderr };
}

/** The command hooks stand down while this names their session. /clear changes the id and starts no mod anew. */
async function announce($: Api, session: string | undefined): Promise<void> {
  if (announced !== session) await $.env.set("CRUCIBLE_MOD", session);
  announced = session;
  restsUntil = 0;
}

/** Leaves the session to the command hooks, after one of the mod's has failed. */
async function standDown<In, Out>($: Api, event: In, next: (event: In) => Promise<Out>): Promise<Out> {
  await announce($, undefined);
  return next(event);
}

async function checkoutAt($: Api, cwd: string): Promise<ActiveCheckout | undefined> {
  const disk: ActiveCheckout["disk"] = {
    exists: (path) => $.fs.exists(path),
    read: (path) => $.fs.read(path).catch(() => undefined),
    write: (path, text) => $.fs.write(path, text),
  };
  const around = places.get(cwd) ?? (await checkoutsNear(disk, cwd, await $.session.root()));
  if (around.here) places.set(cwd, around);
  const [off, checkout] = await Promise.all([$.env.get("CRUCIBLE_DISABLE"), activeCheckout(disk, around)]);
  return off === "1" ? undefined : checkout;
}
