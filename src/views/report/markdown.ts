import { code, CODE_SPAN, fenced, inline, table } from "../../text/markdown.ts";
import { clipped, counted, few, joinLines, listed, present, type Texts } from "../../text/phrases.ts";
import { fairShares } from "../../text/room.ts";
import { type Caveat, caveatsOf, costOf, judgedBy, remarksOf, whereAndWhen } from "../caveats.ts";
import { type CheckGroup, checkGroupsOf, type CheckSide, type ShownCheck } from "../check-groups.ts";
import { gapsAsObjections, minorFindingsOf, type Objection, objectionsOf, uncheckedOf } from "../objections.ts";
import { printable, type Tone, toneOf } from "../terminal.ts";
import { amendmentLines, type Excerpt, excerptText } from "./excerpt.ts";
import { headlineOf, type ReportData, type TaskReport, titleOf } from "./report-data.ts";
import { outputOf, type Sources } from "./sources.ts";

/** GitHub takes 65,536 characters in a comment, and a character is at least a byte. */
const MOST_BYTES = 64_000;
/** Where GitHub would notify someone, or make a link to an issue or a site. A backslash does not stop it. */
const AUTOLINK = /@|#(?=\d)|\bGH-(?=\d)|:(?=\/\/)|\bwww(?=\.)/gi;
const WORD_JOINER = "\u2060";
const MARKS: Record<Tone, string> = { good: "✅ ", bad: "❌ ", warn: "⚠️ ", plain: "" };
const MOST_TASKS = 15;
const MOST_WARNINGS = 8;
const MOST_TEXT = 400;
const MOST_CODE = 2000;
/** What the first screen has room for. The rest is folded. */
const FIRST_SCREEN = { claims: 10, items: 4 };

/** Items that may be left out from the last, so that the report fits a comment, within a frame that may not. */
interface Block {
  opening?: string;
  items: string[];
  closing?: string;
}

/** Made to be read as a pull request's comment: one screen, with the rest folded. Of a task it shows only the title. */
export function markdownReport(data: ReportData): string {
  const { standing, warnings, replay } = data;
  const { next } = standing;
  const { status, caveats, tone } = headlineOf(data);
  const tasks = data.tasks.slice(-MOST_TASKS);
  const isExplained = standing.ok || tasks.some(({ report }) => report.refusal?.summary === standing.summary);
  const cautions = few(warnings, MOST_WARNINGS).map((warning) => text(warning));
  const opening = [
    `## ${MARKS[standing.ok ? tone : "bad"]}Crucible: ${listed(status, caveats).replace(", with", " with")}`,
    warnings.length > 0 && `> [!CAUTION]\n> ${cautions.join("\n>\n> ")}`,
    tasks.length > 1 && `**${text(titleOf(data))}**`,
    !(isExplained && tasks.length > 0) && text(standing.summary, MOST_CODE),
    data.tasks.length > MOST_TASKS && `Only the last ${MOST_TASKS} tasks are shown.`,
  ];
  // The caveats name the files that no proof covers.
  const gaps = gapsAsObjections(data.uncovered ? [] : standing.gaps);
  const blocks = [
    { items: data.caveats.map(caveatItem) },
    ...(isExplained ? [] : section("What stands in the way", gaps.map(objectionItem()))),
    claims(replay && tasks.length === 0 ? [replay] : [], Infinity),
    outputs(undefined, replay?.checks ?? []),
    ...tasks.flatMap((task) => taskBlocks(task, tasks)),
    { items: data.provenance ? [text(data.provenance)] : [] },
    // On a pull request's page it is a sentence, and elsewhere a command.
    { items: next && !standing.ok ? [`**Next:** ${/^[A-Z]/.test(next) ? text(next, MOST_CODE) : literal(next)}`] : [] },
  ];
  const head = opening.filter(Boolean).join("\n\n");
  const claimsOnRoom = blocks.map((block) => ({ block, need: Buffer.byteLength(rendered(block)) }));
  const shares = fairShares(claimsOnRoom, MOST_BYTES - Buffer.byteLength(head));
  return `${head}${claimsOnRoom.map((claim) => within(claim.block, shares.get(claim) ?? 0)).join("")}\n`;
}

