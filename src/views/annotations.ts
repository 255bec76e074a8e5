// GitHub's workflow commands, which put a remark on a line of the pull request's diff.
import { clipped, present } from "../text/phrases.ts";
import { minorFindingsOf, type Objection, objectionsOf } from "./objections.ts";
import type { ReportData, TaskReport } from "./report/report-data.ts";
import { printable } from "./terminal.ts";

const LONGEST_MESSAGE = 2000;

/** An error for each thing that stands in the way, and a warning for each finding. GitHub shows the first ten of each. */
export function annotationsOf({ standing, tasks }: ReportData): string[] {
  return present(
    tasks.map((task) => [
      objectionsOf(task.report).map((blocker) => ofObjection("error", blocker, task, task === tasks.at(-1))),
      minorFindingsOf(task.report).map((finding) => ofObjection("warning", finding, task, task === tasks.at(-1))),
    ]),
    !standing.ok && command("error", { title: `Crucible: ${standing.status}` }, standing.summary),
    standing.gaps.map(({ citation, claim, reason }) => command("error", { file: citation, title: claim }, reason)),
  );
}

/** The lines that an earlier task cited may have moved since. */
function ofObjection(level: string, objection: Objection, { sources }: TaskReport, hasLines: boolean): string {
  const { subject, text, citation, command: script } = objection;
  const place = sources.placeInCode(citation);
  const lines = hasLines ? place?.lines : undefined;
  const properties = { file: place?.path, line: lines?.from, endLine: lines?.to, title: clipped(subject, 200) };
  return command(level, properties, script ? `${text}\n\nTo see it:\n${script}` : text);
}

function command(level: string, properties: Record<string, string | number | undefined>, message: string): string {
  const pairs = Object.entries(properties).filter(([, value]) => value);
  const stated = pairs.map(([name, value]) => `${name}=${escaped(String(value), /[%\n:,]/g)}`);
  return `::${level} ${stated.join(",")}::${escaped(clipped(message, LONGEST_MESSAGE), /[%\n]/g)}`;
}

function escaped(text: string, special: RegExp): string {
  return printable(text).replace(special, encodeURIComponent);
}
