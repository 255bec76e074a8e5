// A proof file is a heading, a YAML list of runs, and a checksum.
import { isUtf8 } from "node:buffer";
import yaml from "js-yaml";
import * as z from "zod";
import { messageOf, unlessThrows } from "../../errors.ts";
import { sha256 } from "../../hash.ts";
import { type EarlierProof, parseEarlierProof } from "../formats/earlier/proof.ts";
import { DamagedEvidenceError, FORMAT_VERSION, NewerFormatError } from "../journal.ts";
import { type ProvedRun, provedRunSchema } from "./schema.ts";

const HEADING = "crucible-proof";
const WIDTH = 110;
/** What editors and fixers take for a line end or strip, and what makes a terminal or a diff view show other text. */
const FRAGILE = /[\0-\x08\v-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff\ufffe\uffff]|\p{Cs}/gu;

export type Proof = { format: 3; runs: ProvedRun[] } | EarlierProof;

/** The runs come oldest first, and the last gives the file its name. */
export function proofText(runs: object[]): string {
  const rows = runs.flatMap((run) => listItem(JSON.parse(JSON.stringify(run))));
  const body = `${HEADING} ${FORMAT_VERSION}\n${rows.join("\n")}\n`;
  return `${body}end ${sha256(body)}\n`;
}

/** Throws `DamagedEvidenceError` unless these are the bytes of the proof named `name`, whatever became of their line ends. */
export function parseProof(name: string, bytes: Buffer): Proof {
  const damaged = (problem: string): Error => new DamagedEvidenceError(`The proof file ${name}.proof ${problem}.`);
  const lines = new TextDecoder().decode(bytes).split(/\r\n?|\n/);
  while (lines.at(-1) === "") lines.pop();
  const format = Number(new RegExp(`^${HEADING} (\\d+)$`).exec(lines[0] ?? "")?.[1]);
  const seal = lines.pop();
  const isSealed = isUtf8(bytes) && seal === `end ${sha256(`${lines.join("\n")}\n`)}`;
  if (format > FORMAT_VERSION) throw new NewerFormatError(name, format);
  if (!(format >= 2 && isSealed)) throw damaged("was altered or cut short after it was written");
  let proof: Proof;
  try {
    proof = format === 2 ? parseEarlierProof(lines) : { format: 3, runs: parseRuns(lines.slice(1).join("\n")) };
  } catch (error) {
    throw damaged(`cannot be read: ${messageOf(error).replace(/\s+/g, " ").slice(0, 200)}`);
  }
  if ((proof.format === 2 ? proof.runId : proof.runs.at(-1)?.run) !== name) {
    throw damaged("was written under another name");
  }
  return proof;
}

function parseRuns(text: string): ProvedRun[] {
  // Aliases of aliases can double a value at each step, so a small file could otherwise fill the memory.
  const listener = (_: string, state: object): void => {
    if ("anchor" in state && state.anchor !== null) throw new Error("it has a YAML anchor");
  };
  const { data, error } = z.array(provedRunSchema).safeParse(load(`${text}\n`, listener));
  if (error) throw new Error(z.prettifyError(error));
  if (data.some(({ run }, index) => run <= (data[index - 1]?.run ?? ""))) throw new Error("its runs are out of order");
  return data;
}

function load(text: string, listener?: yaml.LoadOptions["listener"]): unknown {
  return yaml.safeLoad(text, { schema: yaml.CORE_SCHEMA, listener });
}

/** The library's own writer would end lines in white space, which a fixer strips, and give each short value a line. */
function rowsOf(value: unknown): { head: string; rest: string[] } {
  if (typeof value === "string") return textRows(value);
  const line = inline(value);
  if (typeof value !== "object" || value === null || isShort(value, line)) return { head: line, rest: [] };
  if (Array.isArray(value)) return { head: "", rest: value.flatMap(listItem) };
  const rest = Object.entries(value).flatMap(([key, item]) => {
    const { head, rest: below } = rowsOf(item);
    return [`${word(key)}: ${head}`.trimEnd(), ...indented(below)];
  });
  return { head: "", rest };
}

/** A list of scalars is one file or a few names, however long their ids make it. */
function isShort(value: object, line: string): boolean {
  const isScalar = (item: unknown): boolean => typeof item !== "object" || item === null;
  const isTuple = Array.isArray(value) && value.length <= 4 && value.every(isScalar);
  return isTuple || (line.length <= WIDTH && !line.includes("\\"));
}

function listItem(item: unknown): string[] {
  const { head, rest } = rowsOf(item);
  const [first, ...others] = head === "" ? rest : [head, ...rest];
  return [`- ${first}`, ...indented(others)];
}

/** As it is, where YAML reads that back and no line ends in white space. Otherwise as JSON. */
function textRows(text: string): { head: string; rest: string[] } {
  const block = { head: text.endsWith("\n") ? "|" : "|-", rest: text.replace(/\n$/, "").split("\n") };
  const forms = text.search(FRAGILE) >= 0 || /[^\S\n]$/m.test(text) ? [] : [{ head: text, rest: [] }, block];
  const readsBack = ({ head, rest }: typeof block): boolean => {
    const list = unlessThrows(() => load(`- ${[head, ...indented(rest)].join("\n")}\n`) as unknown[]);
    return !head.includes("\n") && list?.[0] === text;
  };
  return forms.find(readsBack) ?? { head: quoted(text), rest: [] };
}

function inline(value: unknown): string {
  if (typeof value === "string") return word(value);
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const members = Object.entries(value).map(([key, item]) => `${word(key)}: ${inline(item)}`);
  return members.length > 0 ? `{ ${members.join(", ")} }` : "{}";
}

function word(text: string): string {
  return /^(?!(?:null|true|false)$)[a-z][\w./-]*$/i.test(text) ? text : quoted(text);
}

function quoted(text: string): string {
  return JSON.stringify(text).replace(FRAGILE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function indented(rows: string[]): string[] {
  return rows.map((row) => row && `  ${row}`);
}
