import { isShellScript, weakeningShellLine } from "./shell-test-edits.ts";
import { type Hunk, matchesCode, type PatchLine, type SourceLine, sourceLines } from "../source-text.ts";

/** Switches off other tests too, wherever it stands. */
const AFFECTS_OTHERS =
  /\b(?:it|test|describe|context|suite)\.only\b|^f(?:it|describe|context)[ (]|^pytestmark\b.*\b(?:skip|xfail)|\ballow_module_level\b|^collect_ignore\b|^__test__ = False|^#!\[cfg\(/;

/** Ends the whole run as a success. */
const EXITS_WELL =
  /(?<=^|[;:){] ?)(?:(?:(?:process|sys|System|Deno)\.exit|os\.(?:Exit|_exit)|exit|quit)\(0?\)(?! ?[{:])|raise SystemExit(?:\(0?\))?$)|^exit 0$/;

/** Switches off the test or group that follows it. */
const MARKS_THE_NEXT =
  /^@(?:pytest\.mark\.(?:skip|skipif|xfail)|(?:unittest\.)?(?:skip\w*|expectedFailure)|Disabled\w*|Ignore|(?:module)?tag :skip)\b|^#\[(?:ignore|should_panic|cfg\((?:any\(\)|false)\))|^\[(?:Ignore|Explicit)\b/;

/** Ends or skips the test that it stands in. */
const ENDS_THIS_ONE =
  /\b(?:\w+\.Skip(?:f|Now)?|(?:this|t|ctx|context|test|pytest)\.(?:skip|fixme|xfail)|self\.skipTest|markTest(?:Skipped|Incomplete)|Assert\.(?:Ignore|Inconclusive|Pass)|GTEST_SKIP|XCTSkip\w*)\((?!["'`].*(?:=>|function))|^(?:skip|pending)(?:$|[ (]["':])|^raise (?:unittest\.)?SkipTest|^(?:if ?\(?(?:true|True|1)\)?:? )?return(?: Ok\(\(\)\)| None)?;?$/;

/** Switches off the block that it opens. */
const OPENS_DEAD_BLOCK =
  /^(?:(?:describe|context|suite)\.skip|xdescribe|xcontext)\b|^if ?\(?(?:false|False|0)\b|^#if 0\b/;

const OPENS_GROUP = /^(?:describe|context|suite)\(/;
const DECLARES_TEST =
  /^(?:(?:pub |public |async |static )*(?:def|func|fn|fun|function|void|class|Task) |(?:it|test|describe|context|specify|scenario|t\.Run|TEST\w*)\b[ (.]|(?:before|after)(?:Each|All)\b)/;
const ANNOTATION = /^(?:@|#?\[)/;
const BUILD_CONSTRAINT = /^\/\/ ?(?:go:build|\+build) /;

const indentOf = ({ text }: PatchLine): number => text.length - text.trimStart().length;

/** An import of several names: what comes before them, the names, and what comes after. */
const NAMED_IMPORT =
  /^(import [\w, ]{0,80}|const |use [\w:]+)\{([^{}]*)\}( from .*| = require\(.*|;)$|^(from \S+ import )(\([^()]*\)|.*)$/gm;

/** Each name that the text imports, together with where it comes from. */
function importsIn(text: string): string[] {
  return [...text.matchAll(NAMED_IMPORT)].flatMap(([, before, list, after, from, pythonList]) =>
    (list ?? pythonList ?? "")
      .split(/[,()]/)
      .flatMap((name) => (name.trim() ? [`${before ?? from}${name.trim()}${after ?? ""}`] : [])),
  );
}

/** The part of a Rust file that lies in its `mod tests`. */
export function inlineTests(hunk: Hunk): Hunk {
  let isInside = false;
  return hunk.filter(({ mark, text }) => {
    if (mark !== "+" && /^[}\w]/.test(text)) isInside = /^(?:pub )?mod tests? \{/.test(text);
    return isInside;
  });
}

/** The first removed line that is really gone. To make room for a new test, an import may widen and an item gain a comma. */
export function lostLine(hunk: Hunk, reformatted: ReadonlySet<PatchLine>): PatchLine | undefined {
  const added = hunk.filter(({ mark }) => mark === "+");
  const imported = new Set(importsIn(added.map(({ text }) => text).join("\n")));
  const replacements = new Map(added.map(({ line, text }) => [line, text]));
  return hunk.find((removed) => {
    const { mark, text, line } = removed;
    if (mark !== "-" || text.trim() === "" || reformatted.has(removed) || replacements.get(line) === `${text},`)
      return false;
    const names = importsIn(text);
    return names.length === 0 || !names.every((name) => imported.has(name));
  });
}

/** The first added line that switches off a test that was already there. */
export function weakeningLine(path: string, hunk: Hunk): PatchLine | undefined {
  if (isShellScript(path, hunk)) return weakeningShellLine(hunk);
  const before = sourceLines(path, hunk, "-");
  const lines = sourceLines(path, hunk, "+").filter(({ text }) => text.trim() !== "");
  return (
    commentsOut(before, lines) ??
    lines.find((line, index) => line.mark === "+" && weakens(line, index, lines)) ??
    enclosesOldCode(before, lines)
  );
}

/** A `try`, an `if` or a function that is opened before old lines and closed after them may keep them from failing. */
function enclosesOldCode(before: SourceLine[], after: SourceLine[]): PatchLine | undefined {
  const depthOf = ({ code }: SourceLine): number => code.split("{").length - code.split("}").length;
  const removedAt = new Map<number, number>();
  for (const line of before) {
    if (line.mark === "-") removedAt.set(line.line, (removedAt.get(line.line) ?? 0) + depthOf(line));
  }
  let opened: SourceLine | undefined;
  let depth = 0;
  for (const line of after) {
    depth -= removedAt.get(line.line) ?? 0;
    if (line.mark === "+") {
      if (depth <= 0 && depthOf(line) > 0) opened = line;
      depth += depthOf(line);
    } else if (depth > 0 && /\w/.test(line.code) && opened && !OPENS_GROUP.test(opened.code.trim())) return opened;
  }
  return undefined;
}

/** An old line that was code, and now lies inside a comment or a string. */
function commentsOut(before: SourceLine[], after: SourceLine[]): PatchLine | undefined {
  const wasCode = new Set(before.flatMap(({ code, line }) => (code.trim() ? [line] : [])));
  const index = after.findIndex(({ mark, code, line }) => mark === " " && code.trim() === "" && wasCode.has(line));
  return index < 0 ? undefined : after.slice(0, index).findLast(({ mark }) => mark === "+");
}

/** How far to look for the test that a line belongs to. */
const REACH = 200;

function weakens(line: SourceLine, index: number, lines: SourceLine[]): boolean {
  if (BUILD_CONSTRAINT.test(line.text) || matchesCode(line, AFFECTS_OTHERS) || matchesCode(line, EXITS_WELL))
    return true;
  if (matchesCode(line, MARKS_THE_NEXT)) {
    const isDeclaration = (next: SourceLine): boolean =>
      indentOf(next) <= indentOf(line) && /^\w/.test(next.code.trim()) && !ANNOTATION.test(next.code.trim());
    return lines.slice(index + 1, index + REACH).find(isDeclaration)?.mark !== "+";
  }
  if (matchesCode(line, OPENS_DEAD_BLOCK)) return lines[index + 1]?.mark === " " && !/[;}]\s*$/.test(line.code);
  if (!matchesCode(line, ENDS_THIS_ONE)) return false;
  const opens = (earlier: SourceLine): boolean =>
    indentOf(earlier) < indentOf(line) &&
    (DECLARES_TEST.test(earlier.text.trim()) || /=>|\bfunc(?:tion)?\b/.test(earlier.code));
  return lines.slice(Math.max(index - REACH, 0), index).findLast(opens)?.mark !== "+";
}
