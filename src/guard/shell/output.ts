import { UNKNOWN } from "../paths.ts";
import { hasOption, names, readArguments } from "../words.ts";
import type { ShellCommand } from "./read-shell.ts";

const FILTERS = names("sort uniq head tail tee");
const MAX_FOUND = 16;

/** What a command prints, as far as its words show: enough to follow `echo ... | sh` and `find ... | xargs rm`. */
export function outputOf(command: ShellCommand, root: string): string | undefined {
  const { program = "", cwd, input } = command;
  const args = command.words.slice(1);
  switch (program) {
    case "echo":
      return args.filter((arg) => !/^-[neE]+$/.test(arg)).join(" ");
    case "printf":
      return (args[0]?.includes("%") ? args.slice(1) : args).join("\n").replaceAll("\\n", "\n");
    case "pwd":
      return cwd;
    case "cat":
      return args.length === 0 ? input : undefined;
    case "which":
    case "command":
      return `${UNKNOWN}/${args.at(-1)}`;
    case "find":
      return foundBy(args).join("\n");
    case "grep":
    case "rg": {
      const parsed = readArguments(args, "-g -t -m --glob --include --exclude --exclude-dir");
      if (!hasOption(parsed, "-l --files-with-matches")) return undefined;
      const [, ...searched] = parsed.operands;
      return searched.map((path) => `${path}/${UNKNOWN}`).join("\n");
    }
    case "ls":
      return args.filter((arg) => !arg.startsWith("-") && arg.includes("*")).join("\n") || undefined;
    case "git":
      if (args.includes("--show-toplevel")) return root;
      return (args[0] === "ls-files" && readArguments(args.slice(1)).operands.join("\n")) || undefined;
    default:
      return FILTERS.has(program) ? input : undefined;
  }
}

/** Paths that stand for what a `find` matches. */
export function foundBy(args: string[]): string[] {
  const words = args.filter((arg) => !/^-[HLP]$/.test(arg));
  const firstTest = words.findIndex((word) => /^[-(!]/.test(word));
  const given = (firstTest < 0 ? words : words.slice(0, firstTest)).slice(0, MAX_FOUND);
  const starts = given.length > 0 ? given : ["."];
  const wanted = words.slice(words.lastIndexOf("-prune") + 1);
  const patterns = (test: RegExp): string[] =>
    wanted
      .filter((_, index) => test.test(wanted[index - 1] ?? "") && !/^(?:!|-not)$/.test(wanted[index - 2] ?? ""))
      .slice(0, MAX_FOUND);
  const paths = patterns(/^-i?(?:path|wholename)$/).map((path) => path.replace(/^\*\//, ""));
  if (paths.length > 0) return paths;
  const fileNames = patterns(/^-i?name$/);
  if (fileNames.length > 0) return starts.flatMap((start) => fileNames.map((name) => `${start}/${name}`));
  const isFiltered = words.some((word) => /^-(?:not|prune|empty|size|i?regex|newer|[acm](?:time|min))$|^!$/.test(word));
  return isFiltered ? starts.map((start) => `${start}/${UNKNOWN}`) : starts;
}
