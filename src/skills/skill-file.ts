import { closeSync, constants, openSync, readSync } from "node:fs";
import { basename, dirname } from "node:path";
import * as z from "zod";
import { unlessThrows } from "../errors.ts";
import { readFrontMatter } from "../text/front-matter.ts";

/** Claude Code shows no more of a description than this. */
const DESCRIPTION_LIMIT = 1536;
const FRONT_MATTER_LIMIT = 64 * 1024;
const STARTS_WITH_YAML_SYNTAX = /^["'>|[{&*!#]/;
/** A key's value runs on to the next key or comment at the margin. */
const VALUE = /[^\n]*(?:\n(?![\w-]+:|#)[^\n]*)*/.source;
const FIELD_LINES = { name: new RegExp(`\\nname:(${VALUE})`), description: new RegExp(`\\ndescription:(${VALUE})`) };
const textSchema = z.union([z.string(), z.array(z.string()).transform((items) => items.join(", "))]);
const head = Buffer.allocUnsafe(FRONT_MATTER_LIMIT);

/** Throws the reason when the file cannot be ranked. */
export function readSkillFile(path: string): { name: string; description: string } {
  const frontMatter = readHead(path);
  if (!frontMatter.trimStart().startsWith("---")) throw new Error("it has no front matter");
  const description = readField(frontMatter, "description").slice(0, DESCRIPTION_LIMIT);
  if (!description) throw new Error("its front matter has no description");
  const name = readField(frontMatter, "name").replace(/ #.*/, "").slice(0, 200);
  return { name: name || basename(dirname(path)), description };
}

/** The file up to its closing `---`. The body is never decoded. */
function readHead(path: string): string {
  const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const bytes = head.subarray(0, readSync(file, head));
    const end = bytes.indexOf("\n---", bytes.indexOf("---"));
    return bytes.toString("utf8", 0, end < 0 ? bytes.length : end).replaceAll("\r\n", "\n");
  } finally {
    closeSync(file);
  }
}

/**
 * Plain text is taken as written, since YAML would reject `Use when: x` and cut `fix order #12` short.
 * Anything else goes to the YAML parser, and is read from its lines if that fails.
 */
function readField(frontMatter: string, key: keyof typeof FIELD_LINES): string {
  const written = FIELD_LINES[key].exec(frontMatter)?.[1]?.trim();
  const isPlain = written !== undefined && !STARTS_WITH_YAML_SYNTAX.test(written);
  const value = isPlain ? written : (parseField(frontMatter, key) ?? withoutYamlSyntax(written ?? ""));
  return value.replace(/\s{2,}|[^\S ]/g, " ").trim();
}

function parseField(frontMatter: string, key: string): string | undefined {
  return unlessThrows(() => z.object({ [key]: textSchema }).parse(readFrontMatter(`${frontMatter}\n---\n`).data)[key]);
}

function withoutYamlSyntax(written: string): string {
  return written.replace(/^[>|][-+\d]*/, "").replace(/^(["'])(.*)\1$/s, "$2");
}
