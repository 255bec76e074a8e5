import type { Log, Result } from "sarif";
import type { JudgedFinding } from "../../../machines/patterns/search.ts";
import type { FindingsReport } from "../../workflows/patterns/report.ts";

const LEVELS = { critical: "error", major: "warning", minor: "note" } as const;

/** A refuted finding is left out: most viewers would show it as an open alert, suppressed or not. */
const RULES = {
  confirmed: "A defect that no verifier could refute",
  disputed: "A possible defect on which the verifiers differ",
  unverified: "A possible defect that no verifier checked",
} as const;

/** A finished run's findings as SARIF 2.1.0. */
export function sarifOf(report: FindingsReport): string {
  const standings = Object.keys(RULES) as (keyof typeof RULES)[];
  const rules = standings.map((id) => ({ id, shortDescription: { text: RULES[id] } }));
  const notifications = report.warnings.map((text) => ({ level: "warning" as const, message: { text: plain(text) } }));
  const log: Log = {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: { driver: { name: "Crucible", rules } },
        automationDetails: { id: `crucible/${report.command}/${report.runId}` },
        invocations: [{ executionSuccessful: true, toolExecutionNotifications: notifications }],
        results: standings.flatMap((standing) => report[standing].map((finding) => resultOf(standing, finding))),
      },
    ],
  };
  return `${JSON.stringify(log, null, 2)}\n`;
}

function resultOf(ruleId: string, { id, file, line, severity, title, detail, verdicts }: JudgedFinding): Result {
  const artifactLocation = { uri: file.split("/").map(encodeURIComponent).join("/"), uriBaseId: "%SRCROOT%" };
  return {
    ruleId,
    level: LEVELS[severity],
    message: { text: plain([title, detail].filter(Boolean).join("\n\n")) },
    locations: [{ physicalLocation: { artifactLocation, region: { startLine: line } } }],
    partialFingerprints: { "crucibleFindingId/v1": id },
    properties: { severity, verdicts },
  };
}

/** In a SARIF message, `[text](target)` is a link and `{0}` a placeholder. */
function plain(text: string): string {
  return text.replace(/\[([^[\]]*)\](?=\()/g, "\\[$1\\]").replace(/\{\d+\}/g, "{$&}");
}
