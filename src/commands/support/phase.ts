import type { Interfaces } from "@oclif/core";
import type { Report } from "../../../machines/schemas/report.ts";
import { phasesOf } from "../../../machines/workflow.ts";
import { carryOn, type Outcome, resume } from "../../workflows/task/continuation.ts";
import { wantsThrough } from "../../workflows/forge/phases.ts";
import { startTask } from "../../workflows/task/start.ts";
import type { Host } from "../../workflows/host.ts";
import { currentRun, type ForgeState } from "../../evidence/current-run.ts";
import { nextCommand } from "../../gate/next-command.ts";
import { few } from "../../views/terminal.ts";
import { UserError } from "../../errors.ts";
import type { Project } from "../../project/project.ts";
import { DrivingCommand } from "./driving.ts";
import { optionsFrom, taskArg, taskFlags, taskFrom } from "./forge-flags.ts";

type TaskFlags = Partial<Interfaces.InferredFlags<typeof taskFlags>>;

const MOST_LISTED = 12;

const PHASE_DESCRIPTION =
  "Takes the unfinished run through this phase, with any earlier ones that are still to do, and stops. Given a task, it starts a run.";

/** A command that takes a forge run through one phase and no further. */
export abstract class AdvancingCommand extends DrivingCommand {
  /** The key of the phase in the forge machine. */
  protected abstract readonly phase: string;

  protected advance(task: string | undefined, flags: TaskFlags): Promise<Report> {
    return this.forging(async (project, host) => {
      const limited = { ...host, wants: wantsThrough(this.phase) };
      const outcome = await (task === undefined
        ? this.continueRun(project, flags, limited)
        : carryOn(await startTask(project, taskFrom(project, task, flags), limited), limited));
      return outcome.run.status === "IN_PROGRESS" ? { ...outcome, note: stopNote(outcome.run, this.phase) } : outcome;
    });
  }

  private continueRun(project: Project, flags: TaskFlags, host: Host): Promise<Outcome> {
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
    return resume(project, optionsFrom(project, flags), host);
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

function stopNote({ snapshot, lines, artifacts }: ForgeState, phaseKey: string): string {
  const phase = phasesOf(snapshot.machine).find(({ key }) => key === phaseKey);
  const written = lines.flatMap((line) => (line.phase === phaseKey ? Object.keys(line.artifacts ?? {}) : []));
  const produced = [...new Set(written)].filter((path) => artifacts.has(path));
  return [
    `The run is through phase ${phase?.number}, ${phase?.title}${produced.length > 0 ? ", which produced:" : "."}`,
    ...few(produced, MOST_LISTED).map((path) => `  ${path}`),
    "It has no verdict yet.",
  ].join("\n");
}
