import type { Report } from "../../../machines/schemas/report.ts";
import { code, fenced, inline, table } from "../../text/markdown.ts";
import { assuranceLabel, passedOf } from "../panels.ts";
import { clipped, counted, dollars, duration, listed, printable, shortCitation } from "../terminal.ts";
import { assuranceMeaning, backendName, type Dossier, type RunRecord } from "./dossier.ts";
import { excerptOf } from "./sources.ts";

/** GitHub takes 65,536 characters in a comment, and a character is at least a byte. */
const MOST_BYTES = 65_000;
/** Where GitHub would notify someone, or make a link to an issue or a site. A backslash does not stop it. */
const AUTOLINK = /@|#(?=\d)|\bGH-(?=\d)|:(?=\/\/)|\bwww(?=\.)/gi;
const WORD_JOINER = "\u2060";
const MARKS = { PASS: "✅ pass", FAIL: "❌ fail", NOT_RUN: "not run", OVERRULED: "overruled" };

/** How many items a list may have, and how many characters each text. */
interface Limits {
  items: number;
  text: number;
}

export function markdownReport(dossier: Dossier): string {
  for (let limits = { items: 200, text: 2000 }; ; ) {
    const blocks = [...opening(dossier, limits), ...(dossier.record ? body(dossier.record, limits) : [])];
    const report = `${blocks.filter(Boolean).join("\n\n")}\n`;
    if (Buffer.byteLength(report) <= MOST_BYTES) return report;
    limits = { items: Math.floor(limits.items * 0.7), text: Math.max(100, Math.floor(limits.text / 2)) };
  }
}

function text(words: string, limits: Pick<Limits, "text">): string {
  return inline(clipped(words, limits.text).replace(AUTOLINK, `$&${WORD_JOINER}`));
}

/** In a table, a pipe after a backslash would end the code and let the rest be read as Markdown. */
function literal(words: string, most = 200): string {
  return words && code(clipped(words, most).replaceAll("\\|", `\\${WORD_JOINER}|`));
}

function opening({ standing, warnings, record }: Dossier, limits: Limits): string[] {
  const { status, summary, ok } = standing;
  const caution = warnings.map((warning) => `> ${text(warning, { text: Math.max(300, limits.text) })}`);
  return [
    `## ${ok && warnings.length === 0 ? "✅" : "❌"} Crucible: ${status.replace("_", " ")}`,
    caution.length > 0 ? `> [!CAUTION]\n${caution.join("\n>\n")}` : "",
    text(summary, limits),
    record ? `**Task:** ${text(record.report.task, limits)}` : "",
    record ? `**Assurance: ${assuranceLabel(record.report)}.** ${assuranceMeaning(record.report)}` : "",
    standing.next ? `**Next:** ${literal(standing.next)}` : "",
  ];
}

function body(record: RunRecord, limits: Limits): string[] {
  const { msc, probes, amendments, earlierAttempts, refusal, runId, attempt, tree, usage } = record.report;
  const findings = [
    ...(refusal?.gaps ?? []).map(({ id, reason, citation }) => [id, reason, citation] as const),
    ...(refusal?.blockers ?? []).map(({ role, summary, citation }) => [role, summary, citation] as const),
  ];
  const footer = listed(
    `Run ${code(runId)}`,
    `attempt ${attempt}`,
    `tree ${literal(tree.slice(0, 12))}`,
    counted(usage.total.calls, "agent call"),
    usage.total.costUsd > 0 && dollars(usage.total.costUsd),
    duration(usage.total.ms),
  );
  return [
    ...section("What stands in the way", ["What", "Why", "Where"], findings, limits, ([id, reason, citation]) => [
      text(id, limits),
      text(reason, limits),
      literal(citation),
    ]),
    ...checks(`Criteria: ${passedOf(msc)} passed`, msc, record, limits),
    ...checks(`Probes: ${passedOf(probes)} passed`, probes, record, limits),
    ...failingCaptures(record, limits),
    ...panels(record, limits),
    ...section("Amendments", ["Subject", "Reason", "Before", "After"], amendments, limits, (amendment) => [
      text(amendment.subject, limits),
      text(amendment.reason, limits),
      literal(amendment.before, limits.text),
      literal(amendment.after, limits.text),
    ]),
    ...section("Earlier attempts", ["Run", "Verdict", "Why"], earlierAttempts, limits, (earlier) => [
      literal(earlier.runId),
      earlier.status,
      text(earlier.refusal?.summary ?? "", limits),
    ]),
    `---\n${footer}. Check it with \`crucible verify\`; \`crucible report --format html\` has the captures and the diff.`,
  ];
}

function section<T>(
  title: string,
  headers: string[],
  items: readonly T[],
  { items: most }: Limits,
  row: (item: T) => string[],
): string[] {
  if (items.length === 0) return [];
  const more = items.length > most ? `${items.length - most} more are left out to fit a comment.` : "";
  return [`### ${title}`, table(headers, items.slice(0, most).map(row)), more];
}

function checks(title: string, outcomes: Report["probes"], { run, altered }: RunRecord, limits: Limits): string[] {
  const failedFirst = outcomes.toSorted((a, b) => Number(b.status === "FAIL") - Number(a.status === "FAIL"));
  const hasBaseline = outcomes.some((outcome) => "kind" in outcome);
  const headers = ["ID", "Claim", ...(hasBaseline ? ["Before"] : []), "After"];
  return section(title, headers, failedFirst, limits, ({ id, claim, status, citations }) => {
    const before = run.context.baseline?.results.find((result) => result.id === id);
    const was = altered.has(before?.capture ?? "") ? "⚠️ altered" : (before?.status ?? "NOT_RUN").toLowerCase();
    const now = altered.has(citations[0] ?? "") ? "⚠️ altered" : MARKS[status];
    return [text(id, limits), text(claim, limits), ...(hasBaseline ? [was.replace("_", " ")] : []), now];
  });
}

function failingCaptures({ report, sources }: RunRecord, limits: Limits): string[] {
  const failed = [...report.msc, ...report.probes].filter(({ status }) => status === "FAIL");
  return failed.slice(0, Math.min(5, limits.items)).flatMap(({ id, citations: [path = ""] }) => {
    const capture = excerptOf(sources.artifact(path), 2 * limits.text);
    if ("problem" in capture) return [];
    const rest = capture.omitted > 0 ? [`[${counted(capture.omitted, "more line")}]`] : [];
    const shown = printable([...capture.lines.map((line) => line.text), ...rest].join("\n"));
    return [`<details><summary>What ${id} captured</summary>`, fenced(shown, "text"), "</details>"];
  });
}

function panels(record: RunRecord, limits: Limits): string[] {
  const headers = ["Seat", "Filled by", "Verdict", "Summary", "Cites"];
  return record.panels.flatMap(({ title, decision, votes }) =>
    section(
      `${title}: ${decision}`,
      headers,
      votes,
      limits,
      ({ role, backend, verdict, summary, citations, blockers }) => [
        role,
        literal(backendName(backend)),
        verdict,
        text([summary, ...blockers.map((blocker) => `(${blocker.severity}: ${blocker.summary})`)].join(" "), limits),
        citations
          .slice(0, 3)
          .map((citation) => literal(shortCitation(citation)))
          .join(" "),
      ],
    ),
  );
}
