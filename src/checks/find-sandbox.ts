import { allowBubblewrap, restrictsNamespaces } from "../sandbox/apparmor.ts";
import type { SandboxKind } from "../sandbox/confinement.ts";
import { hasStandingConsent, isSandboxSwitchedOff, standingConsentPath } from "../sandbox/consent.ts";
import { selfTest } from "./self-test.ts";
import { realPathOf } from "../process/if-readable.ts";
import { findProgram } from "../process/find-program.ts";
import { present } from "../text/phrases.ts";

interface Sandbox {
  kind: SandboxKind;
  /** What confines a pass on this machine, or why nothing does. */
  summary: string;
  /** How to get a better kind, where there is one. */
  advice?: string;
}

const found = new Map<string, Promise<Sandbox>>();

function unconfined(cause: string, advice: string): Sandbox {
  return { kind: "none", summary: `Checks run on copies of the project, with no sandbox${cause}.`, advice };
}

/**
 * The best sandbox that passes its self-test here. Each process asks once. An answer kept on disk would be wrong in a
 * container, or in an agent's own sandbox, that shares the home folder.
 */
export async function findSandbox(): Promise<Sandbox> {
  const unset = "Unset CRUCIBLE_SANDBOX to use a sandbox where one works.";
  if (isSandboxSwitchedOff()) return unconfined(", because CRUCIBLE_SANDBOX is off", unset);
  const programs = process.env.PATH ?? "";
  const sandbox = found.get(programs) ?? (process.platform === "darwin" ? findOnMacos() : findOnLinux());
  found.set(programs, sandbox);
  return sandbox;
}

/** Whether a pass would be kept from both the user's files and the network. */
export async function willBeConfined({ network }: { network?: boolean | undefined }): Promise<boolean> {
  return !network && (await findSandbox()).kind !== "none";
}

/** Whether a model's commands must be shown before they first run. `--yes` is the caller's to weigh. */
export async function needsConsent(contract: { network?: boolean | undefined }): Promise<boolean> {
  return !hasStandingConsent() && !(await willBeConfined(contract));
}

/** What confines checks on this machine, how to get better, and whether the user will be asked about them. */
export async function describeSandbox(): Promise<string[]> {
  const { kind, summary, advice } = await findSandbox();
  const undo = isSandboxSwitchedOff() ? "unset CRUCIBLE_SANDBOX" : `delete ${standingConsentPath()}`;
  const unasked = `You have let a model's commands run unasked. To end that, ${undo}.`;
  const asked =
    "You are shown a model's commands before they first run. On a terminal, `crucible setup` offers to waive that.";
  return present(summary, advice, hasStandingConsent() ? unasked : kind === "none" && asked);
}

async function findOnMacos(): Promise<Sandbox> {
  const failure = await selfTest("profile");
  if (!failure) return { kind: "profile", summary: "Checks run on copies of the project, under sandbox-exec." };
  const advice = "Run Crucible outside any other sandbox, since sandbox-exec cannot start inside one.";
  return unconfined(`: sandbox-exec failed its self-test (${failure})`, advice);
}

async function findOnLinux(): Promise<Sandbox> {
  const [path] = realPathOf(findProgram("bwrap"));
  if (path === undefined) {
    const allowing = restrictsNamespaces() ? ` && ${allowBubblewrap("/usr/bin/bwrap")}` : "";
    const advice = `Install bubblewrap, 0.11 or later if you can. For example:\n  sudo apt-get install bubblewrap${allowing}`;
    return unconfined(": bubblewrap is not installed", advice);
  }
  const withOverlays = await selfTest("overlay");
  if (!withOverlays) return { kind: "overlay", summary: "Checks run in bubblewrap, on overlays of the project." };
  const without = await selfTest("bind");
  if (!without) {
    return {
      kind: "bind",
      summary: `Checks run in bubblewrap, on full copies of the project: overlays do not work here (${withOverlays}).`,
      advice: "With bubblewrap 0.11 or later and Linux 5.11 or later, git-ignored files need no copying.",
    };
  }
  const advice = restrictsNamespaces(without)
    ? `AppArmor keeps bubblewrap from making user namespaces, as it does from Ubuntu 24.04 on. To allow it:\n  ${allowBubblewrap(path)}`
    : "bubblewrap needs user namespaces, which most containers forbid.";
  return unconfined(`: bubblewrap failed its self-test (${without})`, advice);
}
