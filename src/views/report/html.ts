import { createHash } from "node:crypto";
import { clipped, named } from "../../text/phrases.ts";
import { type Caveat, caveatsOf, costOf, judgedBy, remarksOf, whereAndWhen } from "../caveats.ts";
import { checkGroupsOf } from "../check-groups.ts";
import { type Tone, toneOf } from "../terminal.ts";
import type { UncoveredChange } from "./git-diffs.ts";
import { checkSection, checkSections } from "./html-checks.ts";
import { diffSection, fileCards } from "./html-diff.ts";
import { amendmentSection, attemptSection, timelineSection } from "./html-history.ts";
import { badge, costOfLines, notice, type Page, type PageSection, prose } from "./html-parts.ts";
import { objectionSections, reviewSection } from "./html-reviews.ts";
import { STYLE } from "./html-style.ts";
import { type Content, Markup, markup } from "./markup.ts";
import { headlineOf, type ReportData, titleOf } from "./report-data.ts";

const MOST_TASK = 100_000;
const MOST_CAVEATS = 12;
const MOST_OPEN_CHANGE = 40_000;
const ROOM = { pictures: 24_000_000, diff: 4_000_000 };

/** One file with no script. Its policy allows this stylesheet and embedded pictures, and nothing else. */
export async function htmlReport(data: ReportData): Promise<string> {
  const { standing, warnings, tasks } = data;
  const styleHash = createHash("sha256").update(STYLE).digest("base64");
  const pages = tasks.map((task, index): Page => {
    const room = { pictures: ROOM.pictures / tasks.length, diff: ROOM.diff / tasks.length };
    return { ...task, room, prefix: tasks.length > 1 ? `task-${index + 1}-` : "" };
  });
  const ofBranch = [data.uncovered && uncoveredSection(data.uncovered), data.replay && checkSection(data.replay)];
  const articles: Content[] = ofBranch.map((section) => section && drawn(section));
  for (const page of pages) {
    const opening = pages.length > 1 && taskCard(page);
    articles.push(markup`<article id="${page.prefix}task">${opening}${await body(page)}</article>\n`);
  }
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-${styleHash}'; img-src data:; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<title>${standing.status}: ${titleOf(data)}</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
<header id="top">
${warnings.length > 0 && markup`<div class="warnings" role="alert">${warnings.map((warning) => markup`<p>${warning}</p>`)}${data.uncovered && markup`<a href="#uncovered">See the change that no proof covers</a>`}</div>`}
<p class="brand"><b>Crucible</b> ${pages.length <= 1 && standing.runId && `run ${standing.runId}`}</p>
${verdictCard(data, pages)}
</header>
<main>
${articles}</main>
<footer><p>This page is a copy, and proves nothing by itself. <code>crucible verify</code> checks the evidence itself.</p></footer>
</body>
</html>\n`.source;
}

async function body(page: Page): Promise<Markup> {
  const sections = [
    ...(await objectionSections(page)),
    await amendmentSection(page),
    ...checkSections(page),
    await diffSection(page),
    await reviewSection(page),
    await attemptSection(page),
    timelineSection(page),
  ].filter((section) => typeof section === "object");
  const link = ({ id, title }: PageSection): Markup => markup`<a href="#${page.prefix}${id}">${title}</a>`;
  const { runId, tree, baseTree } = page.report;
  return markup`<nav aria-label="Sections"><a class="top" href="#top">↑ Top</a>${sections.map(link)}</nav>
${sections.map((section) => drawn(section, page.prefix))}<p class="more trees">Run ${runId} judged the git tree <code>${tree}</code>, from <code>${baseTree}</code>.</p>`;
}

function drawn({ id, title, lead, content }: PageSection, prefix = ""): Markup {
  return markup`<section id="${prefix}${id}"><h2>${title}</h2>${lead && markup`<p class="lead">${lead}</p>`}${content}</section>\n`;
}

function uncoveredSection({ files, others }: UncoveredChange): PageSection {
  const content = [
    fileCards({ room: { ...ROOM } }, files, costOfLines(files.flatMap(({ rows }) => rows)) <= MOST_OPEN_CHANGE),
    others.length > 0 && notice(`There are no lines to show for ${named(others, MOST_CAVEATS)}.`),
  ];
  const lead = "Nothing else on this page says anything about these lines.";
  return { id: "uncovered", title: "The change that no proof covers", lead, content };
}

function verdictCard(data: ReportData, pages: Page[]): Markup {
  const { summary, next } = data.standing;
  const { status, caveats, tone } = headlineOf(data);
  const [only] = pages.length === 1 ? pages : [];
  const tasks = pages.map(
    (page) =>
      markup`<li><p class="more">${page.label} ${outcomeBadge(page)}</p><a href="#${page.prefix}task">${page.report.title}</a><p>${judgedBy(page.report)}</p>${notesOn(page)}</li>`,
  );
  return markup`<div class="card verdict ${tone}"><div class="outcome">
<p class="status"><strong>${status}</strong> <span>${caveats}</span></p>
<h1>${titleOf(data)}</h1>${only && wholeTask(only)}${prose(summary)}
${only && about(only)}${only ? notesOn(only, data.caveats) : caveatList(data.caveats, "", "warn")}
${pages.length > 1 && markup`<ol class="tasks">${tasks}</ol>`}
${next && markup`<p>Next: <code class="command">${next}</code></p>`}</div>
${only && figures(only)}</div>`;
}

function taskCard(page: Page): Markup {
  const { label, report } = page;
  return markup`<div class="card verdict plain"><div class="outcome"><p class="more">${label} ${outcomeBadge(page)}</p>
<h2>${report.title}</h2>${wholeTask(page)}${about(page)}</div>${figures(page)}</div>`;
}

function outcomeBadge({ report, altered }: Page): Markup {
  return altered.size > 0 ? badge("bad", "altered") : badge(toneOf(report.overall), report.overall.toLowerCase());
}

function wholeTask({ report }: Page): Content {
  const task = report.task.trim();
  const whole = markup`<details class="citation task"><summary>What was asked</summary><p class="prose">${clipped(task, MOST_TASK)}</p></details>`;
  return task !== report.title && whole;
}

function about({ report }: Page): Markup {
  const verb = report.overall === "COMPLETE" || report.overall === "REFUSED" ? "Judged" : "As of";
  return markup`<p class="judged">${judgedBy(report)}</p><p class="lead">${verb} ${whereAndWhen(report)}.</p>`;
}

/** The caveats, and the first remark of each kind, which leads to the others. */
function notesOn({ report, prefix }: Page, ofBranch: Caveat[] = []): Content {
  const remarks = remarksOf(report).flatMap((remark, _, all) => {
    const [first, ...others] = all.filter(({ section }) => section === remark.section);
    const more = others.length > 0 ? ` (and ${others.length} more)` : "";
    return remark === first ? [{ ...remark, text: clipped(remark.text, 200) + more }] : [];
  });
  return [caveatList([...ofBranch, ...caveatsOf(report)], prefix, "warn"), caveatList(remarks, prefix, "plain")];
}

function caveatList(caveats: Caveat[], prefix: string, tone: Tone): Content {
  const item = ({ label, text, section }: Caveat): Markup =>
    markup`<li>${section ? markup`<a href="#${prefix}${section}">${label}</a>` : markup`<b>${label}</b>`} <span>${clipped(text, 600)}</span></li>`;
  const rest = caveats.slice(MOST_CAVEATS);
  const labels = [...new Set(rest.map(({ label }) => label))].join(", ");
  return [
    caveats.length > 0 && markup`<ul class="caveats ${tone}">${caveats.slice(0, MOST_CAVEATS).map(item)}</ul>`,
    rest.length > 0 &&
      markup`<details class="citation task"><summary>${rest.length} more: ${labels}</summary><ul class="caveats ${tone}">${rest.map(item)}</ul></details>`,
  ];
}

function figures({ report }: Page): Markup {
  const all = [
    ...checkGroupsOf(report).map(({ title, tally }) => [title, tally]),
    [report.attempt > 1 ? `Cost of attempt ${report.attempt}` : "Cost", costOf(report)],
  ];
  return markup`<dl>${all.map(([name, value]) => markup`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>`;
}
