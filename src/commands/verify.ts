import { Flags } from "@oclif/core";
import type { Gap } from "../../machines/forge/records.ts";
import type { LonePass } from "../workflows/checking/lone-pass.ts";
import { DAMAGE_ADVICE, type Verification, verify } from "../gate/verify.ts";
import { lonePassText } from "../views/lone-pass.ts";
import { verificationText } from "../views/verdict.ts";
import { CrucibleCommand, EXIT_REFUSED } from "./support/base.ts";
import { interruptible } from "./support/interruptible.ts";

export default class Verify extends CrucibleCommand {
  static override summary = "Check that the current run is COMPLETE, whole, and about this very code";
  static override description =
    "Checks the journal's chain, the hashes, citations, tallies, assurance and fingerprint. It needs no model or network and works in a fresh clone. Exits 0 or 2.";
  static override examples = ["crucible verify", "crucible verify --json", "crucible verify --replay"];
  static override flags = {
    replay: Flags.boolean({ description: "Also run the run's criteria and probes again. Their commands run as you" }),
  };

  async run(): Promise<Verification & { replay?: LonePass }> {
    const { flags } = await this.parse(Verify);
    const { run, ...verification } = await verify(await this.openProject());
    if (!flags.replay || !run || !verification.ok) return this.conclude(verification);
    const { replay } = await import("../workflows/checking/replay.ts");
    const pass = await interruptible((signal) => replay(run, signal));
    this.print(lonePassText(pass));
    return { ...this.conclude(afterReplay(verification, pass)), replay: pass };
  }

  private conclude(verification: Verification): Verification {
    this.print(verificationText(verification));
    if (!verification.ok) process.exitCode = EXIT_REFUSED;
    return verification;
  }
}

function afterReplay(verification: Verification, { ok, results }: LonePass): Verification {
  if (ok) return { ...verification, summary: `${verification.summary} Its checks pass again.` };
  const gaps = results
    .filter(({ status }) => status !== "PASS")
    .map(({ id, reason }): Gap => ({ id, status: "FAIL", citation: "", reason }));
  const summary = "The evidence is whole, but running its checks again does not bear it out.";
  return { ...verification, ok: false, status: "REFUSED", summary, gaps, next: DAMAGE_ADVICE.next };
}
