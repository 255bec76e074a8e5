import type { Amendment } from "../../../machines/forge/records.ts";
import type { Report } from "../../../machines/schemas/report.ts";
import { PLACES } from "../../evidence/layout.ts";
import { counted, listed } from "../../text/phrases.ts";
import { amended, attemptsSinceRenewal, utc } from "../caveats.ts";
import { objectionsOf } from "../objections.ts";
import { type PhaseState, phaseStates } from "../phase-states.ts";
import { duration, spending, toneOf } from "../terminal.ts";
import { amendmentLines, type Range } from "./excerpt.ts";
import { fileCards } from "./html-diff.ts";
import { badge, citation, excerptBlock, type Page, type PageSection, prose, some } from "./html-parts.ts";
import { objectionList } from "./html-reviews.ts";
import { type Markup, markup } from "./markup.ts";

const MOST_ATTEMPTS = 20;
const MOST_AMENDMENTS = 100;
const ONE_AMENDMENT = 10_000;
/** With more files than this, an attempt's list of them starts closed. */
const MOST_LISTED_FILES = 6;

type Attempt = Pick<Report, "runId" | "tree" | "refusal"> & { status: string };

export async function amendmentSection({ report }: Page): Promise<PageSection | undefined> {
  const { amendments } = report;
  if (amendments.length === 0) return undefined;
  const card = (amendment: Amendment): Markup =>
    markup`<div class="card padded"><strong>${amended(amendment, report)}, in attempt ${amendment.attempt}</strong>${prose(amendment.reason)}${excerptBlock(amendmentLines(amendment), ONE_AMENDMENT)}</div>`;
  const lead =
    "What the work had to meet was changed along the way. Check that each still asks for what the task wants.";
  return { id: "amendments", title: "Amendments", lead, content: await some(amendments, MOST_AMENDMENTS, card) };
}

/** Every attempt at the task, oldest first, unless there was only one. */
export async function attemptSection(page: Page): Promise<PageSection | undefined> {
  const { earlierAttempts, overall: status, tree, refusal } = page.report;
  const count = attemptsSinceRenewal(page.report).length + 1;
  if (count === 1) return undefined;
  const all = [...earlierAttempts, { runId: page.run.id, status, tree, refusal }];
  const shown = [...all.entries()].slice(-Math.min(count, MOST_ATTEMPTS));
  const items = await some(shown, MOST_ATTEMPTS, ([index, attempt]) => attemptItem(page, attempt, index + 1));
  const lead = count > MOST_ATTEMPTS && `The last ${MOST_ATTEMPTS} of ${count}.`;
  return { id: "attempts", title: "Attempts", lead, content: markup`<ol class="attempts">${items}</ol>` };
}

function changeOf(page: Page, { runId, tree }: Attempt, number: number): Markup {
  const { run, report, sources } = page;
  const before = report.earlierAttempts[number - 2]?.tree ?? report.baseTree;
  if (!run.isProofAlone && tree === before) return markup`<p>No code changed.</p>`;
  const path = run.isProofAlone ? undefined : sources.patchOfAttempt(runId);
  const files = path && sources.patch(path);
  if (!files || "problem" in files) return markup`<p>What it changed is not in the evidence that is here.</p>`;
  const since = path.endsWith(PLACES.sinceLastAttempt[1]) ? `attempt ${number - 1}` : "the task began";
  const change = `${counted(files.length, "file")} changed since ${since}`;
  if (files.length === 0) return markup`<p>${change}.</p>`;
  return markup`<details class="files"${files.length <= MOST_LISTED_FILES && markup` open`}><summary>${change}</summary>${fileCards(page, files, false)}</details>`;
}

async function attemptItem(page: Page, attempt: Attempt, number: number): Promise<Markup> {
  const { runId, status, tree, refusal } = attempt;
  const amendments = page.report.amendments.filter((amendment) => amendment.attempt === number);
  const logs = [...page.sources.serviceLogs(refusal?.gaps[0]?.citation ?? "").values()];
  const isCurrent = runId === page.run.id;
  return markup`<li class="${toneOf(status)}"><h3>Attempt ${number} ${badge(toneOf(status), status.toLowerCase())}</h3>
<p class="more">${listed(`Run ${runId}`, isCurrent && "which this report is about")}</p>${changeOf(page, attempt, number)}
${amendments.length > 0 && markup`<p>Amended <a href="#${page.prefix}amendments">${amendments.map((amendment) => amended(amendment, page.report)).join(", ")}</a>.</p>`}
${refusal && prose(refusal.summary)}
${refusal && !isCurrent && [await objectionList(page, objectionsOf(page.report, attempt), tree), await some(logs, logs.length, (log) => citation(page, tree, log))]}</li>`;
}

export function timelineSection({ run }: Page): PageSection | undefined {
  if (run.isProofAlone) return undefined;
  const spans = run.lines.map(({ at, ms = 0, phase }) => ({ phase, from: Date.parse(at) - ms, to: Date.parse(at) }));
  const start = Math.min(...spans.map(({ from }) => from));
  const whole = Math.max(1, Math.max(...spans.map(({ to }) => to)) - start);
  const share = (ms: number): string => `${((100 * ms) / whole).toFixed(2)}%`;
  const bar = ({ from, to }: Range): Markup =>
    markup`<rect x="${share(from - start)}" width="${share(Math.max(to - from, whole / 300))}" height="10"/>`;
  const row = ({ key, number, title, state, usage }: PhaseState): Markup => {
    const bars = spans.filter(({ phase }) => phase === key).map(bar);
    const took = state === "pending" ? "" : duration(usage.ms);
    const said = state === "done" ? "" : state === "pending" ? "not reached" : state;
    return markup`<tr class="${state}"><th scope="row"><span>${number}</span> ${title}</th>
<td class="bars"><svg height="10" aria-hidden="true">${bars}</svg></td><td>${listed(said, took, spending(usage))}</td></tr>\n`;
  };
  const rows = phaseStates(run).filter(({ state }) => state !== "skipped");
  const lead = `This attempt began at ${utc(run.lines[0]?.at ?? "")}, and spans ${duration(whole)}.`;
  const content = markup`<div class="card padded"><table class="timeline">${rows.map(row)}</table></div>`;
  return { id: "timeline", title: "Timeline", lead, content };
}
