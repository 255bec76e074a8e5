import { evidenceAudit } from "../../machines/evidence-audit.ts";
import type { Report } from "../../machines/schemas/report.ts";
import { readableRun, refuseIfHeld } from "../app/caller.ts";
import { giveWorkUp, stopProof } from "../session/closing.ts";
import { counted, few, joinLines } from "../text/phrases.ts";
import { printableLine } from "../views/terminal.ts";
import type { EvidenceAuditReport } from "../workflows/evidence-audit.ts";
import { abandonPattern, reopenPattern, unfinishedPattern } from "../workflows/patterns/drive.ts";
import type { PatternReport } from "../workflows/patterns/report.ts";
import { abandonTask } from "../workflows/task/abandon.ts";
import { print, projectHere } from "./support/base.ts";
import { driving, drivingCommand, forging } from "./support/driving.ts";
import { attemptFlags, optionsFrom } from "./support/forge-flags.ts";
import { auditingEvidence, patterning } from "./support/patterns.ts";

export const resumeCommand = drivingCommand({
  summary: "Continue an unfinished run, or prove the code again as it is now",
  description:
    "No finished agent call is repeated. After a refusal or a later edit, a new attempt holds the present code to the same criteria, and has it judged again. Outside a forge, `crucible prove` does all of that. When the newest run is an unfinished review, ship, audit, build or bench, that is the one continued.",
  examples: ["crucible resume", "crucible resume --budget-usd 10", "crucible resume --agent codex"],
  flags: attemptFlags,
  async run({ flags }): Promise<Report | PatternReport | EvidenceAuditReport> {
    const isForForge = [flags.plan, flags.exec, flags["budget-usd"]].some((flag) => flag !== undefined);
    const pattern = isForForge ? undefined : unfinishedPattern(await projectHere());
    const { agent } = flags;
    if (pattern?.workflow.kind === evidenceAudit.kind) return auditingEvidence({ auditId: pattern.id, agent });
    if (pattern) return patterning((project) => reopenPattern(project, pattern.id, agent));
    return forging((project) => ({ type: "resume", options: optionsFrom(project, flags) }));
  },
});

const REASON = "The user gave it up.";
const MOST_LISTED = 10;

export const abandonCommand = drivingCommand({
  summary: "Give up unproven work, an unfinished run or a refused task",
  description:
    "Its evidence and your files stay as they are, and the run before it becomes the current one. A proof that is under way or yet to follow is given up too. Straight after a ship's no-go, it dismisses the confirmed findings.",
  examples: ["crucible abandon"],
  async run(): Promise<{ overall: "ABANDONED"; runId: string; files: string[] }> {
    await stopProof(await projectHere());
    return driving(async (project, { session, by }) => {
      // Only the user may dismiss the findings that hold a ship.
      const pattern = by === "agent" && !unfinishedPattern(project) ? undefined : await abandonPattern(project, REASON);
      if (pattern) {
        const { runId, dismissed } = pattern;
        const text = `Dismissed ${counted(dismissed, "confirmed finding")} of run ${runId}. The next ship examines the code afresh.`;
        print(dismissed > 0 ? text : givenUpText(runId));
        return { overall: "ABANDONED", runId, files: [] };
      }
      const run = readableRun(project);
      if (session) refuseIfHeld(run, session);
      if ((await giveWorkUp(project)) && (!run || run.status === "COMPLETE")) {
        print("No proof will follow. Your files are as they were, and stay unproven.");
        return { overall: "ABANDONED", runId: "", files: [] };
      }
      const { runIds, files } = await abandonTask(project, REASON);
      const left = few(files, MOST_LISTED).map((path) => `  ${printableLine(path)}`);
      const heading = "These stay unproven, and `crucible verify --base` still names them:";
      print(joinLines(runIds.map(givenUpText), left.length > 0 && [heading, left]));
      return { overall: "ABANDONED", runId: runIds[0] ?? "", files };
    });
  },
});

function givenUpText(runId: string): string {
  return `Run ${runId} is abandoned. Your files are as it left them.`;
}
