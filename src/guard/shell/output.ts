import { UNKNOWN } from "../paths.ts";
import { byName, hasOption, readArguments } from "../words.ts";
import type { ShellCommand } from "./read-shell.ts";

const MAX_FOUND = 16;

const PRINTERS = byName<(args: string[], command: ShellCommand, root: string) => string | undefined>({
  echo: (args) => args.filter((arg) => !/^-[neE]+$/.test(arg)).join(" "),
  printf: (args) => (args[0]?.includes("%") ? args.slice(1) : args).join("\n").replaceAll("\\n", "\n"),
  pwd: (_, { cwd }) => cwd,
  cat: (args, { input }) => (args.length === 0 ? input : undefined),
  "sort uniq head tail tee": (_, { input }) => input,
  "which command": (args) => `${UNKNOWN}/${args.at(-1)}`,
  find: (args) => foundBy(args).join("\n"),
  "grep rg": (args) => {
    const parsed = readArguments(args, "-g -t -m --glob --include --exclude --exclude-dir");
    const matched = parsed.operands.slice(1).map((path) => `${path}/${UNKNOWN}`);
    return hasOption(parsed, "-l --files-with-matches") ? matched.join("\n") : undefined;
  },
  ls: (args) => args.filter((arg) => !arg.startsWith("-") && arg.includes("*")).join("\n") || undefined,
  git: (args, _, root) => {
    if (args.includes("--show-toplevel")) return root;
    return (args[0] === "ls-files" && readArguments(args.slice(1)).operands.join("\n")) || undefined;
  },
});

/** What a command prints, as far as its words show: enough to follow `echo ... | sh` and `find ... | xargs rm`. */
export function outputOf(command: ShellCommand, root: string): string | undefined {
  return PRINTERS.get(command.program ?? "")?.(command.words.slice(1), command, root);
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
