import type { SandboxKind } from "./confinement.ts";
import { selfTest } from "./self-test.ts";

export interface Sandbox {
  kind: SandboxKind;
  /** What confines a pass on this machine, or why nothing does. */
  summary: string;
  /** How to get a better kind, where there is one. */
  advice?: string;
}

const UNCONFINED = "Checks run on copies of the project, with no sandbox";

const found = new Map<string, Promise<Sandbox>>();

export function isSandboxSwitchedOff(): boolean {
  return process.env.CRUCIBLE_SANDBOX === "off";
}

/**
 * The best sandbox that passes its self-test here. Each process asks once: the test takes a few milliseconds, and an
 * answer kept on disk would be wrong in a container, or in an agent's own sandbox, that shares the home folder.
 */
export function findSandbox(): Promise<Sandbox> {
  if (isSandboxSwitchedOff()) {
    const summary = `${UNCONFINED}, because CRUCIBLE_SANDBOX is off.`;
    return Promise.resolve({
      kind: "none",
      summary,
      advice: "Unset CRUCIBLE_SANDBOX to use a sandbox where one works.",
    });
  }
  const programs = process.env.PATH ?? "";
  const sandbox = found.get(programs) ?? (process.platform === "darwin" ? findOnMacos() : findOnLinux());
  found.set(programs, sandbox);
  return sandbox;
}

async function findOnMacos(): Promise<Sandbox> {
  const failure = await selfTest("profile");
  if (!failure) return { kind: "profile", summary: "Checks run on copies of the project, under sandbox-exec." };
  const advice = "Run Crucible outside any other sandbox, since sandbox-exec cannot start inside one.";
  return { kind: "none", summary: `${UNCONFINED}: sandbox-exec failed its self-test (${failure.reason}).`, advice };
}

async function findOnLinux(): Promise<Sandbox> {
  const withOverlays = await selfTest("overlay");
  if (!withOverlays) return { kind: "overlay", summary: "Checks run in bubblewrap, on overlays of the project." };
  if (withOverlays.isMissing) {
    const advice = "Install bubblewrap, 0.11 or later if you can: for example, `sudo apt-get install bubblewrap`.";
    return { kind: "none", summary: `${UNCONFINED}: bubblewrap is not installed.`, advice };
  }
  const without = await selfTest("bind");
  if (!without) {
    return {
      kind: "bind",
      summary: `Checks run in bubblewrap, on full copies of the project: overlays do not work here (${withOverlays.reason}).`,
      advice: "With bubblewrap 0.11 or later and Linux 5.11 or later, git-ignored files need no copying.",
    };
  }
  return {
    kind: "none",
    summary: `${UNCONFINED}: bubblewrap failed its self-test (${without.reason}).`,
    advice:
      "bubblewrap needs user namespaces. Most containers forbid them, and Ubuntu 24.04 or later allows them only to a program with an AppArmor profile.",
  };
}
