// Most turns change nothing, and end here with no git and no machine. The mod runs this too, so it uses nothing of Node's.
import { redactSecrets } from "../secrets/secrets.ts";
import { sessionFile } from "../session/session-files.ts";
import type { Disk, ActiveCheckout } from "./active-checkout.ts";
import { policyOf } from "./policy.ts";

const KEPT_OF_MESSAGE = 4000;
/** Any of these shows that the gate was set up. A clone has only the proofs. */
const GATE_FOLDERS = ["completion-gate", "proofs", "runs"];

/** Keeps the agent's last message for the user's answer, and says whether there is nothing more to do. */
export async function endsIdle(
  disk: Disk,
  checkout: ActiveCheckout,
  session: string,
  lastMessage: string,
): Promise<boolean> {
  const { root, home } = checkout;
  const [record, hasWritten, policy] = await Promise.all([
    disk.read(sessionFile(root, session, "record")),
    disk.exists(sessionFile(root, session, "wrote")),
    policyOf(disk, checkout),
  ]);
  if (record === undefined) return false;
  const kept = redactSecrets(lastMessage.slice(-2 * KEPT_OF_MESSAGE)).slice(-KEPT_OF_MESSAGE);
  for (const at of new Set([root, home]))
    await disk.write(sessionFile(at, session, "said"), kept).catch(() => undefined);
  return !hasWritten && hasNothingOpen(record) && (await isGateSetUp(disk, checkout, policy.evidenceDir));
}

export async function isGateSetUp(disk: Disk, { root, home }: ActiveCheckout, evidenceDir: string): Promise<boolean> {
  const folders = [root, home].flatMap((at) => GATE_FOLDERS.map((name) => `${at}/${evidenceDir}/${name}`));
  for (const folder of folders) if (await disk.exists(folder)) return true;
  return false;
}

function hasNothingOpen(record: string): boolean {
  try {
    const { run, notCompleteOn, background } = JSON.parse(record);
    return !run && !notCompleteOn && !background;
  } catch {
    return false;
  }
}
