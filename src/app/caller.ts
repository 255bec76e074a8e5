import type { Session, Work } from "../../machines/checkout/records.ts";
import type { ForgeOptions } from "../../machines/forge/records.ts";
import { UserError } from "../errors.ts";
import { currentRun, type ForgeRun, ifWhole } from "../evidence/current-run.ts";
import type { Project } from "../project/project.ts";
import type { StoredCheckout } from "../session/session-files.ts";
import { heldByAnother } from "../session/sessions.ts";
import type { Host } from "../workflows/host.ts";

export interface Caller {
  /** The user is at a terminal or has typed a command. A hook acts by itself, as when a turn ends. */
  by: "user" | "agent" | "hook";
  host: Host;
  /** Missing at a terminal. */
  session?: Session;
  taken?: Taken;
}

/** The work that a request from a session is about, in the checkout as it stood when the proof started. */
export interface Taken {
  checkout: StoredCheckout;
  work: Work;
}

/** Whoever drives a run takes it over, so a terminal takes it from its session. */
export function optionsFor({ by, session }: Caller, options: ForgeOptions): ForgeOptions {
  // The guard denies the flag too, but cannot see into every script.
  if (by === "agent" && options.consented) throw new UserError("Only the user can consent. Leave out --yes.");
  return { ...options, session: session?.id, ...(session && { hostAgent: session.host }) };
}

/** Two runs in one checkout would judge each other's edits. */
export function refuseIfHeld(run: ForgeRun | undefined, asker: Session | undefined): void {
  const held = heldByAnother(run, asker?.id);
  if (!held) return;
  const ways = asker ? "/crucible:resume" : "`crucible resume`, or give it up with `crucible abandon`";
  throw new UserError(`${held} Let it finish. The user can also take it over with ${ways}.`);
}

/** A damaged journal must not keep anyone from starting again. */
export function readableRun(project: Project): ForgeRun | undefined {
  return ifWhole(() => currentRun(project));
}
