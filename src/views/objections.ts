import type { Refusal } from "../../machines/forge/records.ts";
import type { Report } from "../../machines/schemas/report.ts";
import { bySeverity } from "../../machines/schemas/verdict.ts";
import { parseCitation } from "../gate/citations.ts";
import { roleName } from "./panels.ts";
import type { Tone } from "./terminal.ts";

/** One thing that is held against the work. */
export interface Objection {
  /** A check's id, or a severity and who found it. */
  subject: string;
  text: string;
  citation: string;
  tone: Tone;
}

/** The gravest first: critical blockers, failed checks, then the other blockers. */
export function objectionsOf({ gaps, blockers }: Pick<Refusal, "gaps" | "blockers">, report: Report): Objection[] {
  const critical = blockers.filter(({ severity }) => severity === "critical");
  const others = blockers.filter(({ severity }) => severity !== "critical");
  return [
    ...findingsAsObjections(critical, report),
    ...gaps.map(({ id, reason, citation }): Objection => ({ subject: id, text: reason, citation, tone: "bad" })),
    ...findingsAsObjections(others, report),
  ];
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
  const findings = report.findings
    .filter(({ summary }) => !refused.has(summary))
    .map((finding) => {
      const probe = report.probes.find(
        ({ ruling, citations }) =>
          ruling?.ruling === "minor" && citations.includes(parseCitation(finding.citation).path),
      );
      return probe
        ? { ...finding, summary: `${finding.summary.replace(/[^.!?]$/, "$&.")} ${failureOfProbe(probe)}` }
        : finding;
    });
  return findingsAsObjections(findings, report);
}

export function failureOfProbe({ id, claim, regression }: Report["probes"][number]): string {
  return `An extra check, “${claim}” (${id}), failed${regression ? ", though it passed before the change" : ""}.`;
}
