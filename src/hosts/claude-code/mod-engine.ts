// The mod's side of an event that needs the engine. It starts the hook's process, and serves what that asks of Claude Code:
// subagents for the roles, the user's consent, and a line of progress.
import { messageOf } from "../../errors.ts";
import type { Answer, EngineMessage, RoleWanted } from "../../session/channel.ts";
import type { Payload, Reply, SessionEvent } from "../protocol.ts";
import type { Api, TurnEnd } from "./mod-api.ts";
import { CONSENT_HEADER } from "./names.ts";

interface Seat {
  hidden: string[];
  /** Takes the end of the subagent's turn. */
  hear: (end: TurnEnd) => void;
}

export interface Served {
  type: "reply";
  reply: Reply;
  stdout?: object;
  stderr?: string;
}

const AGREE = "Run them";

/** The subagents that fill roles, by id. One is kept after its end, since the host reports on it later. */
const seats = new Map<string, Seat>();
const spawning = new Set<Promise<unknown>>();

/** A subagent may act before the call that started it has returned its id. */
export async function seatOf(agentId: string | undefined): Promise<Seat | undefined> {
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
    if (atWork.delete(id) && agentId) await $.tool.call({ tool: "TaskStop", task_id: agentId }).catch(() => undefined);
  };
  const interrupt = (): void => void $.process.signal({ token, signal: "SIGTERM", to: "child" }).catch(() => undefined);
  const answer = (message: Answer): void => {
    atWork.delete(message.id);
    send(message).catch(() => undefined);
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
  signal.addEventListener("abort", interrupt);
  try {
    await send(opening);
    let unread = "";
    for (let piece = await $.process.read({ token }); !("exit" in piece); piece = await $.process.read({ token })) {
      if (piece.stream !== "stdout") continue;
      const lines = (unread + piece.text).split("\n");
      unread = lines.pop() ?? "";
      for (const line of lines) hear(JSON.parse(line));
    }
  } finally {
    signal.removeEventListener("abort", interrupt);
    $.ui.status(undefined);
    await Promise.all([...atWork.keys()].map(stop));
  }
  if (served) return served;
  if (signal.aborted) return { type: "reply", reply: { type: "deny", reason: "Crucible: Interrupted." } };
  throw new Error("The hook's process ended without a reply.");
}

/** Resolves to the subagent's id once it has started. `answer` is called when it has ended, or could not start. */
function startSeat(
  $: Api,
  { id, role, prompt, brief, model = "inherit", hidden }: RoleWanted & { id: number },
  meter: { spent: number | undefined },
  answer: (answer: Answer) => void,
): Promise<string | undefined> {
  const hear = async ({ reason, answer: text, usage }: TurnEnd): Promise<void> => {
    const costUsd = await spentSince($, meter);
    const inputTokens = usage && usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens;
    const spent = { inputTokens, outputTokens: usage?.output_tokens, costUsd };
    if (reason === "answer") answer({ type: "role.answered", id, text, usage: spent });
    else answer({ type: "role.failed", id, error: text || `its subagent ended with ${reason}`, usage: spent });
  };
  const start = async (): Promise<string> => {
    if (meter.spent === undefined) await spentSince($, meter);
    // Without CLAUDE.md, which the agent can write, as a role's program is.
    const { agent } = await $.agent.register({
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
    });
    if (agentId === undefined) throw new Error(deny);
    seats.set(agentId, { hidden, hear: (end) => void hear(end) });
    return agentId;
  };
  const started = start().catch((error: unknown) => {
    answer({ type: "role.failed", id, error: messageOf(error), usage: {} });
    return undefined;
  });
  spawning.add(started);
  return started.finally(() => spawning.delete(started));
}

/** The host prices only the whole session. The conversation waits while roles work, so what is added is theirs. */
async function spentSince($: Api, meter: { spent: number | undefined }): Promise<number | undefined> {
  const total = (await $.session.usage()).cost?.usd;
  if (total === undefined) return undefined;
  const before = meter.spent ?? total;
  meter.spent = Math.max(before, total);
  return meter.spent - before;
}

async function agrees($: Api, question: string): Promise<boolean> {
  const options = { header: CONSENT_HEADER, options: [AGREE, "Not now"] };
  return (await $.ui.ask(`${question}\n\nRun these commands?`, options).catch(() => undefined)) === AGREE;
}
