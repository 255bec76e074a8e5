import type { Command } from "@oclif/core";
import type { Report } from "../../../machines/schemas/report.ts";
import { currentRun } from "../../evidence/current-run.ts";
import { nextCommand } from "../../gate/next-command.ts";
import { UserError } from "../../errors.ts";
import type { Project } from "../../project/project.ts";
import { DrivingCommand } from "./driving.ts";
import { optionsFrom, type TaskFlags, taskArg, taskFlags, taskFrom } from "./forge-flags.ts";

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

/** The command `id`, which does no more than that. */
export function phaseCommand(
  id: string,
  summary: string,
  { phase = id, description = PHASE_DESCRIPTION } = {},
): Command.Class {
  return class Phase extends AdvancingCommand {
    static override summary = summary;
    static override description = description;
    static override examples = [`crucible ${id} "Add a /healthz endpoint"`, `crucible ${id}`];
    static override args = { task: taskArg };
    static override flags = taskFlags;
    protected readonly phase = phase;

    async run(): Promise<Report> {
      const { args, flags } = await this.parse(Phase);
      return this.advance(args.task, flags);
    }
  };
}
