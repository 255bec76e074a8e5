import { type Verification, verify } from "../gate/verify.ts";
import { verificationText } from "../views/verdict.ts";
import { CrucibleCommand, EXIT_REFUSED } from "./support/base.ts";

export default class Verify extends CrucibleCommand {
  static override summary = "Check that the current run is COMPLETE, whole, and about this very code";
  static override description =
    "Checks the journal's chain, the hashes, citations, tallies, assurance and fingerprint. It needs no model or network and works in a fresh clone. Exits 0 or 2.";
  static override examples = ["crucible verify", "crucible verify --json"];

  async run(): Promise<Verification> {
    await this.parse(Verify);
    const { run: _, ...verification } = await verify(await this.openProject());
    this.print(verificationText(verification));
    if (!verification.ok) process.exitCode = EXIT_REFUSED;
    return verification;
  }
}
