import type { Gap } from "../../machines/forge/records.ts";
import { listed } from "../../machines/project-checks.ts";
import type { Report } from "../../machines/schemas/report.ts";
import { bySeverity } from "../../machines/schemas/verdict.ts";
import { parseCitation } from "../gate/citations.ts";
import { roleName } from "./panels.ts";
import type { Tone } from "./terminal.ts";

/** One thing that is held against the work. */
export interface Objection {
  /** A check's claim, or a severity and who found it. */
  subject: string;
  text: string;
  citation: string;
  /** What shows the defect. */
  command?: string;
  tone: Tone;
}

/** The gravest first: critical blockers, failed checks, then the other blockers. One that a script showed has that script. */
export function objectionsOf(report: Report, { refusal }: Pick<Report, "refusal"> = report): Objection[] {
  const { gaps = [], blockers = [] } = refusal ?? {};
  const shows = ({ id, claim }: Gap, { text }: Objection): boolean =>
    report.blockerChecks.some((check) => check.id === id) && claim?.endsWith(text) === true;
  const found = findingsAsObjections(blockers, report);
  for (const objection of found) objection.command = gaps.find((gap) => shows(gap, objection))?.command;
  const critical = blockers.filter(({ severity }) => severity === "critical").length;
  const others = gaps.filter((gap) => !found.some((objection) => shows(gap, objection)));
  return found.toSpliced(critical, 0, ...gapsAsObjections(others));
}

export function gapsAsObjections(gaps: readonly Gap[]): Objection[] {
  return gaps.map(({ id, claim = id, reason: text, ...gap }) => ({ ...gap, subject: claim, text, tone: "bad" }));
}

export function uncheckedOf(report: Report): Objection[] {
  return report.unchecked.map(({ role, summary: text, citation }) => ({
    subject: `${roleName(role, report).replace("Judge", "The judge")} saw no check run this`,
    text,
    citation,
    tone: "plain",
  }));
}

export function findingsAsObjections(findings: Report["findings"], report: Report): Objection[] {
  return findings.toSorted(bySeverity).map(({ role, severity, summary, citation }) => ({
    subject: `${roleName(role, report)} (${severity})`,
    text: summary,
    citation,
    tone: severity === "minor" ? "warn" : "bad",
  }));
}

/** What was found and did not refuse the work, less what the refusal already lists. */
export function minorFindingsOf(report: Report): Objection[] {
  const refused = new Set(report.refusal?.blockers.map(({ summary }) => summary));
  const findings = report.findings.filter(({ summary }) => !refused.has(summary));
  const withProbe = (objection: Objection): Objection => {
    const { path } = parseCitation(objection.citation);
    const probe = report.probes.find(({ ruling, citations }) => ruling?.ruling === "minor" && citations.includes(path));
    if (!probe) return objection;
    return { ...objection, text: `${objection.text.replace(/[^.!?]$/, "$&.")} ${failureOfProbe(probe)}` };
  };
  return [...findingsAsObjections(findings, report).map(withProbe), ...report.projectChecks.flatMap(idleTests)];
}

function idleTests({ passOnOldCode: tests }: Report["projectChecks"][number]): Objection[] {
  if (!tests) return [];
  const text = `${listed(tests).replace(" ", " new ")} ${tests.count === 1 ? "passes" : "pass"} on the old code too.`;
  return [{ subject: "Guards nothing", text, citation: "", tone: "warn" }];
}

export function failureOfProbe({ claim, regression }: Report["probes"][number]): string {
  return `An extra check, “${claim}”, failed${regression ? ", though it passed before the change" : ""}.`;
}
