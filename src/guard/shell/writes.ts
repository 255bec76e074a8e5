import { basename, UNKNOWN } from "../paths.ts";
import { foundBy } from "./output.ts";
import { programFamily } from "./wrappers.ts";
import type { ShellCommand } from "./read-shell.ts";
import { byName, hasOption, optionValues, readArguments } from "../words.ts";

/**
 * What a command does to a path. `write` gives a file new content, and `fill` makes a folder or puts files in it. `alter`
 * deletes, restores or re-modes just that path, and `remove` takes all that is under it too.
 */
export type Effect = { path: string; kind: "write" | "fill" | "alter" | "remove" };
type EffectsReader = (args: string[]) => Effect[];

function each(kind: Effect["kind"], paths: string[]): Effect[] {
  return paths.filter((path) => path !== "" && path !== "-").map((path) => ({ path, kind }));
}

/** The paths that the pattern's first group finds in `text`. */
function matches(kind: Effect["kind"], pattern: RegExp, text: string): Effect[] {
  return [...text.matchAll(pattern)].flatMap(([, path = UNKNOWN]) => each(kind, [path]));
}

function operands(kind: Effect["kind"], valued = "", skipped = 0): EffectsReader {
  return (args) => each(kind, readArguments(args, valued).operands.slice(skipped));
}

function outputOption(kind: Effect["kind"], options: string, otherValued = ""): EffectsReader {
  return (args) => each(kind, optionValues(readArguments(args, `${options} ${otherValued}`), options));
}

/** The folder that one of the options names, or else the current one. */
function folderIn(args: string[], options: string): string {
  return optionValues(readArguments(args, options), options)[0] ?? ".";
}

function transfer(moves: boolean, valued: string): EffectsReader {
  return (args) => {
    const parsed = readArguments(args, valued);
    const [folder] = optionValues(parsed, "-t --target-directory");
    const sources = folder === undefined ? parsed.operands.slice(0, -1) : parsed.operands;
    const target = folder ?? parsed.operands.at(-1);
    if (target === undefined || sources.length === 0 || hasOption(parsed, "--dry-run")) return [];
    const intoFolder = folder !== undefined || sources.length > 1 || /(?:^|\/)\.{0,2}$/.test(target);
    const inside = sources.map((source) => `${target}/${basename(source)}`);
    // A target with no extension may be a folder or a file, so it is judged as both.
    const mayBeFolder = !basename(target).includes(".", 1);
    const written = intoFolder ? inside : [target, ...(mayBeFolder ? inside : [])];
    const folders = hasOption(parsed, "-r -R -a --recursive") && intoFolder ? inside : [];
    return [...each("write", written), ...each("fill", folders), ...each("remove", moves ? sources : [])];
  };
}

function inPlaceEditor(valued: string): EffectsReader {
  return (args) => {
    // BSD sed takes the backup suffix as a word of its own.
    const words = args.filter((arg, index) => !(args[index - 1] === "-i" && /^(?:\.\w+)?$/.test(arg)));
    const unsuffixed = words.map((word) => word.replace(/^(-\w*i)[.~].*/, "$1"));
    const parsed = readArguments(unsuffixed, valued);
    if (!hasOption(parsed, "-i --in-place --inplace")) return [];
    return each("write", parsed.operands.slice(hasOption(parsed, "-e -f --expression --file") ? 0 : 1));
  };
}

const remove: EffectsReader = (args) => {
  const parsed = readArguments(args);
  return each(hasOption(parsed, "-r -R --recursive") ? "remove" : "alter", parsed.operands);
};

const tar: EffectsReader = ([first = "", ...rest]) => {
  const parsed = readArguments([first.startsWith("-") ? first : `-${first}`, ...rest], "-f -C --file --directory");
  if (!hasOption(parsed, "-x --extract")) {
    return hasOption(parsed, "-t --list") ? [] : each("write", optionValues(parsed, "-f --file"));
  }
  const [folder = "."] = optionValues(parsed, "-C --directory");
  return hasOption(parsed, "-O")
    ? []
    : each("fill", [folder, ...parsed.operands.map((member) => `${folder}/${member}`)]);
};

