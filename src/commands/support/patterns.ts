import { join, relative } from "node:path";
import type { Project } from "../../project/project.ts";
import { evidenceAuditText } from "../../views/evidence-audit.ts";
import { PATTERN_REPORT, patternFiles, patternText } from "../../views/patterns/report.ts";
import { sarifOf } from "../../views/patterns/sarif.ts";
import { type AuditChoice, auditEvidence, type EvidenceAuditReport } from "../../workflows/evidence-audit.ts";
import { drivePattern } from "../../workflows/patterns/drive.ts";
import type { PatternRun } from "../../workflows/patterns/job.ts";
import { type PatternReport, patternReport } from "../../workflows/patterns/report.ts";
import { exitCodeOf, print } from "./base.ts";
import { driving } from "./driving.ts";
import { writeReportFile } from "./report-file.ts";

/** Drives the run that `open` gives, and ends with its findings or scores. */
export async function patterning(
  open: (project: Project) => Promise<PatternRun>,
  sarif?: string,
): Promise<PatternReport> {
  const run = await driving(async (project, { host }) => {
    const opened = await open(project);
    await drivePattern(opened, host, patternFiles);
    return opened;
  });
  const report = patternReport(run);
  const stored = relative(process.cwd(), join(run.project.root, report.evidence, PATTERN_REPORT));
  print(patternText(report, run.finished ? stored : undefined));
  // A code scanner would read a halted run's few results as the rest having been fixed.
  if (sarif !== undefined && run.finished && report.command !== "bench") {
    await writeReportFile(run.project, sarif, sarifOf(report));
  }
  process.exitCode = exitCodeOf(run.status);
  return report;
}

export async function auditingEvidence(choice: AuditChoice): Promise<EvidenceAuditReport> {
  const report = await driving((project, { host }) => auditEvidence(project, host, choice));
  print(`\n${evidenceAuditText(report)}`);
  process.exitCode = exitCodeOf(report.status);
  return report;
}
