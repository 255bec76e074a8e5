import { CODE_SPAN } from "../../text/markdown.ts";
import { clipped, counted } from "../../text/phrases.ts";
import { fitted } from "../../text/room.ts";
import type { Tone } from "../terminal.ts";
import { type Excerpt, type ExcerptLine, isTelling } from "./excerpt.ts";
import { type Content, type Markup, markup } from "./markup.ts";
import type { TaskReport } from "./report-data.ts";

const MOST_PROSE = 8000;
/** Counted for each line, so that room in characters also bounds the markup around very short ones. */
const LINE_COST = 60;
const LONGEST_LINE = 6000;
const ONE_CITATION = 25_000;
const LARGEST_FOLD = 30_000;

/** One task's part of the page. */
export interface Page extends TaskReport {
  /** The bytes left for its pictures and diffs, which keep a page of any run small enough to open. */
  room: { pictures: number; diff: number };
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
  const parts = clipped(text, MOST_PROSE).split(CODE_SPAN);
  return markup`<p class="prose">${parts.map((part, index) => (index % 2 ? markup`<code>${part}</code>` : part))}</p>`;
}

export function notice(text: string): Markup {
  return markup`<p class="notice">${text}</p>`;
}

export function commandBlock(command: string | undefined): Content {
  return command && markup`<pre class="script" tabindex="0"><code>${clipped(command, MOST_PROSE)}</code></pre>`;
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

export function costOfLines(lines: readonly ExcerptLine[]): number {
  return lines.reduce((sum, { text }) => sum + Math.min(text.length, LONGEST_LINE) + LINE_COST, 0);
}

/** The lines that fit in `room`. Of an output, the others are folded away between them. */
export function excerptBlock(excerpt: Excerpt, room: number): Markup {
  if ("problem" in excerpt) return notice(excerpt.problem);
  const isOutput = excerpt[0]?.kind === "fact";
  // An output's long line is often its whole answer, so it is not folded for its length.
  const sizeOf = (line: ExcerptLine): number => Math.min(costOfLines([line]), isOutput ? room / 8 : Infinity);
  const stretches = fitted(excerpt, room, sizeOf, (index) => isTelling(excerpt, index)).map(({ fits, lines }) => {
    if (fits) return lines.map(codeLine);
    return isOutput && costOfLines(lines) <= LARGEST_FOLD
      ? markup`<details class="fold"><summary class="gap">${counted(lines.length, "more line")}</summary>${lines.map(codeLine)}</details>`
      : markup`<p class="gap">${counted(lines.length, "line")} left out</p>`;
  });
  return markup`<div class="code">${stretches}</div>`;
}

/** The number is drawn by the stylesheet, so that copying the lines leaves it behind. */
function codeLine({ text: whole, match, kind, cited, number }: ExcerptLine): Markup {
  const text = clipped(whole, LONGEST_LINE);
  const marked = match
    ? markup`${text.slice(0, match.from)}<mark>${text.slice(match.from, match.to)}</mark>${text.slice(match.to)}`
    : text;
  const classes = [kind, cited && "cited"].filter(Boolean).join(" ");
  return markup`<div class="${classes}" data-n="${number}"><code>${marked}</code></div>`;
}

/** Opens to the cited lines. */
export async function citation({ sources }: Page, tree: string, cited: string, isOpen = false): Promise<Content> {
  if (cited === "") return false;
  const excerpt = await sources.cited(cited, tree);
  const isRange = !("problem" in excerpt) && excerpt.some((line) => line.cited);
  return markup`<details class="citation"${isOpen && isRange && markup` open`}><summary title="${clipped(cited, 500)}"><code>${clipped(sources.label(cited), 500)}</code></summary>${excerptBlock(excerpt, isRange ? ONE_CITATION : ONE_CITATION / 6)}</details>`;
}