/** Removal of untracked files, which reaches the whole folder unless paths are given. */
function sweep(paths: string[], spared: string[]): Effect[] {
  const sparesOurs = spared.some((pattern) => pattern.includes(".crucible")) && spared.length > 1;
  return sparesOurs ? [] : each("remove", paths.length > 0 ? paths : ["."]);
}

const GIT = byName<EffectsReader>({
  mv: transfer(true, ""),
  clone: operands("fill", "-b -c -o --branch --depth", 1),
  rm: (args) => (hasOption(readArguments(args), "--cached -n --dry-run") ? [] : remove(args)),
  checkout: (args) => {
    const paths = args.includes("--") ? args.slice(args.indexOf("--") + 1) : undefined;
    const words = readArguments(args, "-b -B --orphan").operands;
    // A lone word is more likely a branch, unless it looks like a file or a folder.
    const looksLikePath = (word: string, index: number): boolean => index > 0 || /^\.|\/$|\.[a-z]+$/.test(word);
    return each("alter", paths ?? words.filter(looksLikePath));
  },
  restore: (args) => {
    const parsed = readArguments(args, "-s --source");
    return hasOption(parsed, "-S --staged") && !hasOption(parsed, "-W --worktree")
      ? []
      : each("alter", parsed.operands);
  },
  clean: (args) => {
    const parsed = readArguments(args, "-e --exclude");
    return hasOption(parsed, "-n --dry-run") ? [] : sweep(parsed.operands, optionValues(parsed, "-e --exclude"));
  },
  stash: (args) => {
    const parsed = readArguments(args, "-m --message");
    const [verb = "push", ...rest] = args[0]?.startsWith("-") ? ["push", ...parsed.operands] : parsed.operands;
    if (verb !== "push" && verb !== "save") return [];
    const paths = verb === "push" ? rest : [];
    return hasOption(parsed, "-u -a --include-untracked --all") ? sweep(paths, []) : each("alter", paths);
  },
  "diff log show archive": outputOption("write", "--output"),
});

const git: EffectsReader = (args) => {
  const parsed = readArguments(args, "-C -c --git-dir --work-tree", true);
  const [verb = "", ...rest] = parsed.operands;
  const [folder] = optionValues(parsed, "-C");
  const effects = GIT.get(verb)?.(rest) ?? [];
  const placed = (path: string): string => (folder && !path.startsWith("/") ? `${folder}/${path}` : path);
  return effects.map(({ path, kind }) => ({ kind, path: placed(path) }));
};

const formatter: EffectsReader = (args) => {
  const parsed = readArguments(args, "--ignore-path --ignore-pattern --config");
  return hasOption(parsed, "-w --write --fix") ? each("alter", parsed.operands) : [];
};

