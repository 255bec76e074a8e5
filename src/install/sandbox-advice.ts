import { hasStandingConsent, standingConsentPath } from "../sandbox/consent.ts";
import { findSandbox } from "../checks/find-sandbox.ts";

/** What confines checks on this machine, how to get better, and whether the user will be asked about them. */
export async function describeSandbox(): Promise<string[]> {
  const { kind, summary, advice } = await findSandbox();
  return [summary, advice, consentNote(kind !== "none")].filter((line) => line !== undefined);
}

function consentNote(hasSandbox: boolean): string | undefined {
  if (hasStandingConsent()) {
    const undo = process.env.CRUCIBLE_SANDBOX === "off" ? "unset CRUCIBLE_SANDBOX" : `delete ${standingConsentPath()}`;
    return `You have let a model's commands run unasked. To end that, ${undo}.`;
  }
  return hasSandbox
    ? undefined
    : "You are shown a model's commands before they first run. On a terminal, `crucible setup` offers to waive that.";
}
