import { dissents } from "../../../machines/tallies.ts";
import { artifactPath, PLACES } from "../../evidence/layout.ts";
import { countRows, type FilePatch } from "../../git/patch-rows.ts";
import { code, fenced, inline, table } from "../../text/markdown.ts";
import { type CheckGroup, type CheckSide, checkGroupsOf } from "../check-groups.ts";
import { findingsAsObjections, minorFindingsOf, type Objection, objectionsOf } from "../objections.ts";
import { agentName, assuranceLabel, opinionsOf, roleName, unfilledNote } from "../panels.ts";
import { clipped, counted, few, listed, printable, type Tone } from "../terminal.ts";
import { type Caveat, caveatsOf, costOf, judgedBy, whereAndWhen } from "../caveats.ts";
import { amendmentLines } from "./amendment-lines.ts";
import { attemptsOf } from "./attempts.ts";
import { excerptText } from "./excerpt.ts";
import { GLOSSARY, headlineOf, type ReportData, type TaskReport, titleOf } from "./report-data.ts";

/** GitHub takes 65,536 characters in a comment, and a character is at least a byte. */
const MOST_BYTES = 65_000;
/** Where GitHub would notify someone, or make a link to an issue or a site. A backslash does not stop it. */
const AUTOLINK = /@|#(?=\d)|\bGH-(?=\d)|:(?=\/\/)|\bwww(?=\.)/gi;
const WORD_JOINER = "\u2060";
const MARKS: Record<Tone, string> = { good: "✅ ", bad: "❌ ", warn: "⚠️ ", plain: "" };
const MOST_CAPTURES = 5;
const MOST_WARNINGS = 15;

/** How many items a list may have, and how many characters each text. */
interface MarkdownLimits {
  items: number;
  text: number;
  /** Tasks are dropped only once nothing else is left to drop. */
  tasks: number;
}

export function markdownReport(data: ReportData): string {
  for (let limits = { items: 200, text: 2000, tasks: data.tasks.length }; ; ) {
    const report = `${blocksOf(data, limits).filter(Boolean).join("\n\n")}\n`;
    if (Buffer.byteLength(report) <= MOST_BYTES) return report;
    limits = {
      items: Math.floor(limits.items * 0.7),
      text: Math.max(100, Math.floor(limits.text * 0.6)),
      tasks: Math.floor(limits.tasks * (limits.items > 0 ? 1 : 0.7)),
    };
  }
}

function blocksOf(data: ReportData, limits: MarkdownLimits): string[] {
  const { standing, warnings, tasks } = data;
  const { status, caveats, tone } = headlineOf(data);
  const opening = [
    `## ${MARKS[standing.ok ? tone : "bad"]}Crucible: ${listed(status, caveats)}`,
    alert(
      "CAUTION",
      few(warnings, MOST_WARNINGS).map((warning) => text(warning, { text: Math.max(300, limits.text) })),
      "\n>\n",
    ),
    text(standing.summary, limits),
    caveatBlock(data.caveats, limits),
    standing.next ? `**Next:** ${literal(standing.next)}` : "",
  ];
  const closing = `---\n${GLOSSARY} Check this report with \`crucible verify\`; \`crucible report --format html\` has the output, the screenshots and the diff.`;
  const [only] = tasks.length === 1 ? tasks : [];
  if (only) return [...opening, ...trust(only, limits), ...details(only, limits), closing];
  const each = tasks.slice(tasks.length - limits.tasks).flatMap((task) => {
    const { overall } = task.report;
    const more =
      limits.items > 0 ? folded("Checks, reviews and changes", details(task, limits), overall !== "COMPLETE") : [];
    return [`### ${task.label}: ${overall.replace("_", " ")}`, ...trust(task, limits), ...more];
  });
  return [
    ...opening,
    tasks.length > 0 ? `**${text(titleOf(data), limits)}**` : "",
    ...each,
    leftOutNote(tasks, { items: limits.tasks }),
    closing,
  ];
}

