import { join, relative } from "node:path";
import type { PatternReport } from "../../../machines/patterns/report.ts";
import type { EvidenceAuditReport } from "../../workflows/audit/audit.ts";
import type { Host } from "../../workflows/host.ts";
import type { PatternChoices } from "../../workflows/patterns/cast.ts";
import { drivePattern, startPattern } from "../../workflows/patterns/drive.ts";
import type { PatternRun } from "../../workflows/patterns/job.ts";
import { patternReport } from "../../workflows/patterns/report.ts";
import { type TargetFlags, targetOf } from "../../workflows/patterns/target.ts";
import { evidenceAuditText } from "../../views/evidence-audit.ts";
import { PATTERN_REPORT, patternFiles } from "../../views/patterns/files.ts";
import { patternText } from "../../views/patterns/text.ts";
import { sarifOf } from "../../views/patterns/sarif.ts";
import type { Project } from "../../project/project.ts";
import { shellWord } from "../../shell-word.ts";
import { exitCodeOf } from "./base.ts";
import { DrivingCommand } from "./driving.ts";
import { writeReportFile } from "./report-file.ts";

/** A command that drives a pattern from the terminal. */
export abstract class PatternCommand extends DrivingCommand {
  /** Drives the run that `open` gives, and ends with its findings or scores. */
  protected async patterning(open: (project: Project) => Promise<PatternRun>, sarif?: string): Promise<PatternReport> {
    const run = await this.driving(async (project, host) => {
      const opened = await open(project);
      await drivePattern(opened, host, patternFiles);
      return opened;
    });
    const report = patternReport(run);
    const stored = relative(process.cwd(), join(run.project.root, report.evidence, PATTERN_REPORT));
    this.print(patternText(report, run.finished ? stored : undefined));
    // A code scanner would read a halted run's few results as the rest having been fixed.
    if (sarif !== undefined && run.finished && report.command !== "bench") {
      await writeReportFile(run.project, sarif, sarifOf(report));
    }
    process.exitCode = exitCodeOf(run.status);
    return report;
  }

  protected async auditingEvidence(
    work: (project: Project, host: Host) => Promise<EvidenceAuditReport>,
  ): Promise<EvidenceAuditReport> {
    const report = await this.driving(work);
    this.print(evidenceAuditText(report));
    process.exitCode = exitCodeOf(report.status);
    return report;
  }

  protected examining(
    command: "review" | "ship" | "audit",
    given: TargetFlags & PatternChoices & { sarif?: string },
  ): Promise<PatternReport> {
    const again = ["crucible", command, ...this.argv].map(shellWord).join(" ");
    return this.patterning(
      async (project) => startPattern(project, { command, again, target: await targetOf(project, given) }, given),
      given.sarif,
    );
  }
}
