import { objectionsOf } from "../objections.ts";
import { type PhaseState, phaseStates } from "../phase-states.ts";
import { duration, listed, spending, toneOf } from "../terminal.ts";
import { amended, utc } from "../caveats.ts";
import { amendmentLines } from "./amendment-lines.ts";
import { attemptsOf, type ShownAttempt } from "./attempts.ts";
import { fileCards } from "./html-diff.ts";
import { badge, citation, excerptBlock, type Page, prose, type PageSection, some } from "./html-parts.ts";
import { objectionList } from "./html-reviews.ts";
import { type Content, type Markup, markup } from "./markup.ts";

const MOST_ATTEMPTS = 20;
const MOST_AMENDMENTS = 100;
const ONE_AMENDMENT = 10_000;
/** With more files than this, an attempt's list of them starts closed. */
const MOST_LISTED_FILES = 6;

export async function amendmentSection({ report }: Page): Promise<PageSection | undefined> {
  const { amendments } = report;
  if (amendments.length === 0) return undefined;
  const content = await some(
    amendments,
    MOST_AMENDMENTS,
    (amendment) =>
      markup`<div class="card padded"><strong>${amended(amendment, report)}, in attempt ${amendment.attempt}</strong>${prose(amendment.reason)}${excerptBlock(amendmentLines(amendment), ONE_AMENDMENT)}</div>`,
  );
  const lead =
    "What the work had to meet was changed along the way. Check that each still asks for what the task wants.";
  return { id: "amendments", title: "Amendments", lead, content };
}

export async function attemptSection(page: Page): Promise<PageSection | undefined> {
  const attempts = attemptsOf(page);
  if (attempts.length === 0) return undefined;
  const items = await some(attempts.slice(-MOST_ATTEMPTS), MOST_ATTEMPTS, (attempt) => attemptItem(page, attempt));
  const lead = attempts.length > MOST_ATTEMPTS && `The last ${MOST_ATTEMPTS} of ${attempts.length}.`;
  return { id: "attempts", title: "Attempts", lead, content: markup`<ol class="attempts">${items}</ol>` };
}

async function attemptItem(page: Page, attempt: ShownAttempt): Promise<Markup> {
  const { number, runId, status, tree, change, files, amendments, refusal } = attempt;
  const changed: Content =
    files.length === 0
      ? markup`<p>${change}.</p>`
      : markup`<details class="files"${files.length <= MOST_LISTED_FILES && markup` open`}><summary>${change}</summary>${fileCards(page, files, false)}</details>`;
  const logs = [...page.sources.serviceLogs(refusal?.gaps[0]?.citation ?? "").values()];
  const isCurrent = runId === page.run.id;
  return markup`<li class="${toneOf(status)}"><h3>Attempt ${number} ${badge(toneOf(status), status.toLowerCase())}</h3>
<p class="more">${listed(`Run ${runId}`, isCurrent && "which this report is about")}</p>${changed}
${amendments.length > 0 && markup`<p>Amended <a href="#${page.prefix}amendments">${amendments.map((amendment) => amended(amendment, page.report)).join(", ")}</a>.</p>`}
${refusal && prose(refusal.summary)}
${refusal && !isCurrent && [await objectionList(page, objectionsOf(refusal, page.report), tree), await some(logs, logs.length, (log) => citation(page, tree, log))]}</li>`;
}

export function timelineSection({ run }: Page): PageSection | undefined {
  if (run.isProofAlone) return undefined;
  const spans = run.lines.map(({ at, ms = 0, phase }) => ({ phase, from: Date.parse(at) - ms, to: Date.parse(at) }));
  const start = Math.min(...spans.map(({ from }) => from));
  const whole = Math.max(1, Math.max(...spans.map(({ to }) => to)) - start);
  const share = (ms: number): string => `${((100 * ms) / whole).toFixed(2)}%`;
  const row = ({ key, number, title, state, usage }: PhaseState): Markup => {
    const bars = spans
      .filter(({ phase }) => phase === key)
      .map(
        ({ from, to }) =>
          markup`<rect x="${share(from - start)}" width="${share(Math.max(to - from, whole / 300))}" height="10"/>`,
      );
    const took = state === "pending" ? "" : duration(usage.ms);
    const said = state === "done" ? "" : state === "pending" ? "not reached" : state;
    return markup`<tr class="${state}"><th scope="row"><span>${number}</span> ${title}</th>
<td class="bars"><svg height="10" aria-hidden="true">${bars}</svg></td><td>${listed(said, took, spending(usage))}</td></tr>\n`;
  };
  return {
    id: "timeline",
    title: "Timeline",
    lead: `This attempt began at ${utc(run.lines[0]?.at ?? "")}, and spans ${duration(whole)}.`,
    content: markup`<div class="card padded"><table class="timeline">${phaseStates(run)
      .filter(({ state }) => state !== "skipped")
      .map(row)}</table></div>`,
  };
}
