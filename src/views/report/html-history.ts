import { usageOf } from "../../evidence/usage.ts";
import { type PhaseState, phaseStates } from "../phase-states.ts";
import { clipped, duration, listed, spending, toneOf } from "../terminal.ts";
import type { RunRecord } from "./dossier.ts";
import { badge, codeBlock, codeLine, notice, prose, section, some } from "./html-parts.ts";
import { findings } from "./html-verdicts.ts";
import { type Content, type Markup, markup } from "./markup.ts";

const MOST_ATTEMPTS = 20;

export async function amendmentSection({ report: { amendments } }: RunRecord): Promise<Content> {
  if (amendments.length === 0) return false;
  const cards = await some(amendments, 50, ({ subject, reason, attempt, before, after }) => {
    const change = [
      codeLine("removed", "", `- ${clipped(before, 2000)}`),
      codeLine("added", "", `+ ${after === "null" ? "(dropped)" : clipped(after, 2000)}`),
    ];
    return markup`<div class="card padded"><strong>${subject}, in attempt ${attempt}</strong>${prose(reason)}${codeBlock(subject, change)}</div>`;
  });
  return section(
    "amendments",
    "Amendments",
    "Changes to criteria that had been frozen. Each needs all three oracles.",
    cards,
  );
}

export async function attemptSection(record: RunRecord): Promise<Content> {
  const { run, attempts, report } = record;
  if (report.earlierAttempts.length === 0) return false;
  const all = [...report.earlierAttempts, { runId: run.id, status: report.overall, refusal: report.refusal }];
  const cards = all.slice(-MOST_ATTEMPTS).map(async (attempt) => {
    const { runId, status, refusal } = attempt;
    const opened = [...attempts, run].find(({ id }) => id === runId);
    const usage = opened && usageOf(opened.lines);
    const tree = run.context.inherited.history.find((past) => past.runId === runId)?.tree;
    return markup`<li class="${toneOf(status)}"><h3>Attempt ${all.indexOf(attempt) + 1} ${badge(toneOf(status), status)}</h3>
<p class="more">${listed(runId, usage && duration(usage.ms), usage && spending(usage), opened === run && "this report")}</p>
${!opened && notice("Its journal is missing or damaged. This is what the later run recorded of it.")}
${refusal && [prose(refusal.summary), tree && (await findings(record, refusal, tree, 5))]}</li>`;
  });
  return section(
    "attempts",
    "Attempts",
    all.length > MOST_ATTEMPTS && `The last ${MOST_ATTEMPTS} of ${all.length}.`,
    markup`<ol class="attempts">${await Promise.all(cards)}</ol>`,
  );
}

export function timelineSection({ run }: RunRecord): Content {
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
    const took = state === "pending" || state === "skipped" ? "" : duration(usage.ms);
    const said = state === "done" ? "" : state === "pending" ? "not reached" : state;
    return markup`<tr class="${state}"><th scope="row"><span>${number}</span> ${title}</th>
<td class="bars"><svg height="10" aria-hidden="true">${bars}</svg></td><td>${listed(said, took, spending(usage))}</td></tr>\n`;
  };
  const lead = `Began at ${run.lines[0]?.at.slice(0, 19).replace("T", " ")} UTC, and spans ${duration(whole)}.`;
  return section(
    "timeline",
    "Timeline",
    lead,
    markup`<div class="card padded"><table class="timeline">${phaseStates(run).map(row)}</table></div>`,
  );
}
