import { clipped, counted, shortCitation } from "../terminal.ts";
import { type Content, type Markup, markup } from "./markup.ts";
import type { Excerpt, Sources } from "./sources.ts";

const CITATION_BUDGET = 4000;
const MOST_PROSE = 4000;

export type Tone = "good" | "bad" | "warn" | "plain";

export function badge(tone: Tone, label: string): Markup {
  return markup`<span class="badge ${tone}">${label.replaceAll("_", " ")}</span>`;
}

export function section(id: string, title: string, lead: Content, content: Content): Markup {
  return markup`<section id="${id}"><h2>${title}</h2>${lead && markup`<p class="lead">${lead}</p>`}${content}</section>\n`;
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

/** It scrolls, so the keyboard must be able to reach it. */
export function codeBlock(label: string, rows: Content): Markup {
  return markup`<div class="code" tabindex="0" role="group" aria-label="${label}">${rows}</div>`;
}

/** The number is drawn by the stylesheet, so that copying the lines leaves it behind. */
export function codeLine(kind: string, number: number | string, text: Content): Markup {
  return markup`<div class="${kind}" data-n="${number}"><code>${text}</code></div>`;
}

function excerptBlock(label: string, excerpt: Excerpt): Content {
  if ("problem" in excerpt) return notice(excerpt.problem);
  const rows = excerpt.lines.map(({ number, text, cited }) => codeLine(cited ? "cited" : "", number, text));
  const rest = excerpt.omitted > 0 && markup`<p class="more">${counted(excerpt.omitted, "more line")} not shown.</p>`;
  return [codeBlock(label, rows), rest];
}

/** Opens to the cited lines. */
export async function citation(sources: Sources, tree: string, cited: string): Promise<Content> {
  if (cited === "") return false;
  const excerpt = await sources.cited(cited, tree, CITATION_BUDGET);
  const label = clipped(cited, 500);
  return markup`<details class="citation"><summary title="${label}"><code>${shortCitation(label)}</code></summary>${excerptBlock(label, excerpt)}</details>`;
}
