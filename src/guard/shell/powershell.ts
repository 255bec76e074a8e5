import { byName } from "../words.ts";

const POSIX_NAMES = byName({
  "set-content add-content out-file clear-content tee-object new-item sc ac ni": "tee",
  "remove-item ri del erase rd rmdir rm": "rm -r",
  "copy-item copy cpi": "cp",
  "move-item rename-item move mi ren": "mv",
  "set-location push-location sl chdir": "cd",
  "invoke-expression iex": "eval",
  md: "mkdir",
});

const QUOTED = String.raw`@'[^]*?(?:\n'@|$)|@"[^]*?(?:\n"@|$)|"[^"]*"?|'[^']*'?`;
const TOKEN = new RegExp(String.raw`${QUOTED}|#.*|[;|\n{}()]|&&|(?:[^\s;|{}()"'&]|&(?!&))+`, "g");
const NOT_A_PATH = /^-(?:value|itemtype|type|encoding|erroraction|filter|exclude|inputobject)$/i;

/** A rough translation of a PowerShell line into bash, good enough to see its programs and the paths that it changes. */
export function asBash(line: string): string {
  let isFirst = true;
  let isCmdlet = false;
  let dropsNext = false;
  return line
    .replaceAll("\\", "/")
    .replace(/`\r?\n/g, " ")
    .replace(TOKEN, (token) => {
      if (/^(?:[;|\n{}()]|&&)$/.test(token)) {
        [isFirst, isCmdlet, dropsNext] = [true, false, false];
        return token === "|" ? token : "\n";
      }
      if (dropsNext || token === "&") {
        dropsNext = false;
        return "";
      }
      if (isFirst) {
        const posix = POSIX_NAMES.get(token.toLowerCase());
        [isFirst, isCmdlet] = [false, posix !== undefined];
        return posix ?? token.replace(/^\$env:/i, "export ");
      }
      dropsNext = isCmdlet && NOT_A_PATH.test(token);
      if (isCmdlet && token.startsWith("-")) return "";
      return /^@["']/.test(token) ? "''" : token.replace(/\$env:/gi, "$$");
    });
}
