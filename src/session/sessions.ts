// Which sessions of a checkout are there.
import type { Checkout, Session } from "../../machines/checkout/records.ts";
import { sessionOf } from "../../machines/checkout/turns.ts";
import { HOSTS } from "../../machines/schemas/hosts.ts";
import type { ForgeState } from "../evidence/current-run.ts";
import { kindOfRun } from "../evidence/run-ids.ts";
import { readCheckout } from "./checkout.ts";
import { isRunning } from "../process/owners.ts";

/** No hook may hear of a turn that the user interrupted, or of the end of a session that has no process of its own. */
const LONGEST_SILENCE_MS = 30 * 60 * 1000;

export function readSession(root: string, id: string): Session | undefined {
  return sessionOf(readCheckout(root), id);
}

export function isSilent({ heardAt }: Session): boolean {
  return Date.now() - heardAt > LONGEST_SILENCE_MS;
}

export function isLive(session: Session | undefined): boolean {
  if (!session || session.hasEnded) return false;
  return session.pid === undefined ? !isSilent(session) : isRunning(session.pid);
}

/** The session that this host process serves now, or served last. */
export function sessionInProcess({ sessions }: Checkout, pid: number | undefined): Session | undefined {
  return sessions.find((session) => pid !== undefined && session.pid === pid);
}

/**
 * Says which live session, other than `asker`, has this forge unfinished, if one does. A proof that was interrupted holds
 * nothing: its work is done, and can be proved again at any time.
 */
export function heldByAnother(run: ForgeState | undefined, asker?: string): string | undefined {
  const id = run?.context.settings.options.session;
  if (run?.snapshot.status !== "active" || kindOfRun(run.id) === "prove" || id === undefined || id === asker)
    return undefined;
  const owner = readSession(run.project.root, id);
  if (owner?.pid === undefined || !isLive(owner)) return undefined;
  return `The session ${id} (process ${owner.pid}) holds the unfinished run ${run.id}.`;
}

/** The session whose agent started this process from its shell, if Crucible's hooks know it. */
export function sessionOfShell(root: string): Session | undefined {
  const hosts = Object.entries(HOSTS).filter(([, { shellVariable }]) => process.env[shellVariable]);
  if (process.env.CRUCIBLE_ROLE || hosts.length === 0) return undefined;
  const { sessions } = readCheckout(root);
  const found = hosts.flatMap(([host, { shellVariable, namesSession }]) =>
    sessions.filter((session) =>
      namesSession
        ? session.id === process.env[shellVariable]
        : session.host === host && session.turn !== undefined && isLive(session),
    ),
  );
  return found[0];
}
