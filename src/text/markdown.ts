/** Line breaks, terminal controls, and the marks that reorder text on screen. */
const BREAKS_AND_CONTROLS = /[\u0000-\u001f\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]+/g;
/** An underscore inside a word is no markup, and names read better without the backslash. */
const MARKUP = /[\\`*[\]<>|~$]|&(?=#?\w+;)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|(?<=^| )#/gu;

/** Words between backticks, as agents write code. One with a pipe is left as text, since a table would end it there. */
export const CODE_SPAN = /(?<=^|\s)`([^`|\n]+)`(?=[.,:;]?(?:\s|$))/;

/** One line that reads as `text` in a paragraph, heading, list item or table cell. */
export function inline(text: string): string {
  return text
    .replace(BREAKS_AND_CONTROLS, " ")
    .trim()
    .replace(MARKUP, "\\$&")
    .replace(/^[-+=]/, "\\$&")
    .replace(/^(\d+)([.)])(?= |$)/, "$1\\$2");
}

/** Inline code, on one line. */
export function code(text: string): string {
  const line = text.replace(BREAKS_AND_CONTROLS, " ") || " ";
  const ticks = "`".repeat(longestBacktickRun(line) + 1);
  const padding = /^[` ]|[` ]$/.test(line) && line.trim() ? " " : "";
  return ticks + padding + line + padding + ticks;
}

/** A code block that nothing in `text` can close. It has no final newline. */
export function fenced(text: string, language = ""): string {
  const fence = "`".repeat(Math.max(3, longestBacktickRun(text) + 1));
  return `${fence}${language}\n${text}${text.endsWith("\n") ? "" : "\n"}${fence}`;
}

/** The cells are already Markdown. A table splits at a pipe even inside inline code, so bare ones are escaped here. */
export function table(headers: string[], rows: string[][]): string {
  const escapePipes = (cell: string): string => cell.replace(/\\.|\|/g, (found) => (found === "|" ? "\\|" : found));
  return [headers, headers.map(() => "---"), ...rows]
    .map((cells) => `| ${cells.map(escapePipes).join(" | ")} |`)
    .join("\n");
}

function longestBacktickRun(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}

/** A whole file. The title and the blocks are already Markdown. */
export function document(title: string, blocks: string[]): string {
  return `${[`# ${title}`, ...blocks].join("\n\n")}\n`;
}

/** The blocks of a section that lists `items`, or none when there is nothing to list. */
export function listSection(title: string, items: string[]): string[] {
  return items.length > 0 ? [`## ${title}`, bullets(items)] : [];
}

export function bullets(items: string[]): string {
  return items.map((item) => `- ${item}`).join("\n");
}
