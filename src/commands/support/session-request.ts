import { type Command, Flags, type Interfaces, Parser } from "@oclif/core";
import type { SessionRequest } from "../../app/session/advance.ts";
import type { Project } from "../../project/project.ts";
import { optionsFrom } from "./forge-flags.ts";

/** A command as the agent ran it, or as the user typed it. */
export type Invocation = { command: string } & ({ argv: string[] } | { text: string });

const VALUE = String.raw`"[^"]*"|'[^']*'|\S+`;

/** Reads it with that command's own flags and arguments. */
export async function requestFrom(
  config: Interfaces.Config,
  project: Project,
  invocation: Invocation,
): Promise<SessionRequest> {
  const { command } = invocation;
  const Class = await config.findCommand(command, { must: true }).load();
  const argv = "argv" in invocation ? invocation.argv : argvOf(invocation.text, Class);
  const { args, flags } = await Parser.parse(argv, {
    args: Class.args,
    flags: { ...Class.flags, json: Flags.boolean() },
  });
  const given: Parameters<typeof optionsFrom>[1] & { "max-attempts"?: number; json?: boolean } = flags;
  const { phase }: { phase?: string } = Reflect.construct(Class, [[], config]);
  return {
    command,
    task: args.task,
    trialName: args.name,
    options: optionsFrom(project, given),
    base: given.base,
    maxAttempts: given["max-attempts"],
    through: phase,
    isTyped: "text" in invocation,
  };
}

/** Flags count only before and after the task, so a task can speak of `--quick`. What lies between is kept as typed. */
export function argvOf(
  typed: string,
  { flags = {}, args = {} }: Partial<Pick<Command.Class, "flags" | "args">>,
): string[] {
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
