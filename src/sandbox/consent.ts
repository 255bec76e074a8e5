import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { findSandbox, isSandboxSwitchedOff } from "./find-sandbox.ts";

/** Outside every project, so that no clone can bring it along. */
export function standingConsentPath(): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "crucible", "standing-consent");
}

export function hasStandingConsent(): boolean {
  return isSandboxSwitchedOff() || existsSync(standingConsentPath());
}

export function setStandingConsent(isGiven: boolean): void {
  const path = standingConsentPath();
  if (!isGiven) return rmSync(path, { force: true });
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(
    path,
    "Crucible may run the commands that a model wrote without asking. Delete this file to end that.\n",
  );
}

/** Whether a pass would be kept from both the user's files and the network. */
export async function willBeConfined({ network }: { network?: boolean | undefined }): Promise<boolean> {
  return !network && (await findSandbox()).kind !== "none";
}

/** Whether a model's commands must be shown before they first run. `--yes` is the caller's to weigh. */
export async function needsConsent(contract: { network?: boolean | undefined }): Promise<boolean> {
  return !hasStandingConsent() && !(await willBeConfined(contract));
}
