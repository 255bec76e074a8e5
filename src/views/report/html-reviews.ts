import type { Panel } from "../../../machines/schemas/verdict.ts";
import { remedyFor } from "../../gate/refusal-text.ts";
import { clipped } from "../../text/phrases.ts";
import { findingsAsObjections, minorFindingsOf, type Objection, objectionsOf, uncheckedOf } from "../objections.ts";
import type { PanelResult, ShownVote } from "../panels.ts";
import { badge, citation, commandBlock, type Page, prose, type PageSection, some } from "./html-parts.ts";
import { type Content, type Markup, markup } from "./markup.ts";

const MOST_OBJECTIONS = 60;
const MOST_CITED = 30;
const OF_FINDINGS = "Found along the way, and not enough to refuse the work.";
const OF_UNCHECKED = "Start your own review here. This list is an agent's word, and was not measured.";

/** Why the work was refused, what else was found, and the code that no check ran. */
export async function objectionSections(page: Page): Promise<(PageSection | false | undefined)[]> {
  const { report } = page;
  const { refusal, tree } = report;
  const section = async (id: string, title: string, lead: string, all: Objection[]): Promise<PageSection> => {
    const list = await objectionList(page, all, tree, id === "unchecked");
    return { id, title, lead, content: all.length > 0 && markup`<div class="card padded">${list}</div>` };
  };
  const [findings, unchecked] = [minorFindingsOf(report), uncheckedOf(report)];
  return [
    refusal && (await section("refusal", "Why it was refused", remedyFor(refusal, report), objectionsOf(report))),
    findings.length > 0 && (await section("findings", "Findings", OF_FINDINGS, findings)),
    unchecked.length > 0 && (await section("unchecked", "Unchecked code", OF_UNCHECKED, unchecked)),
  ];
}

/** Each with what it cites in `tree`. */
export function objectionList(page: Page, objections: Objection[], tree: string, isOpen = false): Promise<Content> {
  const item = async ({ subject, text, citation: cited, command, tone }: Objection): Promise<Markup> =>
    markup`<div class="finding ${tone}"><strong>${subject}</strong>${prose(text)}${commandBlock(command)}${await citation(page, tree, cited, isOpen)}</div>`;
  return some(objections, MOST_OBJECTIONS, item);
}

export async function reviewSection(page: Page): Promise<PageSection | undefined> {
  if (page.panels.length === 0) return undefined;
  const { kind, fullPanelsBecause } = page.report;
  const why = kind === "prove" && fullPanelsBecause ? ` One judge was not enough, because ${fullPanelsBecause}.` : "";
  const lead = `An agent that reviews starts afresh, and sees neither the author's own account nor another review.${why}`;
  const content = await some(page.panels, page.panels.length, (panel) => panelCard(page, panel));
  return { id: "reviews", title: "Reviews", lead, content };
}

async function panelCard(page: Page, { panel, title, rule, decision, tone, opinions }: PanelResult): Promise<Markup> {
  const heading = markup`<span class="claim">${title}</span>${badge(tone, decision)}`;
  if (opinions.length === 0) return markup`<div class="card"><div class="heading">${heading}</div></div>\n`;
  const tree = treeJudgedBy(page, panel);
  const votes = await some(opinions, opinions.length, (vote) => voteRow(page, panel, vote, tree));
  const isOpen = panel !== "plan" || tone === "bad";
  return markup`<details class="card"${isOpen && markup` open`}><summary>${heading}</summary><p class="notes lead">${rule}</p>${votes}</details>\n`;
}

/** A plan review sat before the work, and may have been carried over from an earlier attempt. */
function treeJudgedBy({ run, attempts }: Page, panel: Panel): string {
  const closings = [...attempts, run]
    .flatMap(({ lines }) => lines)
    .flatMap(({ event }) => (event.type === "panel.closed" && event.panel === panel ? [event.tree] : []));
  return closings.at(-1) ?? (panel === "plan" ? run.context.base.tree : run.context.tree);
}

async function voteRow(page: Page, panel: Panel, vote: ShownVote, tree: string): Promise<Markup> {
  const findings = vote.blockers.map((blocker) => ({ ...blocker, role: vote.role }));
  const blockers = findingsAsObjections(findings, page.report);
  const outcome = vote.isAgainst ? badge("bad", "against") : badge("good", "in favour");
  return markup`<div class="vote"><div class="who">${panel !== "judge" && markup`<h3>${vote.seat}</h3>${outcome}`}
<span class="more" title="${clipped(vote.backend, 200)}">${vote.agent}</span></div><div>${prose(vote.summary)}
${await some(vote.citations, MOST_CITED, (cited) => citation(page, tree, cited))}${await objectionList(page, blockers, tree)}</div></div>\n`;
}
