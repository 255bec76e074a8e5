import type { Refusal } from "../../../machines/forge/records.ts";
import { BUILTIN } from "../../../machines/schemas/roles.ts";
import type { Panel, Vote } from "../../../machines/schemas/verdict.ts";
import { dissents } from "../../../machines/tallies.ts";
import { REMEDIES } from "../../gate/refusal-text.ts";
import type { PanelResult } from "../panels.ts";
import { backendName, type RunRecord } from "./dossier.ts";
import { badge, citation, prose, section, some } from "./html-parts.ts";
import { type Content, type Markup, markup } from "./markup.ts";

const MOST_CITED = 12;

export async function refusalSection(record: RunRecord): Promise<Content> {
  const { refusal, tree } = record.report;
  if (!refusal) return false;
  const found = await findings(record, refusal, tree, 30);
  const isListed = refusal.gaps.length + refusal.blockers.length > 0;
  return section(
    "refusal",
    "Why it was refused",
    REMEDIES[refusal.cause],
    isListed && markup`<div class="card padded">${found}</div>`,
  );
}

/** A refusal's gaps and blockers, each with what it cites in `tree`. */
export function findings(
  { sources }: RunRecord,
  { gaps, blockers }: Refusal,
  tree: string,
  most: number,
): Promise<Content> {
  const all = [
    ...gaps.map(({ id, reason, citation: cited }) => ({ who: id, what: reason, cited })),
    ...blockers.map(({ role, severity, summary, citation: cited }) => ({
      who: `${role}, ${severity}`,
      what: summary,
      cited,
    })),
  ];
  return some(all, most, async ({ who, what, cited }) => finding(who, what, await citation(sources, tree, cited)));
}

function finding(who: string, what: string, cited: Content): Markup {
  return markup`<div class="finding"><strong>${who}</strong>${prose(what)}${cited}</div>`;
}

export async function panelSection(record: RunRecord): Promise<Content> {
  const lead =
    "No seat sees the executor's account, or another verdict of its own panel. Open a citation to read its lines.";
  return section(
    "verdicts",
    "Verdicts",
    lead,
    await Promise.all(record.panels.map((panel) => panelCard(record, panel))),
  );
}

async function panelCard(record: RunRecord, { panel, title, decision, holds, votes }: PanelResult): Promise<Markup> {
  const tree = treeJudgedBy(record, panel);
  const seats = await Promise.all(votes.map((vote) => seat(record, panel, vote, tree)));
  const heading = markup`<span class="claim">${title}</span>${badge(holds === undefined ? "plain" : holds ? "good" : "bad", decision)}`;
  if (holds === undefined) return markup`<div class="card"><div class="heading">${heading}</div></div>\n`;
  const saysLittle = holds && (panel === "plan" || votes.every(({ backend }) => backend === BUILTIN));
  return markup`<details class="card"${!saysLittle && markup` open`}><summary>${heading}</summary>${seats}</details>\n`;
}

/** A plan review sat before the work, and may have been carried over from an earlier attempt. */
function treeJudgedBy({ run, attempts }: RunRecord, panel: Panel): string {
  const closings = [...attempts, run]
    .flatMap(({ lines }) => lines)
    .flatMap(({ event }) => (event.type === "panel.closed" && event.panel === panel ? [event.tree] : []));
  return closings.at(-1) ?? run.context.base.tree;
}

async function seat({ sources }: RunRecord, panel: Panel, vote: Vote, tree: string): Promise<Markup> {
  const cite = (cited: string): Promise<Content> => citation(sources, tree, cited);
  const blockers = await some(vote.blockers, MOST_CITED, async (blocker) =>
    finding(`${blocker.severity} blocker`, blocker.summary, await cite(blocker.citation)),
  );
  return markup`<div class="seat"><div class="who"><h3>${vote.role}</h3>${badge(dissents(panel, vote) ? "bad" : "good", vote.verdict)}
<code>${backendName(vote.backend)}</code></div><div>${prose(vote.summary)}${await some(vote.citations, MOST_CITED, cite)}${blockers}</div></div>\n`;
}
