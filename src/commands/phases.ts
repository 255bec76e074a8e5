import { existsSync } from "node:fs";
import type { Command } from "@oclif/core";
import type { Report } from "../../machines/schemas/report.ts";
import { rankAlone, type SkillRanking } from "../app/skill-ranking.ts";
import { UserError } from "../errors.ts";
import { currentRun } from "../evidence/current-run.ts";
import { indexAll } from "../evidence/indexes.ts";
import { nextCommand } from "../gate/next-command.ts";
import { publishViews, reportAsVerified } from "../gate/shared-views.ts";
import { type Verification, verify } from "../gate/verify.ts";
import { whileHolding } from "../project/holder.ts";
import { counted, joinLines, listed } from "../text/phrases.ts";
import { printableLine, statusWord } from "../views/terminal.ts";
import { verificationText } from "../views/verdict.ts";
import { answer, invocation, print, projectHere } from "./support/base.ts";
import { drivingCommand, forging } from "./support/driving.ts";
import { attemptFlags, newForge, optionsFrom, taskArg, type TaskFlags, taskFlags } from "./support/forge-flags.ts";

const PHASE_DESCRIPTION =
  "Takes the unfinished run through this phase, with any earlier ones that are still to do, and stops. Given a task, it starts a run.";

/** Takes a forge run through one phase, by its key in the machine, and no further. */
function advance(through: string, task: string | undefined, flags: TaskFlags): Promise<Report> {
  return forging((project) => {
    if (task !== undefined) return { ...newForge(project, task, flags), through };
    const run = currentRun(project);
    const start = `crucible ${invocation.id} "<task>"`;
    if (!run) throw new UserError(`There is no run to advance. Start one with: ${start}`);
    if (run.finished) {
      throw new UserError(
        `Run ${run.id} is already ${run.status}. Go on with \`${nextCommand(run, run.status)}\`, or start another with: ${start}`,
      );
    }
    if (flags.base !== undefined || flags.quick)
      throw new UserError(`--base and --quick belong to a new task: ${start}`);
    return { type: "resume", options: optionsFrom(project, flags), through };
  });
}

/** The command `id`, which does no more than advance a run. */
function phaseCommand(id: string, summary: string, phase = id, description = PHASE_DESCRIPTION): Command.Class {
  return drivingCommand({
    summary,
    description,
    examples: [`crucible ${id} "Add a /healthz endpoint"`, `crucible ${id}`],
    args: { task: taskArg },
    flags: taskFlags,
    run: ({ args, flags }) => advance(phase, args.task, flags),
  });
}

export const codebaseAnalysisCommand = phaseCommand(
  "codebase-analysis",
  "Inventory the repository and find the code that a task concerns",
);

export const documentationResearchCommand = phaseCommand(
  "documentation-research",
  "Find and store the documentation that a task relies on",
);

export const skillEnrichmentCommand = drivingCommand({
  summary: "Rank the installed skills against a task",
  description:
    "Given a task, it starts no run, and exits 2 when fewer than MIN_CANDIDATES (3) skills match. Without one, it takes the unfinished run through this phase.",
  examples: ['crucible skill-enrichment "Add a PostgreSQL migration"', "crucible skill-enrichment"],
  args: { task: taskArg },
  flags: attemptFlags,
  async run({ args, flags }): Promise<Report | SkillRanking> {
    const project = await projectHere();
    if (args.task === undefined && currentRun(project)?.finished === false)
      return advance("skill-enrichment", undefined, flags);
    const ranking = await rankAlone(project, args.task ?? "");
    return answer(ranking, skillRankingText(ranking));
  },
});

export const planningCommand = phaseCommand("planning", "Write and lint a task's plan, and run none of it");

export const oracleReviewCommand = phaseCommand(
  "oracle-review",
  "Run the plan's baseline, and have three auditors review the plan",
  "plan-review",
);

export const planAndExecuteCommand = phaseCommand(
  "plan-and-execute",
  "Plan a task and carry it out, leaving the proof for later",
  "execute",
  "Stops once the change is made and its diff is scanned. It claims no completion: `crucible resume` validates and reviews the work.",
);

export const validationCommand = phaseCommand("validation", "Run the criteria and the validator's probes on the work");

export const evidenceIndexingCommand = drivingCommand({
  summary: "Write README.md and INDEX.md in every evidence folder",
  description: "It starts no run. If one is unfinished, it also takes that run through this phase.",
  examples: ["crucible evidence-indexing"],
  flags: attemptFlags,
  async run({ flags }): Promise<Report | { folders: number; files: number }> {
    const project = await projectHere();
    const totals = await indexAll(project.evidenceRoot);
    const where = printableLine(project.config.evidenceDir);
    print(`Indexed ${counted(totals.files, "file")} in ${counted(totals.folders, "folder")}: ${where}/INDEX.md`);
    return currentRun(project)?.finished === false ? advance("evidence-indexing", undefined, flags) : totals;
  },
});

export const reviewerConsensusCommand = phaseCommand(
  "reviewer-consensus",
  "Have three reviewers judge the work",
  "consensus",
);

export const completionGateCommand = drivingCommand({
  summary: "Finish the run, or work its verdict out again from the journal and the files",
  description:
    "For a finished run it calls no agent, and rewrites report.json and REFUSAL.md to say what the evidence bears out now. Exits 0 when that is COMPLETE, and 2 when it is not or there is no run.",
  examples: ["crucible completion-gate", "crucible completion-gate --json"],
  args: { task: taskArg },
  flags: taskFlags,
  async run({ args, flags }): Promise<Report | (Verification & { overall: "REFUSED" })> {
    if (args.task !== undefined) return advance("completion-gate", args.task, flags);
    const project = await projectHere();
    const { run, ...verification } = await verify(project);
    if (run?.status === "IN_PROGRESS" || run?.status === "HALTED") return advance("completion-gate", undefined, flags);
    if (existsSync(project.evidenceRoot)) {
      await whileHolding(project, "completion-gate", () => publishViews(project, run, verification));
    }
    answer(verification, verificationText(verification));
    return run ? reportAsVerified(run, verification) : { overall: "REFUSED", ...verification };
  },
});

function skillRankingText({ ok, candidates, scanned, skipped, settings, evidence }: SkillRanking): string {
  const count = `${candidates.length} of ${counted(scanned, "installed skill")} matched`;
  const lower = `MIN_CANDIDATES=${candidates.length} crucible skill-enrichment "<task>"`;
  return joinLines(
    candidates.map(
      ({ score, name, overlap }) => `  ${score.toFixed(2)}  ${printableLine(`${name} (${listed(overlap)})`)}`,
    ),
    skipped.length > 0 && `${counted(skipped.length, "file")} could not be ranked. --json says why.`,
    ok ? `${count}.` : `${statusWord("REFUSED")}  ${count}, and the minimum is ${settings.minCandidates}.`,
    `Evidence: ${printableLine(evidence)}`,
    !ok && `Next: install skills that fit, or accept fewer with ${lower}`,
  );
}
