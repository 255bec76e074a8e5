import { readableRun, refuseIfHeld } from "../app/caller.ts";
import { giveWorkUp, stopProof } from "../session/closing.ts";
import { counted, few, printableLine } from "../views/terminal.ts";
import { abandonPattern, unfinishedPattern } from "../workflows/patterns/unfinished.ts";
import { type Abandoned, abandonTask } from "../workflows/task/abandon.ts";
import { DrivingCommand } from "./support/driving.ts";

const REASON = "The user gave it up.";
const MOST_LISTED = 10;

export default class Abandon extends DrivingCommand {
  static override summary = "Give up the unfinished run, or close a refused task";
  static override description =
    "Its evidence and your files stay as they are, and the run before it becomes the current one. A proof that is under way or yet to follow is given up too. Straight after a ship's no-go, it dismisses the confirmed findings.";
  static override examples = ["crucible abandon"];

  async run(): Promise<{ overall: "ABANDONED"; runId: string; files: string[] }> {
    await this.parse(Abandon);
    await stopProof(await this.openProject());
    return this.driving(async (project, _, { session, by }) => {
      // Only the user may dismiss the findings that hold a ship.
      const pattern = by === "agent" && !unfinishedPattern(project) ? undefined : await abandonPattern(project, REASON);
      if (pattern) {
        this.print(patternText(pattern));
        return { overall: "ABANDONED", runId: pattern.runId, files: [] };
      }
      const run = readableRun(project);
      if (session) refuseIfHeld(run, session);
      if ((await giveWorkUp(project)) && (!run || run.status === "COMPLETE")) {
        this.print("No proof will follow. Your files are as they were, and stay unproven.");
        return { overall: "ABANDONED", runId: "", files: [] };
      }
      const abandoned = await abandonTask(project, REASON);
      this.print(abandonedText(abandoned));
      return { overall: "ABANDONED", runId: abandoned.runIds[0] ?? "", files: abandoned.files };
    });
  }
}

function givenUpText(runId: string): string {
  return `Run ${runId} is abandoned. Your files are as it left them.`;
}

function patternText({ runId, dismissed }: { runId: string; dismissed: number }): string {
  if (dismissed === 0) return givenUpText(runId);
  return `Dismissed ${counted(dismissed, "confirmed finding")} of run ${runId}. The next ship examines the code afresh.`;
}

function abandonedText({ runIds, files }: Abandoned): string {
  const left = few(files.map(printableLine), MOST_LISTED).map((path) => `  ${path}`);
  return [
    ...runIds.map(givenUpText),
    ...(left.length > 0 ? ["These stay unproven, and `crucible verify --base` still names them:", ...left] : []),
  ].join("\n");
}
