// The mod's side of an event that needs the engine. It starts the hook's process, and serves what that asks of Claude Code:
// subagents for the roles, the user's consent, and a line of progress.
import { messageOf } from "../../errors.ts";
import type { ModAnswer, EngineMessage, RoleWanted } from "../../session/channel.ts";
import type { Payload, HookReply, SessionEvent } from "../protocol.ts";
import type { Api, TurnEnd } from "./mod-api.ts";
import { CONSENT_HEADER } from "./names.ts";

interface SeatAgent {
  root: string;
  hidden: string[];
  /** Takes the end of the subagent's turn. */
  hear: (end: TurnEnd) => void;
}

export interface Served {
  type: "reply";
  reply: HookReply;
  stdout?: object;
  stderr?: string;
}

const AGREE = "Run them";
const LONGEST_IN_DIALOG = 700;
const STOP_TRIES = 5;
const STOP_AGAIN_MS = 200;

/** The subagents that fill roles, by id. One is kept after its end, since the host reports on it later. */
const seats = new Map<string, SeatAgent>();
const spawning = new Set<Promise<unknown>>();

/** A subagent may act before the call that started it has returned its id. */
export async function seatOf(agentId: string | undefined): Promise<SeatAgent | undefined> {
  if (agentId === undefined) return undefined;
  if (!seats.has(agentId)) await Promise.allSettled(spawning);
  return seats.get(agentId);
}

/** Throws if the hook's process ends without a reply, unless that is because the user interrupted it. */
export async function askEngine(
  $: Api,
  opening: { payload: Payload; event?: SessionEvent },
  signal: AbortSignal,
): Promise<Served> {
  const argv = ["node", `${$.plugin.root}/dist/hook.cjs`, "mod"];
  const { token } = await $.process.open({ argv, env: await $.process.hookEnv() });
  const send = (message: object): Promise<void> => $.process.send({ token, text: `${JSON.stringify(message)}\n` });
  const atWork = new Map<number, Promise<string | undefined>>();
  const stop = async (id: number): Promise<void> => {
    const agentId = await atWork.get(id);
    if (atWork.delete(id) && agentId) await stopSeat($, agentId, STOP_TRIES);
  };
  const answer = (message: ModAnswer): void => {
    atWork.delete(message.id);
    if (!signal.aborted) send(message).catch(() => undefined);
  };
  const meter = { spent: undefined };
  let served: Served | undefined;
  const hear = (message: EngineMessage | Served): void => {
    if (message.type === "reply") served = message;
    if (message.type === "progress") $.ui.status(message.text);
    if (message.type === "withdrawn") void stop(message.id);
    if (message.type === "role.wanted") atWork.set(message.id, startSeat($, message, meter, answer));
    if (message.type === "user.asked") {
      void agrees($, message.question).then((agrees) => answer({ type: "user.answered", id: message.id, agrees }));
    }
  };
  try {
    await send(opening);
    let unread = "";
    for (let piece = await $.process.read({ token }); !("exit" in piece); piece = await $.process.read({ token })) {
      if (piece.stream !== "stdout") continue;
      const lines = (unread + piece.text).split("\n");
      unread = lines.pop() ?? "";
      for (const line of lines) hear(JSON.parse(line));
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    // A timer's calls outlive a hook that was interrupted.
    $.clock.after(0, () => {
      $.ui.status(undefined);
      if (!served) $.process.signal({ token, signal: "SIGTERM", to: "child" }).catch(() => undefined);
      if (signal.aborted) $.ui.log("Not complete: the proof was interrupted. To go on: /crucible:prove");
      for (const id of atWork.keys()) void stop(id);
    });
  }
  if (served) return served;
  if (signal.aborted) return { type: "reply", reply: { type: "deny", reason: "Crucible: Interrupted." } };
  throw new Error("The hook's process ended without a reply.");
}

/** Resolves to the subagent's id once it has started. `answer` is called when it has ended, or could not start. */
function startSeat(
  $: Api,
  { id, role, prompt, brief, model = "inherit", cwd, hidden }: RoleWanted & { id: number },
  meter: { spent: number | undefined },
  answer: (answer: ModAnswer) => void,
): Promise<string | undefined> {
  const hear = async ({ agentId = "", reason, answer: text, usage }: TurnEnd): Promise<void> => {
    const costUsd = await spentSince($, meter);
    const inputTokens = usage && usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens;
    const spent = { inputTokens, outputTokens: usage?.output_tokens, costUsd };
    if (reason === "answer") answer({ type: "role.answered", id, text, usage: spent });
    else
      answer({
        type: "role.failed",
        id,
        error: (await lastWords($, agentId)) || `its subagent ended with ${reason}`,
        usage: spent,
      });
  };
  const start = async (): Promise<string> => {
    if (meter.spent === undefined) await spentSince($, meter);
    // Without CLAUDE.md, which the agent can write, as a role's program is.
    const { agent, dispose } = await $.agent.register({
      name: `seat-${role.replace(/[^\w-]/g, "-")}-${id}`,
      description: "Fills a role for Crucible's engine",
      prompt,
      tools: ["Read", "Grep", "Glob"],
      model,
      permissionMode: "dontAsk",
      omitClaudeMd: true,
    });
    const { agentId, deny } = await $.agent.spawn({
      prompt: brief,
      description: `Crucible ${role}`,
      subagentType: agent,
      cwd,
    });
    if (agentId === undefined) throw new Error(deny);
    seats.set(agentId, { root: cwd, hidden, hear: (end) => void hear(end) });
    dispose().catch(() => undefined);
    return agentId;
  };
  const started = start().catch((error: unknown) => {
    answer({ type: "role.failed", id, error: messageOf(error), usage: {} });
    return undefined;
  });
  spawning.add(started);
  return started.finally(() => spawning.delete(started));
}

/** While the host is still winding an interrupted turn up, it refuses every call. */
async function stopSeat($: Api, agentId: string, tries: number): Promise<void> {
  const result = await $.tool.call({ tool: "TaskStop", task_id: agentId }).catch(() => undefined);
  if (result?.deny !== undefined && tries > 1) $.clock.after(STOP_AGAIN_MS, () => void stopSeat($, agentId, tries - 1));
}

/** The end of a turn does not say which error ended it. The subagent's last message does. */
async function lastWords($: Api, agentId: string): Promise<string | undefined> {
  const messages = await $.session.messages({ agentId, last: 1 }).catch(() => []);
  return Array.isArray(messages) ? messages[0]?.text : undefined;
}

/** The host prices only the whole session. The conversation waits while roles work, so what is added is theirs. */
async function spentSince($: Api, meter: { spent: number | undefined }): Promise<number | undefined> {
  const total = (await $.session.usage()).cost?.usd;
  if (total === undefined) return undefined;
  const before = meter.spent ?? total;
  meter.spent = Math.max(before, total);
  return meter.spent - before;
}

/** The dialog takes only a short text and may not open at all. The commands must be seen either way, and seen whole. */
async function agrees($: Api, commands: string): Promise<boolean> {
  const list = (): void => {
    for (const line of commands.match(/.{1,1000}/gu) ?? []) $.ui.log(line);
  };
  const fits = commands.length <= LONGEST_IN_DIALOG;
  if (!fits) list();
  const question = fits ? `${commands}\n\nRun these commands?` : "Run the commands that are listed above?";
  const choice = await $.ui
    .ask(question, { header: CONSENT_HEADER, options: [AGREE, "Not now"] })
    .catch(() => undefined);
  if (fits && choice !== AGREE) list();
  return choice === AGREE;
}
