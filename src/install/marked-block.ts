import { sha256 } from "../hash.ts";
import { UserError } from "../errors.ts";
import { BOM } from "./files.ts";

// All text here is raw, one character for each byte, so that whatever the user wrote comes back as it was.

const START = "<!-- CRUCIBLE:START -->";
const END = "<!-- CRUCIBLE:END -->";
const SEAL = /^<!-- Written by `crucible setup`\. ([0-9a-f]{12}) ([012]|new) -->\r?\n/;
const FENCE = /^([ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)?)(`{3,}(?!.*`)|~{3,})(.*)$/;

/** How many line breaks were added before the block, or `new` if the file was made for it. Removing the block undoes that. */
type BlockSpacing = "0" | "1" | "2" | "new";

export interface Block extends LineStart {
  to: number;
  body: string;
  joint: BlockSpacing;
  /** `unsealed` is a block that something else wrote between the markers. */
  state: "intact" | "edited" | "unsealed";
}

interface LineStart {
  line: number;
  from: number;
}

/** Markers count only alone on a line and outside code fences. `end` is the last place outside a fence. */
export function readBlocks(text: string, file: string): { blocks: Block[]; end: number } {
  const blocks: Block[] = [];
  const fault = (line: number, problem: string): UserError =>
    new UserError(`${file}, line ${line}: ${problem}. Nothing was changed.`);
  const unended = ({ line }: LineStart): UserError =>
    fault(line, `this ${START} has no ${END}. Add one where Crucible's rules end, or delete the line`);
  let start: LineStart | undefined;
  let fence: (LineStart & { mark: string; indent: number; hidesMarker: boolean }) | undefined;
  let to = text.startsWith(BOM) ? BOM.length : 0;
  const lines = text.slice(to).split(/(?<=\n)/);
  for (const [index, whole] of lines.entries()) {
    const here = { line: index + 1, from: to };
    to += whole.length;
    const content = whole.trimEnd();
    const [, lead = "", mark, info] = FENCE.exec(content) ?? [];
    if (fence) {
      fence.hidesMarker ||= content === START || content === END;
      if (mark?.startsWith(fence.mark) && !info && !lead.trim() && lead.length < fence.indent + 4) fence = undefined;
    } else if (mark) {
      fence = { ...here, mark, indent: lead.length, hidesMarker: false };
    } else if (content === START) {
      if (start) throw unended(start);
      start = here;
    } else if (content === END) {
      if (!start) throw fault(here.line, `this ${END} has no ${START} above it. Add one, or delete the line`);
      blocks.push({ ...start, to, ...unseal(text.slice(text.indexOf("\n", start.from) + 1, here.from)) });
      start = undefined;
    }
  }
  if (fence?.hidesMarker) throw fault(fence.line, "this code fence hides a Crucible marker and never ends. Close it");
  if (start) throw unended(start);
  return { blocks, end: fence?.from ?? text.length };
}

/** The text with exactly one block, in the place of the first if there was any. `undefined` is a missing file. */
export function withBlock(original: string | undefined, body: string, file: string): string {
  const text = original ?? "";
  const { blocks, end } = readBlocks(text, file);
  const eol = lineBreakOf(text.slice(blocks[0]?.from));
  const seal = (joint: BlockSpacing): string => `<!-- Written by \`crucible setup\`. ${digest(body)} ${joint} -->`;
  const sealed = (joint: BlockSpacing): string => `${START}\n${seal(joint)}\n${body}\n${END}\n`.replace(/\r?\n/g, eol);
  const [first, ...others] = blocks;
  if (first) return text.slice(0, first.from) + sealed(first.joint) + cutAll(text, others, first.to);
  const before = text.slice(0, end);
  const joint = original === undefined ? "new" : jointAfter(before);
  return before + eol.repeat(Number(joint) || 0) + sealed(joint) + text.slice(end);
}

/** The text as it was before it had a block: `undefined` if the file was made for it and holds nothing else. */
export function withoutBlocks(text: string, file: string): string | undefined {
  const { blocks } = readBlocks(text, file);
  const rest = cutAll(text, blocks, 0);
  return rest === "" && blocks[0]?.joint === "new" ? undefined : rest;
}

/** Blind to layout, so that a formatter or a change of line endings is not an edit. */
export function digest(body: string): string {
  return sha256(body.replace(/[ \t\r\n]+/g, "")).slice(0, 12);
}

function unseal(inside: string): Pick<Block, "body" | "joint" | "state"> {
  const sealed = inside.trimStart();
  const [seal, hash, joint] = SEAL.exec(sealed) ?? [];
  if (!seal) return { body: inside, joint: "0", state: "unsealed" };
  const body = sealed.slice(seal.length);
  return { body, joint: joint as BlockSpacing, state: digest(body) === hash ? "intact" : "edited" };
}

function lineBreakOf(text: string): string {
  return text[text.indexOf("\n") - 1] === "\r" ? "\r\n" : "\n";
}

function jointAfter(before: string): BlockSpacing {
  if (before === "" || before === BOM) return "0";
  return before.endsWith("\n") ? "1" : "2";
}

function cutAll(text: string, blocks: Block[], start: number): string {
  let kept = "";
  let from = start;
  for (const block of blocks) {
    const eol = lineBreakOf(text.slice(block.from, block.to));
    let before = text.slice(from, block.from);
    if (Number(block.joint) > 0 && before.endsWith(`\n${eol}`)) {
      before = before.slice(0, -eol.length);
      // Text that has since been added below must not run into the last line above.
      if (block.joint === "2" && block.to === text.length && before.endsWith(eol))
        before = before.slice(0, -eol.length);
    }
    kept += before;
    from = block.to;
  }
  return kept + text.slice(from);
}
