import { Args, Flags } from "@oclif/core";
import type { Report } from "../../machines/schemas/report.ts";
import { clearForPublishing } from "../app/publishing.ts";
import { UserError } from "../errors.ts";
import type { Publication } from "../guard/publications.ts";
import { conclusionOf, publishingConclusion } from "../views/session-conclusion.ts";
import { DrivingCommand, notesOn } from "./support/driving.ts";
import { hookCall, tellHook } from "./support/hook-call.ts";
import { attemptFlags, optionsFrom } from "./support/forge-flags.ts";

const { exec: _, ...provingFlags } = attemptFlags;

export default class Prove extends DrivingCommand {
  static override summary = "Judge work that is already done";
  static override description =
    "By default that is whatever no proof covers since the session's mark, or else since the branch left the trunk; on the trunk, the uncommitted change. " +
    "After a refused prove, with no task or the same one, it makes the next attempt. " +
    "Exits 0 when the run is COMPLETE, 2 when it is REFUSED, 3 when it is HALTED and can be resumed, and 1 on bad input or with nothing to prove.";
  static override examples = ['crucible prove "Fix the date parser"', "crucible prove", "crucible prove --base v1.4.0"];
  static override args = {
    task: Args.string({
      description: "What the work was meant to do. By default the conversation says, or the commits' messages",
      ignoreStdin: true,
    }),
  };
  static override flags = {
    ...provingFlags,
    plan: Flags.string({
      description: "Use this plan in place of the prover, and consent to its commands",
      helpValue: "FILE",
    }),
    base: Flags.string({
      description: "Judge the change since this commit, or since HEAD left this branch",
      helpValue: "REF",
    }),
  };

  async run(): Promise<Report | undefined> {
    const { args, flags } = await this.parse(Prove);
    const publication = hookCall()?.publication;
    if (publication) return this.beforePublishing(publication);
    const { base } = flags;
    const report = await this.proving((project) => ({
      type: "prove",
      task: args.task ?? "",
      options: optionsFrom(project, flags),
      base,
    }));
    if (report.overall !== "NOTHING_TO_PROVE") return report;
    throw new UserError(
      "There is nothing to prove: no file has changed that a proof does not cover. To judge commits, give --base REF.",
    );
  }

  private async beforePublishing(publication: Publication): Promise<undefined> {
    const { outcome, obstacle } = await this.driving((project, _, caller) =>
      clearForPublishing(project, publication, caller),
    );
    const proof = outcome && conclusionOf(outcome, await notesOn(outcome));
    await tellHook(publishingConclusion(proof, obstacle));
  }
}