function text(words: string, limits: Pick<MarkdownLimits, "text">): string {
  return inline(clipped(words, limits.text).replace(AUTOLINK, `$&${WORD_JOINER}`));
}

/** In a table, a pipe after a backslash would end the code and let the rest be read as Markdown. */
function literal(words: string): string {
  return words && code(clipped(words, 200).replaceAll("\\|", `\\${WORD_JOINER}|`));
}

function alert(kind: string, lines: string[], between = "\n"): string {
  return lines.length > 0 ? `> [!${kind}]\n${lines.map((line) => `> ${line}`).join(between)}` : "";
}

/** The title is the report's own words, since Markdown's escapes do not hold inside HTML. */
function folded(title: string, blocks: string[], isOpen = false): string[] {
  return [`<details${isOpen ? " open" : ""}><summary>${title}</summary>`, ...blocks, "</details>"];
}

function leftOutNote(items: readonly unknown[], { items: most }: Pick<MarkdownLimits, "items">): string {
  return items.length > most ? `${items.length - most} more are left out to fit a comment.` : "";
}

function rows<T>(headers: string[], items: readonly T[], limits: MarkdownLimits, row: (item: T) => string[]): string[] {
  return items.length === 0 ? [] : [table(headers, items.slice(0, limits.items).map(row)), leftOutNote(items, limits)];
}

function section(title: string, blocks: string[]): string[] {
  return blocks.some(Boolean) ? [`#### ${title}`, ...blocks] : [];
}

function trust({ report }: TaskReport, limits: MarkdownLimits): string[] {
  return [
    `**Task:** ${text(report.task, limits)}`,
    `**${text(judgedBy(report), { text: 300 })}** Judged ${text(whereAndWhen(report), { text: 300 })}. Assurance: ${assuranceLabel(report)}.`,
    caveatBlock(caveatsOf(report), limits),
  ];
}

/** One of every kind stays, however little room there is. */
function caveatBlock(caveats: Caveat[], limits: MarkdownLimits): string {
  const kept = caveats.filter(({ label }, index) => index < limits.items || caveats[index - 1]?.label !== label);
  const lines = kept.map(({ label, text: words }) => `- **${label}:** ${text(words, limits)}`);
  return alert(
    "WARNING",
    kept.length < caveats.length ? [...lines, `- and ${caveats.length - kept.length} more`] : lines,
  );
}

function details(task: TaskReport, limits: MarkdownLimits): string[] {
  const { report, run, sources } = task;
  const patch = artifactPath(run.project, run.id, PLACES.diff);
  const files = run.artifacts.has(patch) ? sources.patch(patch) : [];
  const amendments = report.amendments
    .slice(0, limits.items)
    .flatMap((amendment) => [
      `${text(amendment.subject, limits)}, in attempt ${amendment.attempt}: ${text(amendment.reason, limits)}`,
      fenced(printable(excerptText(amendmentLines(amendment), 2 * limits.text)), "diff"),
    ]);
  return [
    ...section(
      "Why it was refused",
      objections(task, report.refusal ? objectionsOf(report.refusal, report) : [], limits),
    ),
    ...section("Findings that did not refuse the work", objections(task, minorFindingsOf(report), limits)),
    ...section("Amendments", [...amendments, leftOutNote(report.amendments, limits)]),
    ...checkGroupsOf(report).flatMap((group) => checks(task, group, limits)),
    ...reviews(task, limits),
    ...("problem" in files
      ? []
      : section("Changes", changes(`${counted(files.length, "file")} changed`, files, limits))),
    ...attempts(task, limits),
    `Run ${code(report.runId)}, attempt ${report.attempt}, tree ${literal(report.tree.slice(0, 12))}: ${costOf(report)}.`,
  ];
}

function objections({ sources }: TaskReport, all: Objection[], limits: MarkdownLimits): string[] {
  return rows(["What", "Why", "Where"], all, limits, ({ subject, text: why, citation }) => [
    text(subject, limits),
    text(why, limits),
    literal(sources.label(citation)),
  ]);
}

