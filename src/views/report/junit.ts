import { bySeverity } from "../../../machines/schemas/verdict.ts";
import { clipped, joinLines } from "../../text/phrases.ts";
import { type Caveat, caveatsOf, judgedBy, remarksOf, whereAndWhen } from "../caveats.ts";
import { checkGroupsOf, type ShownCheck } from "../check-groups.ts";
import type { PanelResult } from "../panels.ts";
import { printableLine } from "../terminal.ts";
import { excerptText } from "./excerpt.ts";
import { type Markup, markup } from "./markup.ts";
import type { ReportData, TaskReport } from "./report-data.ts";

const MOST_OUTPUT = 8000;
const MOST_MESSAGE = 1000;

interface Case {
  name: string;
  outcome: "passed" | "failure" | "skipped";
  message: string;
  output?: string;
}

type Suite = [name: string, cases: Case[]];

/** A case for the verdict, each check and each panel. It is all green only while the verdict stands. */
export function junitReport(data: ReportData): string {
  const { tasks } = data;
  const suites: Suite[] = [
    ["verdict", [verdictCase(data)]],
    ...tasks.flatMap((task, index) => suitesOf(task, index < tasks.length - 1 ? `${task.report.runId}.` : "")),
  ];
  const seconds = tasks.reduce((sum, { report }) => sum + report.usage.total.ms, 0) / 1000;
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="crucible" ${counts(suites.flatMap(([, cases]) => cases))} time="${seconds}">
${suites.map(
  ([name, cases]) => markup`  <testsuite name="crucible.${name}" ${counts(cases)}>
${cases.map((each) => testCase(name, each))}  </testsuite>\n`,
)}</testsuites>\n`.source;
}

function suitesOf(task: TaskReport, prefix: string): Suite[] {
  return [
    ...checkGroupsOf(task.report).map(
      ({ id, checks }): Suite => [prefix + id, checks.map((check) => checkCase(task, check))],
    ),
    [`${prefix}panels`, task.panels.map((panel) => panelCase(task, panel))] satisfies Suite,
  ].filter(([, cases]) => cases.length > 0);
}

function verdictCase({ standing, warnings, caveats, tasks }: ReportData): Case {
  const { ok, status, summary, next } = standing;
  const labelled = ({ label, text }: Caveat): string => `${label}: ${text}`;
  const facts = tasks.flatMap(({ report }) => [
    `run: ${report.runId}, ${whereAndWhen(report)}`,
    `task: ${report.title}`,
    judgedBy(report),
    ...[...caveatsOf(report), ...remarksOf(report)].map(labelled),
  ]);
  return {
    name: "The run is COMPLETE, whole, and about this code",
    outcome: ok && warnings.length === 0 ? "passed" : "failure",
    message: [`${status}:`, ...warnings, summary].join(" "),
    output: joinLines(warnings, caveats.map(labelled), facts, next && `next: ${next}`),
  };
}

function checkCase({ sources }: TaskReport, { id, claim, status, notes, after }: ShownCheck): Case {
  const name = `${id}: ${claim}`;
  const capture = after.capture === undefined ? [] : sources.capture(after.capture);
  if ("problem" in capture) return { name, outcome: "failure", message: capture.problem };
  const outcome = status === "PASS" ? "passed" : status === "FAIL" ? "failure" : "skipped";
  return { name, outcome, message: notes.join(" ") || after.word, output: excerptText(capture, MOST_OUTPUT) };
}

/** Not a case for each vote: the auditors' approval holds with one of them against. */
function panelCase({ sources }: TaskReport, { title, decision, tone, opinions }: PanelResult): Case {
  const output = opinions.flatMap(({ seat, agent, isAgainst, summary, blockers }) => [
    `${seat} (${agent}) is ${isAgainst ? "against" : "in favour"}. ${clipped(summary, MOST_MESSAGE)}`,
    ...blockers.toSorted(bySeverity).map((one) => `  ${one.severity}: ${one.summary} (${sources.label(one.citation)})`),
  ]);
  const outcome = tone === "plain" ? "skipped" : tone === "bad" ? "failure" : "passed";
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
