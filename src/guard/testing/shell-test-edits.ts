import type { Hunk, PatchLine } from "../source-text.ts";

const NOT_CODE = /'[^']*'|"(?:\\.|[^"\\])*"|(?:^|\s)#.*/g;
const HERE_DOCUMENT = /(?<!<)<<-? ?["'\\]?([A-Za-z_]\w*)/;
/** A bare `exit` after `||` hands the failure on. */
const EXITS_WELL = /(?:^|[;&|{]|\b(?:then|else|do)) ?exit 0 ?(?:$|[;}])|^exit;?$/;
const ENDS_THIS_ONE = /^(?:return(?: 0)?|skip);?$/;
const OPENS_FUNCTION = /^(?:@test |function |[\w:-]+ ?\(\))/;

export function isShellScript(path: string, hunk: Hunk): boolean {
  return /\.(?:(?:ba|z|k)?sh|bats)$/.test(path) || /^#!.*\b(?:(?:ba|da|z|k)?sh|bats)\b/.test(hunk[0]?.text ?? "");
}

/** The first added line that skips old lines of a shell test, or that replaces the status of the last one. */
export function weakeningShellLine(hunk: Hunk): PatchLine | undefined {
  const commands = commandLines(hunk);
  const lastOld = commands.findLastIndex(({ mark }) => mark === " ");
  let inNewFunction = false;
  return commands.find(({ mark, code }, index) => {
    if (OPENS_FUNCTION.test(code)) inNewFunction = mark === "+";
    if (mark !== "+") inNewFunction = false;
    if (mark !== "+" || index > lastOld + 1) return false;
    return EXITS_WELL.test(code) || (!inNewFunction && ENDS_THIS_ONE.test(code));
  });
}

/** The lines of the new file that hold commands, each with its `code`: no strings, comments or spare blanks. */
function commandLines(hunk: Hunk): (PatchLine & { code: string })[] {
  let delimiter: string | undefined;
  return hunk.flatMap((line) => {
    if (line.mark === "-") return [];
    if (delimiter !== undefined) {
      if (line.text.trim() === delimiter) delimiter = undefined;
      return [];
    }
    const code = line.text.replace(NOT_CODE, "").replace(/\s+/g, " ").trim();
    if (code.includes("<<")) delimiter = HERE_DOCUMENT.exec(line.text)?.[1];
    return code ? [{ ...line, code }] : [];
  });
}
