import type { Interfaces } from "@oclif/core";
import type { Report } from "../../../machines/schemas/report.ts";
import { currentRun } from "../../evidence/current-run.ts";
import { nextCommand } from "../../gate/next-command.ts";
import { UserError } from "../../errors.ts";
import type { Project } from "../../project/project.ts";
import { DrivingCommand } from "./driving.ts";
import { optionsFrom, taskArg, taskFlags, taskFrom } from "./forge-flags.ts";

type TaskFlags = Partial<Interfaces.InferredFlags<typeof taskFlags>>;

const PHASE_DESCRIPTION =
  "Takes the unfinished run through this phase, with any earlier ones that are still to do, and stops. Given a task, it starts a run.";

/** A command that takes a forge run through one phase and no further. */
export abstract class AdvancingCommand extends DrivingCommand {
  /** The key of the phase in the forge machine. */
  protected abstract readonly phase: string;

  protected advance(task: string | undefined, flags: TaskFlags): Promise<Report> {
    const through = this.phase;
    return this.forging((project) => {
      if (task !== undefined) return { type: "forge", ...taskFrom(project, task, flags), through };
      this.requireOpenRun(project, flags);
      return { type: "resume", options: optionsFrom(project, flags), through };
    });
  }

  private requireOpenRun(project: Project, flags: TaskFlags): void {
    const run = currentRun(project);
    const start = `crucible ${this.id} "<task>"`;
    if (!run) throw new UserError(`There is no run to advance. Start one with: ${start}`);
    if (run.finished) {
      throw new UserError(
        `Run ${run.id} is already ${run.status}. Go on with \`${nextCommand(run, run.status)}\`, or start another with: ${start}`,
      );
    }
    if (flags.base !== undefined || flags.quick)
      throw new UserError(`--base and --quick belong to a new task: ${start}`);
  }
}

export abstract class PhaseCommand extends AdvancingCommand {
  // oclif stops looking for inherited settings at a class that has none, and would leave --json out of the help.
  static override enableJsonFlag = true;
  static override description = PHASE_DESCRIPTION;
  static override args = { task: taskArg };
  static override flags = taskFlags;

  async run(): Promise<Report> {
    const { args, flags } = await this.parse(PhaseCommand);
    return this.advance(args.task, flags);
  }
}
