import type { Report } from "../../machines/schemas/report.ts";
import { currentRun } from "../evidence/current-run.ts";
import { indexAll } from "../evidence/indexes.ts";
import { counted, printableLine } from "../views/terminal.ts";
import { attemptFlags } from "./support/forge-flags.ts";
import { AdvancingCommand } from "./support/phase.ts";

export default class EvidenceIndexing extends AdvancingCommand {
  static override summary = "Write README.md and INDEX.md in every evidence folder";
  static override description = "It starts no run. If one is unfinished, it also takes that run through this phase.";
  static override examples = ["crucible evidence-indexing"];
  static override flags = attemptFlags;
  protected readonly phase = "evidence-indexing";

  async run(): Promise<Report | { folders: number; files: number }> {
    const { flags } = await this.parse(EvidenceIndexing);
    const project = await this.openProject();
    const totals = await indexAll(project.evidenceRoot);
    const where = printableLine(project.config.evidenceDir);
    this.print(`Indexed ${counted(totals.files, "file")} in ${counted(totals.folders, "folder")}: ${where}/INDEX.md`);
    return currentRun(project)?.finished === false ? this.advance(undefined, flags) : totals;
  }
}