const READERS = byName<EffectsReader>({
  "tee sponge": operands("write"),
  touch: operands("write", "-d -r -t --date --reference"),
  truncate: operands("write", "-s -r --size --reference"),
  "ed ex vi vim nano": operands("write", "-c"),
  mkdir: operands("fill", "-m --mode"),
  rm: remove,
  "rmdir unlink shred gzip gunzip bzip2 xz": (args) =>
    hasOption(readArguments(args), "-c -l -t --stdout") ? [] : operands("alter")(args),
  "rimraf trash trash-put": operands("remove"),
  "chmod chown chgrp chattr": (args) => args.flatMap((arg) => matches("alter", /^([^-].*)/gs, arg)),
  "cp ln": transfer(false, "-t -S --target-directory"),
  install: (args) => (args.includes("-d") ? operands("fill", "-m -o -g") : transfer(false, "-t -m -o -g"))(args),
  "rsync scp": (args) => transfer(args.includes("--remove-source-files"), "-e -i --exclude --include --filter")(args),
  mv: transfer(true, "-t -S --target-directory"),
  "sed gsed yq": inPlaceEditor("-e -f --expression --file"),
  "perl ruby": inPlaceEditor("-e -I -M -r"),
  "awk gawk": (args) => (args.includes("inplace") ? operands("write", "-i -v -F", 1)(args) : []),
  dd: (args) => args.flatMap((arg) => matches("write", /^of=(.*)/gs, arg)),
  patch: (args) => each("write", readArguments(args, "-i -p -d").operands.slice(0, 1)),
  curl: (args) => [
    ...outputOption("write", "-o --output -D --dump-header -c --cookie-jar", "-d -H -X -u -w -F -A -b")(args),
    ...each("fill", args.some((arg) => /^-[fsSL]*O/.test(arg)) ? [folderIn(args, "--output-dir")] : []),
  ],
  wget: (args) => {
    const fills = !args.some((arg) => /^-\w*O|^--(?:output-document|spider)/.test(arg));
    const folders = fills ? [folderIn(args, "-P --directory-prefix")] : [];
    return [...outputOption("write", "-O -o --output-document")(args), ...each("fill", folders)];
  },
  sort: outputOption("write", "-o --output"),
  unzip: (args) => (hasOption(readArguments(args, "-d"), "-l -p -t -v") ? [] : each("fill", [folderIn(args, "-d")])),
  sd: operands("write", "-f -n", 2),
  "screencapture scrot": operands("write"),
  playwright: (args) => each("write", /^(?:screenshot|pdf)$/.test(args[0] ?? "") ? args.slice(-1) : []),
  zip: (args) => each("write", readArguments(args).operands.slice(0, 1)),
  "prettier eslint biome gofmt": formatter,
  find: (args) => (args.includes("-delete") ? each("remove", foundBy(args)) : []),
  tar,
  git,
});

const INTERPRETERS = /^(?:python|node|nodejs|bun|deno|ruby|perl|php)$/;
const INLINE_CHANGES: [RegExp, Effect["kind"]][] = [
  [
    /\b(?:rm|rmdir|rmtree|unlink|os\.remove|rename|truncate|File\.delete)(?:Sync)?\(\s*["']([^"'\n]{1,400})["']/g,
    "alter",
  ],
  [/\bPath\(\s*["']([^"'\n]{1,400})["']\s*\)\.(?:unlink|rmdir|rename)/g, "alter"],
  [/\b(?:writeFile|appendFile|File\.write|file_put_contents)(?:Sync)?\(\s*["']([^"'\n]{1,400})["']/g, "write"],
  [/\b(?:copyFile(?:Sync)?|shutil\.(?:copy\w*|move))\([^,()]{1,400},\s*["']([^"'\n]{1,400})["']/g, "write"],
  [/\bf?open\(\s*["']([^"'\n]{1,400})["']\s*,\s*(?:mode\s*=\s*)?["'](?:[wax]|r\+)/g, "write"],
  [/\bPath\(\s*["']([^"'\n]{1,400})["']\s*\)\.(?:write_|touch)/g, "write"],
];

/** Paths that a one-off program plainly changes. What it does less plainly is left to the diff scan and the journal. */
function inlineEffects({ program, words, input = "" }: ShellCommand): Effect[] {
  if (!INTERPRETERS.test(programFamily(program))) return [];
  const code = [...words, input].join("\n");
  return INLINE_CHANGES.flatMap(([pattern, kind]) => matches(kind, pattern, code));
}

/** The files named in a patch that is given on standard input. */
function patchEffects({ program, words, input = "" }: ShellCommand): Effect[] {
  const applies = program === "patch" || (program === "git" && words[1] === "apply");
  if (!applies || words.includes("--check") || words.includes("--dry-run")) return [];
  return matches("write", /^\+{3} (?:b\/)?([^\t\n]+)/gm, input);
}

/** The paths that a command changes, as written: relative ones are relative to its `cwd`. */
export function effectsOf(command: ShellCommand): Effect[] {
  const own = READERS.get(command.program ?? "")?.(command.words.slice(1)) ?? [];
  return [...each("write", command.outputs), ...own, ...inlineEffects(command), ...patchEffects(command)];
}

export function writesNothing(command: ShellCommand): boolean {
  return effectsOf(command).every(({ path }) => path === "/dev/null");
}
