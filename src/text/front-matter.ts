import matter from "gray-matter";
import yaml from "js-yaml";

export interface FrontMatterOptions {
  /** YAML reads `run: ! grep x` as a tag followed by `grep x`. */
  rejectTags?: boolean;
  /** Reads `1.10`, `true` and `null` as the text that was written. */
  allText?: boolean;
  /** Told of each unquoted value that a comment ends. `comment` starts with the blanks before its `#`. */
  onComment?: (found: { value: string; comment: string }) => void;
}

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

function refuseTag(event: string, state: yaml.State): void {
  TAG_AHEAD.lastIndex = state.position;
  if (event !== "open" || !TAG_AHEAD.test(state.input)) return;
  const line = state.input.slice(0, TAG_AHEAD.lastIndex).split("\n").length;
  throw new Error(
    `line ${line}: YAML reads a leading "!" as a tag and drops it. Quote the value: run: "! grep x file"`,
  );
}

function commentAfter(state: yaml.State & { result?: unknown }): { value: string; comment: string } | undefined {
  const { input, position, result } = state;
  // Only the reading of an unquoted value stops on a "#" with a blank before it.
  if (typeof result !== "string" || input[position] !== "#") return undefined;
  const before = input.slice(0, position).trimEnd();
  const comment = input.slice(before.length, input.indexOf("\n", position));
  return /^[ \t]+#/.test(comment) && before.endsWith(result.slice(-1)) ? { value: result, comment } : undefined;
}

function refuseCode(): never {
  throw new Error("front matter must be YAML");
}

/** Splits Markdown into its YAML front matter (`{}` when there is none) and its body. Throws on invalid YAML. */
export function readFrontMatter(text: string, options: FrontMatterOptions = {}): { data: unknown; body: string } {
  const { rejectTags = false, allText = false, onComment } = options;
  const listener = (event: string, state: yaml.State): void => {
    if (rejectTags) refuseTag(event, state);
    const found = onComment && event === "close" && commentAfter(state);
    if (found) onComment(found);
  };
  const load = (source: string): object => yaml.safeLoad(source, { schema: createSchema(allText), listener }) as object;
  const clean = text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const trimmed = clean.trimStart();
  if (!trimmed.startsWith("---")) return { data: {}, body: clean };
  // gray-matter's search for comments takes quadratic time in a run of blank lines.
  if (/\S\s{2000}/.test(trimmed.split("\n---", 1)[0] ?? "")) throw new Error("over 2,000 blank characters in a row");
  // Passing options also bypasses gray-matter's cache, which forgets errors and shares its results.
  const { data, content } = matter(trimmed, { engines: { yaml: load, javascript: refuseCode, json: refuseCode } });
  return { data: data ?? {}, body: content };
}
