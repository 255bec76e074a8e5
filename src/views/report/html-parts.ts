import { clipped, counted, type Tone } from "../terminal.ts";
import { costOfLines, type Excerpt, type ExcerptLine, fitted, leftOut, piecesOf } from "./excerpt.ts";
import { type Content, type Markup, markup } from "./markup.ts";
import type { TaskReport } from "./report-data.ts";

const MOST_PROSE = 8000;
const ONE_CITATION = 60_000;
/** For a citation without lines, and for all once the page's room for them is used up. */
const SHORT_CITATION = 4000;

/** What is left for each kind of content, in characters or bytes. It keeps a page of any run small enough to open. */
export interface Room {
  folds: number;
  citations: number;
  pictures: number;
  diff: number;
}

/** One task's part of the page. */
export interface Page extends TaskReport {
  room: Room;
  /** Starts the ids of its sections. */
  prefix: string;
}

export interface PageSection {
  id: string;
  title: string;
  lead?: Content;
  content: Content;
}

export function badge(tone: Tone, label: string): Markup {
  return markup`<span class="badge ${tone}">${label.replaceAll("_", " ")}</span>`;
}

export function prose(text: string): Markup {
  return markup`<p class="prose">${clipped(text, MOST_PROSE)}</p>`;
}

export function notice(text: string): Markup {
  return markup`<p class="notice">${text}</p>`;
}

/** The first `most` items, and a line that counts the rest. */
export async function some<T>(
  items: readonly T[],
  most: number,
  render: (item: T) => Content | Promise<Content>,
): Promise<Content> {
  const shown: Content[] = [];
  for (const item of items.slice(0, most)) shown.push(await render(item));
  return [shown, items.length > most && markup`<p class="more">${items.length - most} more not shown.</p>`];
}

/** The lines that fit in `budget`. With `room`, the others are folded away between them, for as long as it lasts. */
export function excerptBlock(excerpt: Excerpt, budget: number, room?: Room): Markup {
  if ("problem" in excerpt) return notice(excerpt.problem);
  const groups = fitted(excerpt, budget).map(({ fits, lines }) => {
    if (fits) return lines.map(codeLine);
    const cost = costOfLines(lines);
    if (!room || cost > room.folds) return markup`<p class="gap">${leftOut(lines)}</p>`;
    room.folds -= cost;
    return markup`<details class="fold"><summary class="gap">${counted(lines.length, "more line")}</summary>${lines.map(codeLine)}</details>`;
  });
  return markup`<div class="code">${groups}</div>`;
}

/** The number is drawn by the stylesheet, so that copying the lines leaves it behind. */
function codeLine(line: ExcerptLine): Markup {
  const pieces = piecesOf(line).map(({ text, kind }) => {
    if (kind === "plain") return text;
    return kind === "match" ? markup`<mark>${text}</mark>` : markup`<i>${text}</i>`;
  });
  const classes = [line.kind, line.cited && "cited"].filter(Boolean).join(" ");
  return markup`<div class="${classes}" data-n="${line.number}"><code>${pieces}</code></div>`;
}

/** Opens to the cited lines. */
export async function citation({ sources, room }: Page, tree: string, cited: string): Promise<Content> {
  if (cited === "") return false;
  const excerpt = await sources.cited(cited, tree);
  const isRange = !("problem" in excerpt) && excerpt.some((line) => line.cited);
  const budget = isRange && room.citations > 0 ? Math.min(ONE_CITATION, costOfLines(excerpt)) : SHORT_CITATION;
  room.citations -= budget;
  return markup`<details class="citation"><summary title="${clipped(cited, 500)}"><code>${clipped(sources.label(cited), 500)}</code></summary>${excerptBlock(excerpt, budget)}</details>`;
}
