import type { Report } from "../../../machines/schemas/report.ts";
import { assuranceLabel, type PanelResult } from "../panels.ts";
import { clipped, printableLine } from "../terminal.ts";
import { backendName, type Dossier, type RunRecord } from "./dossier.ts";
import { type Markup, markup } from "./markup.ts";
import { excerptOf } from "./sources.ts";

const MOST_OUTPUT = 8000;
const MOST_MESSAGE = 1000;

interface Case {
  name: string;
  outcome: "passed" | "failure" | "skipped";
  message: string;
  output?: string;
}

/** A case for the verdict, each criterion, each probe and each panel. It is all green only while the verdict stands. */
export function junitReport(dossier: Dossier): string {
  const { record } = dossier;
  const suites = Object.entries({
    verdict: [verdictCase(dossier)],
    criteria: record?.report.msc.map((criterion) => checkCase(record, criterion)) ?? [],
    probes: record?.report.probes.map((probe) => checkCase(record, probe)) ?? [],
    panels: record?.panels.map(panelCase) ?? [],
  }).filter(([, cases]) => cases.length > 0);
  const seconds = (record?.report.usage.total.ms ?? 0) / 1000;
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="crucible" ${counts(suites.flatMap(([, cases]) => cases))} time="${seconds}">
${suites.map(
  ([name, cases]) => markup`  <testsuite name="crucible.${name}" ${counts(cases)}>
${cases.map((each) => testCase(name, each))}  </testsuite>\n`,
)}</testsuites>\n`.source;
}

function verdictCase({ standing, warnings, record }: Dossier): Case {
  const { ok, status, summary, runId, next } = standing;
  const assurance = record && assuranceLabel(record.report);
  const facts = Object.entries({ run: runId, assurance, next }).filter(([, value]) => value !== undefined);
  return {
    name: "The run is COMPLETE, whole, and about this code",
    outcome: ok && warnings.length === 0 ? "passed" : "failure",
    message: [`${status}:`, ...warnings, summary].join(" "),
    output: [...warnings, ...facts.map(([name, value]) => `${name}: ${value}`)].join("\n"),
  };
}

function checkCase({ sources }: RunRecord, { id, claim, status, reason, citations }: Report["probes"][number]): Case {
  const name = `${id}: ${claim}`;
  const capture = citations[0] === undefined ? undefined : excerptOf(sources.artifact(citations[0]), MOST_OUTPUT);
  if (capture && "problem" in capture) return { name, outcome: "failure", message: capture.problem };
  const output = capture?.lines.map(({ text }) => text).join("\n");
  const cut = capture?.omitted ? `\n[${capture.omitted} more lines in ${citations[0]}]` : "";
  const outcome = status === "PASS" ? "passed" : status === "FAIL" ? "failure" : "skipped";
  const message = status === "OVERRULED" ? "The oracles found this probe wrong." : reason || "It was not run.";
  return { name, outcome, message, output: output && output + cut };
}

/** Not a case for each seat: a quorum holds with one oracle against. */
function panelCase({ title, decision, holds, votes }: PanelResult): Case {
  const output = votes.flatMap(({ role, backend, verdict, summary, blockers }) => [
    `${role}: ${verdict}, by ${backendName(backend)}. ${clipped(summary, MOST_MESSAGE)}`,
    ...blockers.map((blocker) => `  ${blocker.severity}: ${blocker.summary} (${blocker.citation})`),
  ]);
  const outcome = holds === undefined ? "skipped" : holds ? "passed" : "failure";
  return { name: title, outcome, message: decision, output: clipped(output.join("\n"), MOST_OUTPUT) };
}

function counts(cases: readonly Case[]): Markup {
  const count = (wanted: Case["outcome"]): number => cases.filter(({ outcome }) => outcome === wanted).length;
  return markup`tests="${cases.length}" failures="${count("failure")}" errors="0" skipped="${count("skipped")}"`;
}

function testCase(suite: string, { name, outcome, message, output }: Case): Markup {
  const line = (text: string): string => clipped(printableLine(text), MOST_MESSAGE);
  return markup`    <testcase classname="crucible.${suite}" name="${line(name)}">${[
    outcome === "failure" && markup`<failure message="${line(message)}">${output}</failure>`,
    outcome === "skipped" && markup`<skipped message="${line(message)}"/>`,
    outcome !== "failure" && output && markup`<system-out>${output}</system-out>`,
  ]}</testcase>\n`;
}
