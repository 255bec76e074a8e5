import { Flags } from "@oclif/core";
import { RefusedPlanError } from "../../workflows/checking/check.ts";
import type { StandalonePass } from "../../workflows/checking/standalone-pass.ts";
import { DamagedEvidenceError } from "../../evidence/journal.ts";
import { standalonePassText } from "../../views/standalone-pass.ts";
import type { Project } from "../../project/project.ts";
import { CrucibleCommand, EXIT_REFUSED } from "./base.ts";
import { interruptible } from "./interruptible.ts";

export const planFlag = Flags.string({
  description: "Run this plan's criteria in place of the current run's, and consent to its commands",
  helpValue: "FILE",
});

/** A command that runs criteria outside any run. */
export abstract class CheckingCommand extends CrucibleCommand {
  protected async checking<Pass extends StandalonePass>(
    work: (project: Project, signal: AbortSignal) => Promise<Pass>,
  ): Promise<Pass> {
    const project = await this.openProject();
    const pass = await interruptible((signal) => work(project, signal));
    this.print(standalonePassText(pass));
    if (!pass.ok) process.exitCode = EXIT_REFUSED;
    return pass;
  }

  protected override async catch(error: Error): Promise<void> {
    await super.catch(error);
    if (error instanceof RefusedPlanError || error instanceof DamagedEvidenceError) process.exitCode = EXIT_REFUSED;
  }
}
