// The subagents that fill the engine's roles.
import { messageOf } from "../../errors.ts";
import type { ModAnswer, RoleWanted } from "../../session/channel.ts";
import type { AgentEnd, Api } from "./mod-api.ts";
import { SEAT } from "./names.ts";

type Wanted = RoleWanted & { id: number };

interface Seat {
  root: string;
  hidden: string[];
  /** Takes the end of the subagent's turn. */
  hear: (end: AgentEnd) => void;
}

const TRIES = 5;
const AGAIN_MS = 200;

/** By the subagent's id. One is kept after its end, since the host reports on it later. */
const seats = new Map<string, Seat>();
const spawning = new Set<Promise<unknown>>();
/** After Esc the host starts no subagent until the user's next input. These are woken by it. */
let awaitingUser: (() => void)[] | undefined;

export function noteInterrupt(): void {
  awaitingUser ??= [];
}

export function noteInput(): void {
  for (const wake of awaitingUser ?? []) wake();
  awaitingUser = undefined;
}

export function isAwaitingUser(): boolean {
  return Boolean(awaitingUser?.length);
}

/** A subagent may act before the call that started it has returned its id. */
export async function seatOf(agentId: string | undefined): Promise<Seat | undefined> {
  if (agentId === undefined) return undefined;
  if (!seats.has(agentId)) await Promise.allSettled(spawning);
  return seats.get(agentId);
}

/** Resolves to the subagent's id once it has started. `answer` is called when it has ended, or could not start. */
export async function startSeat(
  $: Api,
  wanted: Wanted,
  isWanted: () => boolean,
  answer: (answer: ModAnswer) => void,
): Promise<string | undefined> {
  const hear = (end: AgentEnd): void => void answerOf($, wanted.id, end).then(answer);
  // The host's refusal may come before the news of the interrupt that caused it.
  for (let tries = TRIES; ; tries--) {
    await new Promise<void>((resolve) => (awaitingUser ? awaitingUser.push(resolve) : resolve()));
    if (!isWanted()) return undefined;
    const started = spawn($, wanted, hear);
    spawning.add(started);
    try {
      return await started.finally(() => spawning.delete(started));
    } catch (error) {
      if (tries === 1) {
        answer({ type: "role.failed", id: wanted.id, error: messageOf(error), usage: {} });
        return undefined;
      }
      await new Promise<void>((resolve) => $.clock.after(AGAIN_MS, resolve));
    }
  }
}

async function spawn($: Api, wanted: Wanted, hear: Seat["hear"]): Promise<string> {
  const { id, role, prompt, brief, model = "inherit", cwd, hidden } = wanted;
  // Without CLAUDE.md, which the agent can write, as a role's program is.
  const { agent, dispose } = await $.agent.register({
    name: `${SEAT}${role.replace(/[^\w-]/g, "-")}-${id}`,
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
  if (agentId !== undefined) seats.set(agentId, { root: cwd, hidden, hear });
  dispose().catch(() => undefined);
  if (agentId === undefined) throw new Error(deny);
  return agentId;
}

async function answerOf($: Api, id: number, { agentId = "", reason, answer, usage }: AgentEnd): Promise<ModAnswer> {
  const agents = await $.agent.list().catch(() => []);
  const spent = {
    inputTokens: usage && usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens,
    outputTokens: usage?.output_tokens,
    costUsd: agents.find((agent) => agent.id === agentId)?.cost?.usd,
  };
  if (reason === "answer") return { type: "role.answered", id, text: answer, usage: spent };
  // The end of a turn does not say which error ended it. The subagent's last message does.
  const messages = await $.session.messages({ agentId, last: 1 }).catch(() => []);
  const error = (Array.isArray(messages) && messages[0]?.text) || `its subagent ended with ${reason}`;
  return { type: "role.failed", id, error, usage: spent };
}

/** While the host is still winding an interrupted turn up, it refuses every call. */
export async function stopSeat($: Api, agentId: string, tries = TRIES): Promise<void> {
  const result = await $.tool.call({ tool: "TaskStop", task_id: agentId }).catch(() => undefined);
  if (result?.deny !== undefined && tries > 1) $.clock.after(AGAIN_MS, () => void stopSeat($, agentId, tries - 1));
}