function checks(task: TaskReport, { title, tally, checks: all }: CheckGroup, limits: MarkdownLimits): string[] {
  const { sources, altered } = task;
  const hasBefore = all.some(({ before }) => before);
  const outcome = (side: CheckSide | undefined): string => {
    if (!side) return "";
    const pictures = sources.pictures(side.capture).size;
    const word = altered.has(side.capture ?? "") ? "⚠️ altered" : MARKS[side.tone] + side.word;
    return pictures > 0 ? `${word} (${counted(pictures, "screenshot")})` : word;
  };
  const headers = ["ID", "Claim", ...(hasBefore ? ["Before", "After"] : ["Result"])];
  const listing = rows(headers, all, limits, ({ id, claim, notes, before, after }) => [
    text(id, limits),
    [claim, ...notes].map((part) => text(part, limits)).join(" — "),
    ...(hasBefore ? [outcome(before)] : []),
    outcome(after),
  ]);
  const failed = all.flatMap(({ id, status, after }) =>
    status === "PASS" || !after.capture ? [] : [{ id, path: after.capture }],
  );
  const captures = new Map(failed.toReversed().map(({ id, path }) => [path, id]));
  const logs = [...(failed[0] ? sources.serviceLogs(failed[0].path) : [])].map(([name, path]) => [
    path,
    `the service ${name}`,
  ]);
  const outputs = [...[...captures].reverse().slice(0, MOST_CAPTURES), ...logs]
    .slice(0, limits.items)
    .flatMap(([path = "", name = ""]) => {
      const lines = sources.capture(path);
      if ("problem" in lines) return [];
      return folded(`What ${name.replace(/[^\w ./-]/g, "")} printed`, [
        fenced(printable(excerptText(lines, 2 * limits.text)), "text"),
      ]);
    });
  return section(`${title}: ${tally}`, [...listing, ...outputs]);
}

function reviews({ panels, report, sources }: TaskReport, limits: MarkdownLimits): string[] {
  return panels.flatMap((result) => {
    const votes = rows(["Who", "Vote", "Why", "Cites"], opinionsOf(result), limits, (vote) => {
      const blockers = findingsAsObjections(
        vote.blockers.map((blocker) => ({ ...blocker, role: vote.role })),
        report,
      );
      const citations = [...blockers.map(({ citation }) => citation), ...vote.citations];
      return [
        text(`${roleName(vote.role, report)} (${agentName(vote)})`, limits),
        dissents(result.panel, vote) ? "❌ against" : "in favour",
        text([vote.summary, ...blockers.map((blocker) => blocker.text)].join(" — "), limits),
        [...new Set(citations)]
          .slice(0, 3)
          .map((citation) => literal(sources.label(citation)))
          .join(" "),
      ];
    });
    return [
      `#### ${result.title}: ${result.decision}`,
      ...(votes.length > 0 ? [unfilledNote(result) ?? result.rule, ...votes] : []),
    ];
  });
}

function changes(title: string, files: FilePatch[], limits: MarkdownLimits): string[] {
  const listing = rows(["File", "Lines"], files, limits, (file) => [
    literal(file.path),
    `+${countRows(file, "added")} −${countRows(file, "removed")}`,
  ]);
  return files.length > 0 ? folded(title, listing) : [];
}

function attempts(task: TaskReport, limits: MarkdownLimits): string[] {
  const all = attemptsOf(task);
  const each = all
    .slice(Math.max(0, all.length - limits.items))
    .flatMap(({ number, runId, status, change, files, refusal }) => [
      `**Attempt ${number}: ${status}.** ${text(refusal?.summary ?? "", limits)}`,
      ...(files.length > 0 ? changes(change, files, limits) : [`${change}.`]),
      ...(refusal && runId !== task.run.id ? objections(task, objectionsOf(refusal, task.report), limits) : []),
    ]);
  return section("Attempts", [leftOutNote(all, limits), ...each]);
}
