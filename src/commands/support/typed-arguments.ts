import type { Command } from "@oclif/core";

const VALUE = String.raw`"[^"]*"|'[^']*'|\S+`;
/** These arguments are the user's own words. */
const FREE_TEXT = ["task", "question"];

/** Flags count only before and after the task, so a task can speak of `--quick`. What lies between is kept as typed. */
export function argvOf(
  typed: string,
  { flags = {}, args = {} }: Partial<Pick<Command.Loadable, "flags" | "args">>,
): string[] {
  if (!FREE_TEXT.some((name) => name in args)) {
    return (typed.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
  }
  const spellings = Object.entries(flags).map(([name, { type, char }]) => {
    const flag = char ? `(?:--${name}|-${char})` : `--${name}`;
    return type === "boolean" ? flag : String.raw`${flag}(?:=|\s+)(?:${VALUE})`;
  });
  const found: string[] = [];
  let rest = typed.trim();
  const take = (pattern: RegExp): string | undefined => {
    const match = pattern.exec(rest);
    if (match) rest = (rest.slice(0, match.index) + rest.slice(match.index + match[0].length)).trim();
    return match?.[0];
  };
  const takeFlags = (pattern: RegExp): void => {
    for (let flag = take(pattern); flag; flag = take(pattern)) {
      found.push(flag.replace(/(?:=|\s+)(.*)/s, (_, value: string) => `=${unquoted(value)}`));
    }
  };
  const anyFlag = `(?:${spellings.join("|") || "(?!)"})`;
  const leading = new RegExp(String.raw`^${anyFlag}(?=\s|$)`);
  takeFlags(leading);
  const name = "name" in args ? take(new RegExp(`^(?:${VALUE})`)) : undefined;
  takeFlags(leading);
  takeFlags(new RegExp(String.raw`(?<=\s)${anyFlag}$`));
  const operands = [name, rest].flatMap((text) => (text ? [unquoted(text)] : []));
  return operands.length > 0 ? [...found, "--", ...operands] : found;
}

function unquoted(text: string): string {
  return /^(?:"[^"]*"|'[^']*')$/.test(text) ? text.slice(1, -1) : text;
}
