// Shell lines that plainly leave the project's files alone.
import { writesNothing } from "./writes.ts";
import { readShell, type ShellCommand } from "./read-shell.ts";
import { byName, names, readArguments } from "../words.ts";

const PROGRAMS = names(`cat ls head tail wc grep egrep rg pwd cd echo printf which type test [ true false stat file du
  df jq diff cmp cut tr nl basename dirname realpath readlink date whoami uname ps sleep sort id hostname printenv nproc
  seq comm column tac od md5sum sha1sum sha256sum shasum pgrep lsof`);
const TOOLCHAINS = names("node npm npx pnpm yarn bun deno python python3 pip ruby go cargo rustc java git gh crucible");
/** Line numbers or patterns, and then only `p`, `d`, `q` or `=`; or a substitution with no flag that writes or runs. */
const SED_COMMAND = /^\s*(?:(?:\d+|\$|\/[^/]*\/),?){0,2}(?:[pdq=]|s\/[^/]*\/[^/]*\/[gip]*)?\s*$/;

function startsWith(verbs: RegExp): (args: string[]) => boolean {
  return (args) => verbs.test(`${args.join(" ")} `);
}

const gitReads = startsWith(
  /^(?:status|log|diff|show|blame|grep|ls-files|ls-tree|ls-remote|rev-parse|rev-list|describe|shortlog|branch|tag|remote|fetch|reflog|cat-file|merge-base|show-ref|for-each-ref|check-ignore|stash (?:list|show)|worktree list|config (?:--get\S*|--list|-l)) /,
);

const READS = byName<(args: string[]) => boolean>({
  find: (args) => !args.some((arg) => arg.startsWith("-f")),
  git: (args) => gitReads(readArguments(args, "-C", true).operands),
  gh: startsWith(/^(?:(?:pr|issue|run|repo|release|workflow|auth) (?:view|list|diff|checks|status)|search|status) /),
  "npm pnpm": startsWith(/^(?:ls|list|view|info|outdated|why|root) /),
  crucible: startsWith(/^(?:status|verify|explain|help|config get) /),
  sed(args) {
    const parsed = readArguments(args);
    const [script = "w"] = parsed.operands;
    const isPlain = parsed.options.every(({ name }) => ["-n", "-E", "-r"].includes(name));
    return isPlain && script.split(";").every((part) => SED_COMMAND.test(part));
  },
});

export function isReadOnlyLine(line: string): boolean {
  const { commands, tooDeep } = readShell(line);
  return !tooDeep && commands.every((command) => reads(command) && writesNothing(command));
}

function reads({ words: [name, ...args] }: ShellCommand): boolean {
  if (name === undefined || PROGRAMS.has(name)) return true;
  if (TOOLCHAINS.has(name) && /^(?:--version|--help|-v|-V)$/.test(args.join(" "))) return true;
  return READS.get(name)?.(args) ?? false;
}
