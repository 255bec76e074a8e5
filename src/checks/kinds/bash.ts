import { compoundConditions } from "../../guard/shell/bash-syntax.ts";
import { shellWord } from "../../shell-word.ts";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";

/** The command at which `-e` ended a script, and the line that it is on. */
export interface FailedCommand {
  line: number;
  text: string;
}

const HAS_SEVERAL_COMMANDS = /[;\n]\s*\S/;
const KEEPS_STATUS = "crucible_status() { return $?; }; ";

/**
 * Before version 4.1, and so on macOS, `-e` heeds only simple commands: a failing `[[ ]]`, `(( ))` or `( )` would let a
 * wrong result pass. So each is followed by a simple command with the same status.
 */
export function heedingCompounds(script: string): string {
  const insertions = compoundConditions(script).flatMap(({ pos, end }) => [
    { at: pos, text: "{ " },
    { at: end, text: "; crucible_status; }" },
  ]);
  if (insertions.length === 0) return script;
  const lastFirst = insertions.sort((a, b) => b.at - a.at);
  return KEEPS_STATUS + lastFirst.reduce((done, { at, text }) => done.slice(0, at) + text + done.slice(at), script);
}

/** `opening` shares the script's first line, so that bash's line numbers are the plan's. */
export function underBash(script: string, opening = ""): { command: string; args: string[] } {
  return { command: "bash", args: ["-eo", "pipefail", "-c", "--", opening + heedingCompounds(script)] };
}

/** A failing `test` prints nothing, so bash is asked to note in `folder` where it stopped. */
export function watchForFailure(
  script: string,
  folder: string,
): { opening: string; read(): FailedCommand | undefined } {
  const path = join(folder, ".crucible-failure");
  const note = 'printf "%s %s" "$((LINENO - crucible_first + 1))" "$BASH_COMMAND" > "$crucible_note"';
  const trap = `trap 'if [[ $- == *e* && $BASH_SUBSHELL == 0 ]]; then ${note}; fi 2>/dev/null' ERR`;
  const opening = `crucible_note=${shellWord(path)} crucible_first=$LINENO; set -E; ${trap}; `;

  function read(): FailedCommand | undefined {
    if (!existsSync(path)) return undefined;
    const [, number, command = ""] = /^(\d+) (.*)/.exec(readFileSync(path, "utf8")) ?? [];
    rmSync(path);
    const lines = script.trimEnd().split("\n");
    const written = lines[Number(number) - 1]?.trim();
    if (written === undefined) return undefined;
    // Of a pipeline, bash names the last command, which need not be the one that failed.
    const isUnsure = /[^|]\|[^|]/.test(written) || command === "crucible_status";
    return { line: Number(number), text: isUnsure ? written : command };
  }

  return { opening: HAS_SEVERAL_COMMANDS.test(script) ? opening : "", read };
}
