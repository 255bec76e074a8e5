// Most turns change nothing, and end here with no git and no machine. The mod runs this too, so it uses nothing of Node's.
import { redactSecrets } from "../secrets/secrets.ts";
import { inboxFile } from "../session/session-files.ts";
import { type ActiveCheckout, leaveEvent, peekAt } from "./active-checkout.ts";
import type { TurnEnd } from "./protocol.ts";

const KEPT_OF_MESSAGE = 4000;
/** Any of these shows that the gate was set up. A clone has only the proofs. */
const GATE_FOLDERS = ["completion-gate", "proofs", "runs"];

/** Ends a turn that has nothing to do with unproven work, and says whether this was one. */
export async function endsIdle(checkout: ActiveCheckout, session: string, ending: TurnEnd): Promise<boolean> {
  // The host wakes the agent when the subagent finishes, and that turn's end is the one to judge.
  if (ending.running?.includes("subagent")) return true;
  const { disk, root, home } = checkout;
  if (home !== root)
    await leaveEvent({ ...checkout, root: home }, { type: "turn.moved", session }).catch(() => undefined);
  // In this order, since an event is stored before it leaves the inbox.
  const hasWritten = await disk.exists(inboxFile(root, { session, type: "agent.writing" }));
  const stored = await peekAt(checkout);
  const own = stored?.sessions?.find(({ id }) => id === session);
  const hasWork = stored?.works?.some((work) => work.session === session);
  if (!own || hasWritten || hasWork || own.hasShell || own.turn?.hasWritten) return false;
  if (!(await isGateSetUp(checkout))) return false;
  await leaveEvent(checkout, { type: "turn.ended", session, reply: keptOf(ending.lastMessage) }).catch(() => undefined);
  return true;
}

export function keptOf(message: string): string {
  return redactSecrets(message.slice(-2 * KEPT_OF_MESSAGE)).slice(-KEPT_OF_MESSAGE);
}

export async function isGateSetUp({ disk, root, home, evidenceDir }: ActiveCheckout): Promise<boolean> {
  const folders = [root, home].flatMap((at) => GATE_FOLDERS.map((name) => `${at}/${evidenceDir}/${name}`));
  for (const folder of folders) if (await disk.exists(folder)) return true;
  return false;
}
