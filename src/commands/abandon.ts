import { readableRun, refuseIfHeld } from "../app/caller.ts";
import { abandon } from "../workflows/task/continuation.ts";
import { unfinishedPattern } from "../workflows/patterns/unfinished.ts";
import { DrivingCommand } from "./support/driving.ts";

export default class Abandon extends DrivingCommand {
  static override summary = "Give up the unfinished run";
  static override description =
    "Its evidence and your files stay as they are. The run before it becomes the current one.";
  static override examples = ["crucible abandon"];

  async run(): Promise<{ overall: string; runId: string }> {
    await this.parse(Abandon);
    const run = await this.driving(async (project, _, { session }) => {
      if (session) refuseIfHeld(readableRun(project), session);
      const reason = "The user gave it up.";
      const pattern = unfinishedPattern(project);
      await pattern?.append({ event: { type: "run.abandoned", reason } });
      return pattern ?? abandon(project, reason);
    });
    this.print(`Run ${run.id} is abandoned. Your files are as it left them.`);
    return { overall: run.status, runId: run.id };
  }
}