function rendered({ opening, items, closing }: Block, count = items.length): string {
  const leftOut = count < items.length && `\n${items.length - count} more are left out to fit a comment.`;
  return items.length > 0 ? `\n\n${joinLines(opening, items.slice(0, count), leftOut, closing)}` : "";
}

function within(block: Block, room: number): string {
  for (let count = block.items.length; count > 0; count = Math.floor(count * 0.8)) {
    if (Buffer.byteLength(rendered(block, count)) <= room) return rendered(block, count);
  }
  return Buffer.byteLength(rendered(block, 0)) <= room ? rendered(block, 0) : "";
}

function text(words: string, most = MOST_TEXT): string {
  const parts = clipped(words, most).split(CODE_SPAN);
  return parts
    .map((part, index) => (index % 2 ? code(part) : inline(part.replace(AUTOLINK, `$&${WORD_JOINER}`))))
    .filter(Boolean)
    .reduce((line, part) => line + (line === "" || /^[.,:;]/.test(part) ? "" : " ") + part, "");
}

/** In a table, a pipe after a backslash would end the code and let the rest be read as Markdown. */
function literal(words: string): string {
  return words && code(clipped(words, 200).replaceAll("\\|", `\\${WORD_JOINER}|`));
}

/** The title is the report's own words, since Markdown's escapes do not hold inside HTML. */
function folded(title: string, { opening: head = "", items }: Block): Block {
  const opening = `<details><summary>${title}</summary>\n${head && `\n${head}`}`;
  return { opening, items, closing: "\n</details>" };
}

function section(title: string, items: string[]): Block[] {
  const rest = items.slice(FIRST_SCREEN.items);
  return [
    { opening: `#### ${title}\n`, items: items.slice(0, FIRST_SCREEN.items) },
    folded(`${rest.length} more`, { items: rest }),
  ];
}

function taskBlocks(task: TaskReport, all: TaskReport[]): Block[] {
  const { report, sources } = task;
  const [taskCount, later] = [all.length, all.slice(all.indexOf(task) + 1)];
  const saidLater = new Set(later.flatMap((other) => caveatsOf(other.report).map((caveat) => caveat.text)));
  const { overall, refusal, title } = report;
  const groups = checkGroupsOf(report);
  const checks = groups.flatMap((group) => group.checks);
  // The project's checks are about the latest code, and an earlier task shows its own claims.
  const isRepeated = ({ id }: CheckGroup): boolean => id === "earlier" || (id === "project" && later.length > 0);
  const own = groups.filter((group) => !isRepeated(group) || group.checks[0]?.status !== "PASS");
  const shown = claims(own, Math.ceil(FIRST_SCREEN.claims / taskCount), task);
  const isPart = shown.items.length < own.flatMap((group) => group.checks).length;
  const caveats = caveatsOf(report).filter((caveat) => !saidLater.has(caveat.text));
  const item = objectionItem(sources);
  const heading = taskCount > 1 ? `### ${MARKS[toneOf(overall)]}${text(title)}` : `**${text(title)}**`;
  const history = remarksOf(report).flatMap((remark) => (remark.section === "attempts" ? [remark.text] : []));
  const said = [refusal?.summary ?? judgedBy(report), ...history].join(" ");
  return [
    { items: [`${heading}\n\n${text(said, MOST_CODE)}`] },
    ...section("Why it was refused", objectionsOf(report).map(item)),
    shown,
    ...section("Findings", minorFindingsOf(report).map(item)),
    // A caveat is never folded, since the verdict is weaker than its word without it.
    { opening: "#### Caveats\n", items: caveats.map(caveatItem) },
    ...section("Unchecked code", uncheckedOf(report).map(item)),
    folded(`All ${counted(checks.length, "check")}`, isPart ? claims(groups, Infinity, task) : { items: [] }),
    outputs(sources, checks),
    folded("The review and the run", { items: reviewAndRun(task) }),
  ];
}

function caveatItem({ label, text: words }: Caveat): string {
  return `- ⚠️ **${label}:** ${text(words)}`;
}

