import { createHash } from "node:crypto";
import { dissents } from "../../../machines/tallies.ts";
import { assuranceLabel, passedOf, whoSat } from "../panels.ts";
import { clipped, counted, dollars, duration, listed, toneOf } from "../terminal.ts";
import { assuranceMeaning, type Dossier, type RunRecord, titleOf } from "./dossier.ts";
import { checkSections } from "./html-checks.ts";
import { diffSection } from "./html-diff.ts";
import { amendmentSection, attemptSection, timelineSection } from "./html-history.ts";
import { prose } from "./html-parts.ts";
import { STYLE } from "./html-style.ts";
import { panelSection, refusalSection } from "./html-verdicts.ts";
import { type Content, Markup, markup } from "./markup.ts";

const MOST_TASK = 20_000;

/** One file with no script. Its policy allows this stylesheet and embedded pictures, and nothing else. */
export async function htmlReport(dossier: Dossier): Promise<string> {
  const { standing, record } = dossier;
  const styleHash = createHash("sha256").update(STYLE).digest("base64");
  const sections = Object.entries(record ? await sectionsOf(record) : {}).filter(([, content]) => content);
  const links = sections.map(([id]) => markup`<a href="#${id}">${id}</a>`);
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-${styleHash}'; img-src data:; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<title>${standing.status}: ${titleOf(dossier)}</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
${header(dossier)}
${links.length > 0 && markup`<nav aria-label="Sections">${links}</nav>`}
<main>
${sections.map(([, content]) => content)}</main>
<footer>${record && markup`Judged tree <code>${record.report.tree}</code>, from base <code>${record.report.baseTree}</code>.<br>`}
This page is a copy, and proves nothing by itself. <code>crucible verify</code> checks the evidence in the repository.</footer>
</body>
</html>\n`.source;
}

async function sectionsOf(record: RunRecord): Promise<Record<string, Content>> {
  return {
    refusal: await refusalSection(record),
    ...checkSections(record),
    diff: await diffSection(record),
    verdicts: await panelSection(record),
    amendments: await amendmentSection(record),
    attempts: await attemptSection(record),
    timeline: timelineSection(record),
  };
}

function header(dossier: Dossier): Markup {
  const { standing, warnings, record } = dossier;
  const { status, summary, runId, next } = standing;
  const task = record?.report.task.trim() ?? "";
  const tone = standing.ok && warnings.length > 0 ? "warn" : toneOf(status);
  return markup`<header>
${warnings.length > 0 && markup`<div class="warnings" role="alert">${warnings.map((warning) => markup`<p>${warning}</p>`)}</div>`}
<p class="brand"><b>Crucible</b> ${runId && `run ${runId}`}</p>
<div class="card verdict ${tone}"><div class="outcome">
<p class="status"><strong>${status.replace("_", " ")}</strong>${record && markup` <span>${assuranceLabel(record.report)} assurance</span>`}</p>
<h1>${titleOf(dossier)}</h1>${prose(summary)}
${record && markup`<p class="lead">${assuranceMeaning(record.report)}</p>`}
${task !== "" && task !== titleOf(dossier) && markup`<details class="citation"><summary>The whole task</summary><p class="prose">${clipped(task, MOST_TASK)}</p></details>`}
${next && markup`<p>Next: <code class="command">${next}</code></p>`}</div>
${record && figures(record)}</div>
</header>`;
}

function figures({ report, panels }: RunRecord): Markup {
  const { msc, attempt, usage } = report;
  const { calls, costUsd, ms } = usage.total;
  const hasRun = msc.some(({ citations }) => citations.length > 0);
  const votes = panels
    .filter(({ panel }) => panel === "consensus" || panel === "quorum")
    .map(({ panel, title, votes: cast }) => {
      if (cast.length === 0) return [title, "–", "not reached"];
      const inFavour = cast.filter((vote) => !dissents(panel, vote)).length;
      return [title, `${inFavour} of ${cast.length}`, `in favour (${whoSat(cast)})`];
    });
  const all = [
    hasRun ? ["Criteria", passedOf(msc), "passed"] : ["Criteria", "–", "not run"],
    ...votes,
    [`Attempt ${attempt}`, duration(ms), listed(counted(calls, "agent call"), costUsd > 0 && dollars(costUsd))],
  ];
  return markup`<dl>${all.map(([name, value, note]) => markup`<div><dt>${name}</dt><dd><b>${value}</b> ${note}</dd></div>`)}</dl>`;
}
