// The mod's side of an event that needs the engine. It starts the hook's process, and serves what that asks of Claude Code:
// subagents for the roles, the user's consent, a line of progress, and word of a verdict that came in the background.
import type { BackgroundMessage, EngineMessage, ModAnswer, UserAsked } from "../../session/channel.ts";
import type { Payload, HookReply, SessionEvent } from "../protocol.ts";
import type { Api } from "./mod-api.ts";
import { isAwaitingUser, startSeat, stopSeat } from "./mod-seats.ts";
import { CONSENT_HEADER } from "./names.ts";

type Opening = { payload: Payload; event?: SessionEvent };

export interface Served {
  type: "reply";
  reply: HookReply;
  stdout?: object;
  stderr?: string;
}

const AGREE = "Approve";
const LONGEST_IN_DIALOG = 700;

let lastWake: string | undefined;

/** The host tells the hooks of a wake as if the user had typed it. */
export function isWake(prompt: unknown): boolean {
  return prompt === lastWake;
}

/** Gives the hook's process an event that the host has no hook for. */
export async function raise($: Api, cwd: string, event: SessionEvent, signal?: AbortSignal): Promise<HookReply> {
  const payload = { hook_event_name: "SessionStart", session_id: await $.session.id(), cwd };
  return (await askEngine($, { payload, event }, signal)).reply;
}

/** Throws if the hook's process ends without a reply, unless that is because the user interrupted it. */
export async function askEngine($: Api, opening: Opening, signal?: AbortSignal): Promise<Served> {
  const argv = ["node", `${$.plugin.root}/dist/hook.cjs`, "mod"];
  const { token } = await $.process.open({ argv, env: await $.process.hookEnv() });
  const send = (message: object): Promise<void> => $.process.send({ token, text: `${JSON.stringify(message)}\n` });
  const atWork = new Map<number, Promise<string | undefined>>();
  const stop = async (id: number): Promise<void> => {
    const starting = atWork.get(id);
    atWork.delete(id);
    const agentId = await starting;
    if (agentId) await stopSeat($, agentId);
  };
  const answer = (message: ModAnswer): void => {
    atWork.delete(message.id);
    if (!signal?.aborted) send(message).catch(() => undefined);
  };
  let served: Served | undefined;
  let hasStatus = false;
  const hear = (message: EngineMessage | BackgroundMessage | Served): void => {
    switch (message.type) {
      case "reply":
        served = message;
        return;
      case "progress":
        hasStatus = message.text !== "";
        return $.ui.status(
          hasStatus ? (isAwaitingUser() ? "The proof waits for your next message" : message.text) : undefined,
        );
      case "role.wanted": {
        const started = startSeat($, message, (): boolean => atWork.get(message.id) === started, answer);
        return void atWork.set(message.id, started);
      }
      case "withdrawn":
        return void stop(message.id);
      case "user.asked":
        return void agrees($, message).then((agrees) => answer({ type: "user.answered", id: message.id, agrees }));
      case "notice":
        return tellUser($, message.text);
      case "wake":
      case "news":
        return void tellAgent($, message).catch(() => undefined);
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
    if (!signal?.aborted) throw error;
  } finally {
    // A timer's calls outlive a hook that was interrupted.
    $.clock.after(0, () => {
      if (hasStatus) $.ui.status(undefined);
      if (!served) $.process.signal({ token, signal: "SIGTERM", to: "child" }).catch(() => undefined);
      if (signal?.aborted && hasStatus) $.ui.log("Not complete: the proof was interrupted. To go on: /crucible:prove");
      for (const id of atWork.keys()) void stop(id);
    });
  }
  if (served) return served;
  if (signal?.aborted) return { type: "reply", reply: { type: "deny", reason: "Crucible: Interrupted." } };
  throw new Error("The hook's process ended without a reply.");
}

/** The host puts the plugin's name before what a mod says. */
export function unsigned(text: string): string {
  return text.replace(/^Crucible: /, "");
}

export function tellUser($: Api, text: string): void {
  for (const line of unsigned(text).split("\n")) $.ui.log(line);
}

/** After Esc the host drops a wake, and the agent then hears with the user's next message. */
async function tellAgent($: Api, { type, text }: BackgroundMessage): Promise<void> {
  if (type === "wake") lastWake = text;
  if (type === "wake" && (await $.prompt.submit({ text })).drop === undefined) return;
  await $.session.append({ message: { type: "user", content: [{ type: "text", text }] } });
}

/**
 * The dialog takes only a short text and may not open at all. The commands must be seen either way, and seen whole.
 * It would take the keys of a user who is writing a message, so one that can wait does.
 */
async function agrees($: Api, { question, canWait }: UserAsked): Promise<boolean | undefined> {
  if (canWait && (await $.prompt.read()).text !== "") return undefined;
  const list = (): void => {
    for (const line of question.match(/.{1,1000}/gu) ?? []) $.ui.log(line);
  };
  const fits = question.length <= LONGEST_IN_DIALOG;
  if (!fits) list();
  // Enter alone must not consent to a dialog that nobody expected.
  const options = canWait ? ["Not now", AGREE] : [AGREE, "Not now"];
  const choice = await $.ui
    .ask(fits ? `${question}\n\nApprove?` : "Approve what is listed above?", { header: CONSENT_HEADER, options })
    .catch(() => undefined);
  if (fits && choice !== AGREE) list();
  return choice === AGREE;
}
