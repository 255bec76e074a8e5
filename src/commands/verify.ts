import { Flags } from "@oclif/core";
import type { Gap } from "../../machines/forge/records.ts";
import type { StandalonePass } from "../workflows/checking/standalone-pass.ts";
import { PROVE_COMMAND } from "../gate/next-command.ts";
import { DAMAGE_ADVICE, type Verification, verify } from "../gate/verify.ts";
import type { Project } from "../project/project.ts";
import { branchText } from "../views/branch.ts";
import { standalonePassText } from "../views/standalone-pass.ts";
import { verificationText } from "../views/verdict.ts";
import { CrucibleCommand, EXIT_REFUSED } from "./support/base.ts";
import { interruptible } from "./support/interruptible.ts";

type VerifyResult = Verification & { replay?: StandalonePass };

export default class Verify extends CrucibleCommand {
  static override summary = "Check that the current run, or a whole branch, is proven on this very code";
  static override description =
    "Checks the journal's chain, the hashes, citations, tallies, assurance and fingerprint, and that no refused work remains. " +
    "With --base, checks instead that the branch's own proofs cover every file that it changed. " +
    "It needs no model or network and works in a fresh clone. Exits 0 or 2, and 1 if the branch changed nothing.";
  static override examples = [
    "crucible verify",
    "crucible verify --json",
    "crucible verify --base origin/main --replay",
  ];
  static override flags = {
    base: Flags.string({ description: "Verify the branch's whole change since it left this ref", helpValue: "REF" }),
    replay: Flags.boolean({
      description: "Also run the criteria and the project's checks again. Giving it is consent to their commands",
    }),
  };

  async run(): Promise<VerifyResult> {
    const { flags } = await this.parse(Verify);
    const project = await this.openProject();
    const answer = await (flags.base === undefined
      ? this.ofCurrentRun(project, flags.replay)
      : this.ofBranch(project, flags.base, flags.replay));
    if (!answer.ok) process.exitCode = EXIT_REFUSED;
    return answer;
  }

  private async ofCurrentRun(project: Project, replays: boolean): Promise<VerifyResult> {
    const { run, ...verification } = await verify(project);
    let answer: VerifyResult = verification;
    if (replays && run && verification.ok) {
      const { replayRun } = await import("../workflows/checking/replay.ts");
      answer = await this.replaying(verification, (signal) => replayRun(run, signal), DAMAGE_ADVICE.next);
    }
    this.print(verificationText(answer));
    return answer;
  }

  private async ofBranch(project: Project, ref: string, replays: boolean): Promise<VerifyResult> {
    const { verifyBranch } = await import("../gate/branch/verify-branch.ts");
    const { verification, standing } = await verifyBranch(project, ref);
    let answer = verification;
    if (replays && verification.ok) {
      const { replayBranch } = await import("../workflows/checking/replay.ts");
      answer = await this.replaying(verification, (signal) => replayBranch(project, standing, signal), PROVE_COMMAND);
    }
    this.print(branchText(answer));
    return answer;
  }

  private async replaying<V extends Verification>(
    verification: V,
    replay: (signal: AbortSignal) => Promise<StandalonePass>,
    remedy: string,
  ): Promise<V & VerifyResult> {
    const pass = await interruptible(replay);
    if (pass.results.length > 0) this.print(standalonePassText(pass));
    if (pass.ok) return { ...verification, summary: `${verification.summary} Its checks pass again.`, replay: pass };
    const gaps = pass.results
      .filter(({ status }) => status !== "PASS")
      .map(({ id, reason }): Gap => ({ id, status: "FAIL", citation: "", reason }));
    const summary = "The evidence is whole, but running its checks again does not bear it out.";
    return { ...verification, ok: false, status: "REFUSED", summary, gaps, next: remedy, replay: pass };
  }
}
