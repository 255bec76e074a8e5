// What a failed shell line shows about itself, whatever the code that it was to run.
import { existsSync, readdirSync } from "node:fs";
import { dirname, extname, join, parse } from "node:path";
import { distance } from "fastest-levenshtein";
import type { Trouble } from "../../machines/schemas/results.ts";
import type { ProcessResult } from "../process/processes.ts";
import { mentionsIn } from "../shell-word.ts";

const NOT_FOUND = /^bash: (?:line \d+: )?(?:exec: )?([\w.+-]+): (?:command )?not found$/m;
/** After one of these, the work may be what brings the program or the function. */
const FINDS_MORE_PROGRAMS = /\b(?:PATH|source|eval|install|link)\b|(?:^|[\n;&|({])\s*\. /;
const LACKS_A_FILE = /Missing script|No rule to make|No module named|Cannot find module|No such file|: not found/;
const BACKGROUNDS = /(?<![&>|])&\s*$|\b(?:nohup|setsid|pg_ctl|pm2)\b|\s(?:-d|--detach|--daemon\w*)\b/;
const SHORTEST_TELLING_NAME = 5;
const SLIPS = 2;

/** `setting` is all else that decides where the line finds its programs. */
export function lacksProgram(line: string, { stderr }: Pick<ProcessResult, "stderr">, setting = ""): boolean {
  const program = NOT_FOUND.exec(stderr)?.[1];
  return (
    program !== undefined && mentionsIn(line).includes(program) && !FINDS_MORE_PROGRAMS.test(`${line}\n${setting}`)
  );
}

/** `server2.js` and `server.ts` may well be new files. `sever.js` is not. */
function isMisspelt(path: string): boolean {
  const { name, ext } = parse(path);
  if (name.length < SHORTEST_TELLING_NAME || !existsSync(dirname(path))) return false;
  const others = readdirSync(dirname(path)).filter((file) => extname(file) === ext);
  return others
    .map((file) => parse(file).name)
    .some((other) => !name.startsWith(other) && !/\d/.test(name) && distance(name, other) <= SLIPS);
}

/** For `prepare` or a service that ended when it should not have. */
export function startTrouble(line: string, result: ProcessResult, root: string, setting = ""): Trouble["code"] {
  if (lacksProgram(line, result, setting)) return "no-program";
  if (result.exitCode === 0) return BACKGROUNDS.test(line) ? "in-background" : "does-not-start";
  const files = mentionsIn(line).filter((word) => /^[\w./-]+\.[a-z]+$/.test(word) && !/^[/-]/.test(word));
  const missing = files.filter((file) => !existsSync(join(root, file)) && result.stderr.includes(parse(file).base));
  if (missing.some((file) => isMisspelt(join(root, file)))) return "misspelt-file";
  return missing.length > 0 || LACKS_A_FILE.test(result.stderr) ? "missing-file" : "does-not-start";
}
