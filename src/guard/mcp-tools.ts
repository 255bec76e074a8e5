// An MCP server names its own tools, so what one does is read from the verbs in its name and the keys of its input.
import type { ToolEffect, Write } from "./effects.ts";
import { names } from "./words.ts";

const WRITING_VERBS =
  names(`write edit create update append insert replace patch put save move rename copy delete remove
  mkdir touch apply modify overwrite download screenshot`);
const READING_VERBS = names("read get list search find query view show describe fetch grep stat");
const PATH_KEY = /^(?:.*(?:path|file|filename|dir|directory|folder)|source|src|from|destination|dest|target|to)s?$/i;
const SOURCE_KEY = /^(?:source|src|from|old)/i;

/** `name` is the tool's own, such as `writeFile`, after the host's prefix for its server if that ends in `__`. */
export function mcpEffects(name: string, input: Record<string, unknown>): ToolEffect[] {
  const verbs = (name.split("__").at(-1) ?? "").split(/[-_]|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase());
  const does = (...wanted: string[]): boolean => wanted.some((verb) => verbs.includes(verb));
  if (!does(...WRITING_VERBS)) return does(...READING_VERBS) ? [] : [{ type: "unknown" }];
  const onlyReads = READING_VERBS.has(verbs[0] ?? "") && !does("replace");
  return [...(onlyReads ? [] : namedWrites(input, does)), { type: "unknown" }];
}

function namedWrites(input: Record<string, unknown>, does: (...verbs: string[]) => boolean): Write[] {
  const records = [input, ...Object.values(input).flat()].filter(
    (value) => typeof value === "object" && value !== null,
  );
  return records.flatMap(Object.entries).flatMap(([key, value]: [string, unknown]) => {
    const isSource = SOURCE_KEY.test(key);
    if (!PATH_KEY.test(key) || (isSource && !does("move", "rename"))) return [];
    const written = does("directory", "folder", "mkdir") ? "fill" : "write";
    const kind = isSource ? "remove" : does("delete", "remove") ? "alter" : written;
    return [value].flat().flatMap((path): Write[] => (typeof path === "string" ? [{ type: "write", path, kind }] : []));
  });
}
