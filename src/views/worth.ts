import type { Refusal } from "../../machines/forge/records.ts";
import type { Report, Usage } from "../../machines/schemas/report.ts";
import { counted, dollars, listed } from "./terminal.ts";

/** The other refusals find fault with a plan, a setting or the evidence, and not with the work. */
const CAUSES_IN_THE_WORK: Refusal["cause"][] = ["diff", "checks", "criteria", "probe", "panel"];

/** What the runs that are kept in a checkout add up to. */
export interface Worth {
  /** A renewal proves nothing new, and is not counted. */
  proofs: number;
  defectsCaught: number;
  /** Those whose task then completed on other code. */
  defectsMended: number;
  calls: number;
  costUsd: number;
}

/** `usages` are of the runs of every kind. A task's defect counts once, however many attempts it refused. */
export function worthOf(reports: Report[], usages: Usage[]): Worth {
  const [caught, mended] = [new Set<string>(), new Set<string>()];
  for (const report of reports) {
    const attempts = [...report.earlierAttempts, report];
    for (const { refusal, tree } of attempts) {
      const [gap, blocker] = [refusal?.gaps[0], refusal?.blockers[0]];
      if (!refusal || !CAUSES_IN_THE_WORK.includes(refusal.cause) || !(gap ?? blocker)) continue;
      const defect = `${attempts[0]?.runId} ${gap?.id ?? blocker?.summary}`;
      caught.add(defect);
      if (report.overall === "COMPLETE" && report.tree !== tree) mended.add(defect);
    }
  }
  return {
    proofs: reports.filter(({ overall, renews }) => overall === "COMPLETE" && !renews).length,
    defectsCaught: caught.size,
    defectsMended: mended.size,
    calls: usages.reduce((sum, { calls }) => sum + calls, 0),
    costUsd: usages.reduce((sum, { costUsd }) => sum + costUsd, 0),
  };
}

export function worthText({ proofs, defectsCaught, defectsMended, calls, costUsd }: Worth): string {
  const defects =
    defectsCaught > 0 ? `${counted(defectsCaught, "defect")} caught and ${defectsMended} mended` : "no defect caught";
  const cost = listed(counted(calls, "agent call"), costUsd > 0 && dollars(costUsd));
  return `In all: ${counted(proofs, "proof")}, ${defects}. Cost: ${cost}.`;
}
