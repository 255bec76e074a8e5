import matter from "gray-matter";
import yaml from "js-yaml";

/** By each unquoted value that a comment ends. A comment starts with the blanks before its `#`. */
type Comments = Map<string, string[]>;

const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?$/;
const TAG_AHEAD = /(?:\s|#[^\n]*\n|&\S+\s)*!/y;

function scalarType(name: string, spelling: RegExp, construct: (text: string) => unknown): yaml.Type {
  const resolve = (text: string | null): boolean => spelling.test(text ?? "");
  return new yaml.Type(`tag:yaml.org,2002:${name}`, { kind: "scalar", resolve, construct });
}

/** Only what JSON would call a number is one, so `2026-01-02`, `12:30` and `007` stay as they were written. */
function createSchema(allText: boolean): yaml.Schema {
  const merge = scalarType("merge", /^<<$/, (text) => text);
  const typed = [
    scalarType("null", /^(?:~|null|Null|NULL|)$/, () => null),
    scalarType("bool", /^(?:true|True|TRUE|false|False|FALSE)$/, (text) => text.toLowerCase() === "true"),
    scalarType("float", NUMBER, Number),
  ];
  return new yaml.Schema({ include: [yaml.FAILSAFE_SCHEMA], implicit: allText ? [merge] : [merge, ...typed] });
}

/** YAML reads `run: ! grep x` as a tag followed by `grep x`. */
function refuseTag(state: yaml.State): void {
  TAG_AHEAD.lastIndex = state.position;
  if (!TAG_AHEAD.test(state.input)) return;
  const line = state.input.slice(0, TAG_AHEAD.lastIndex).split("\n").length;
  throw new Error(
    `line ${line}: YAML reads a leading "!" as a tag and drops it. Quote the value: run: "! grep x file"`,
  );
}

function noteComment(comments: Comments, state: yaml.State & { result?: unknown }): void {
  const { input, position, result } = state;
  // Only the reading of an unquoted value stops on a "#" with a blank before it.
  if (typeof result !== "string" || input[position] !== "#") return;
  const before = input.slice(0, position).trimEnd();
  const comment = input.slice(before.length, input.indexOf("\n", position));
  if (/^[ \t]+#/.test(comment) && before.endsWith(result.slice(-1)))
    comments.set(result, [...new Set(comments.get(result)).add(comment)].slice(-20));
}

function refuseCode(): never {
  throw new Error("front matter must be YAML");
}

/**
 * Splits Markdown into its YAML front matter (`{}` when there is none) and its body. Throws on invalid YAML.
 * With `asWritten`, `1.10`, `true` and `null` stay text, a tag is refused, and comments are kept.
 */
export function readFrontMatter(text: string, asWritten = false): { data: unknown; body: string; comments: Comments } {
  const comments: Comments = new Map();
  const listener = (event: string, state: yaml.State): void =>
    event === "open" ? refuseTag(state) : noteComment(comments, state);
  const options = { schema: createSchema(asWritten), ...(asWritten && { listener }) };
  const load = (source: string): object => yaml.safeLoad(source, options) as object;
  const clean = text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const trimmed = clean.trimStart();
  if (!trimmed.startsWith("---")) return { data: {}, body: clean, comments };
  // gray-matter's search for comments takes quadratic time in a run of blank lines.
  if (/\S\s{2000}/.test(trimmed.split("\n---", 1)[0] ?? "")) throw new Error("over 2,000 blank characters in a row");
  // Passing options also bypasses gray-matter's cache, which forgets errors and shares its results.
  const { data, content } = matter(trimmed, { engines: { yaml: load, javascript: refuseCode, json: refuseCode } });
  return { data: data ?? {}, body: content, comments };
}