function objectionItem(sources?: Sources): (objection: Objection) => string {
  return ({ subject, text: why, citation, command }) => {
    const where = sources && !command ? ` ${literal(sources.label(citation))}` : "";
    const script = command ? `\n\n${fenced(printable(clipped(command, MOST_CODE)), "sh").replace(/^/gm, "  ")}` : "";
    return `- **${text(subject)}**: ${text(why, 2 * MOST_TEXT)}${where}`.trimEnd() + script;
  };
}

/** A table of the first `most` checks, in which those that did not pass come first, and then the criteria. */
function claims(groups: CheckGroup[], most: number, task?: TaskReport): Block {
  const all = groups
    .flatMap(({ checks, id: group }) => checks.map((check) => ({ ...check, group })))
    .sort((a, b) => Number(b.status === "FAIL") - Number(a.status === "FAIL"));
  const hasBefore = all.some(({ before }) => before);
  const outcome = (side: CheckSide | undefined): string => {
    if (!side) return "";
    const pictures = task?.sources.pictures(side.capture).size ?? 0;
    const word = task?.altered.has(side.capture ?? "") ? "⚠️ altered" : MARKS[side.tone] + side.word;
    return pictures > 0 ? `${word} (${counted(pictures, "screenshot")})` : word;
  };
  const rows = all.slice(0, most).map(({ claim, notes, before, after, group, status }) => {
    const kind = { project: "Project check: ", earlier: "Earlier task: " }[group] ?? "";
    const name = kind + (group === "project" ? literal(claim) : text(claim));
    const said = [name, ...(status === "FAIL" && task ? [] : notes.slice(0, 1).map((note) => text(note)))];
    return [said.join(" — "), ...(hasBefore ? [outcome(before)] : []), outcome(after)];
  });
  const lines = table(["Claim", ...(hasBefore ? ["Before", "After"] : ["Result"])], rows).split("\n");
  return { opening: lines.slice(0, 2).join("\n"), items: lines.slice(2) };
}

function outputs(sources: Sources | undefined, checks: ShownCheck[]): Block {
  const failed = checks.filter(({ status }) => status !== "PASS");
  const logs = sources ? [...sources.serviceLogs(failed[0]?.after.capture ?? "")] : [];
  const item = (name: string, lines: Excerpt | undefined): Texts =>
    Array.isArray(lines) && `${text(name)}\n\n${fenced(printable(excerptText(lines, MOST_CODE)), "text")}\n`;
  const items = present(
    failed.map((check) => item(check.claim, outputOf(sources, check.after, check))),
    logs.map(([name, path]) => item(`The service ${name}`, sources?.capture(path))),
  );
  return folded("What the failed checks printed", { items: items.slice(0, FIRST_SCREEN.claims) });
}

function reviewAndRun({ panels, report }: TaskReport): string[] {
  const votes = panels.flatMap(({ panel, opinions }) =>
    opinions.map(({ seat, agent, isAgainst, summary }) => {
      const of = { plan: " (the plan)", appeal: " (overruling a probe)" }[panel as string] ?? "";
      return `- **${text(`${seat} (${agent})`)}**, ${isAgainst ? "❌ against" : "in favour"}${of}. ${text(summary, 2 * MOST_TEXT)}`.trimEnd();
    }),
  );
  const amendments = report.amendments.map((amendment) => {
    const change = fenced(printable(excerptText(amendmentLines(amendment), MOST_CODE)), "diff");
    return `- **Amended in attempt ${amendment.attempt}:** ${text(amendment.reason)}\n\n${change.replace(/^/gm, "  ")}`;
  });
  const refusals = report.earlierAttempts.flatMap(({ refusal }, index) => {
    const reasons = objectionsOf(report, { refusal }).map(({ text: why }) => why);
    return refusal ? [`- **Attempt ${index + 1} was refused.** ${text([refusal.summary, ...reasons].join(" "))}`] : [];
  });
  const run = `- Run ${code(report.runId)}, ${text(whereAndWhen(report))}. Cost: ${text(costOf(report))}.`;
  return [run, ...votes, ...amendments, ...refusals];
}
