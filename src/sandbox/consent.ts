import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";

export function isSandboxSwitchedOff(): boolean {
  return process.env.CRUCIBLE_SANDBOX === "off";
}

/** Outside every project, so that no clone can bring it along. */
export function standingConsentPath(): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "crucible", "standing-consent");
}

export function hasStandingConsent(): boolean {
  return isSandboxSwitchedOff() || existsSync(standingConsentPath());
}

export function giveStandingConsent(): void {
  const path = standingConsentPath();
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const note = "Crucible may run the commands that a model wrote without asking. Delete this file to end that.";
  writeFileSync(path, `${note}\n`);
}
