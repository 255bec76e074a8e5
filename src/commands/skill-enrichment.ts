import type { Report } from "../../machines/schemas/report.ts";
import { type SkillRanking, rankAlone } from "../app/skill-ranking.ts";
import { currentRun } from "../evidence/current-run.ts";
import { skillRankingText } from "../views/skill-ranking.ts";
import { EXIT_REFUSED } from "./support/base.ts";
import { attemptFlags, taskArg } from "./support/forge-flags.ts";
import { AdvancingCommand } from "./support/phase.ts";

export default class SkillEnrichment extends AdvancingCommand {
  static override summary = "Rank the installed skills against a task";
  static override description =
    "Given a task, it starts no run, and exits 2 when fewer than MIN_CANDIDATES (3) skills match. Without one, it takes the unfinished run through this phase.";
  static override examples = ['crucible skill-enrichment "Add a PostgreSQL migration"', "crucible skill-enrichment"];
  static override args = { task: taskArg };
  static override flags = attemptFlags;
  protected readonly phase = "skill-enrichment";

  async run(): Promise<Report | SkillRanking> {
    const { args, flags } = await this.parse(SkillEnrichment);
    const project = await this.openProject();
    if (args.task === undefined && currentRun(project)?.finished === false) return this.advance(undefined, flags);
    const ranking = await rankAlone(project, args.task ?? "");
    this.print(skillRankingText(ranking));
    if (!ranking.ok) process.exitCode = EXIT_REFUSED;
    return ranking;
  }
}
