// What a tool call would send off this machine: a push, a pull request, or the same through another tool.
import type { ToolEffect } from "./effects.ts";
import { resolvePath, UNKNOWN } from "./paths.ts";
import { type Denial, denial, type Scope } from "./scope.ts";
import { readShell, type ShellCommand } from "./shell/read-shell.ts";
import { writesNothing } from "./shell/writes.ts";
import { type Arguments, byName, hasOption, names, optionValues, readArguments } from "./words.ts";

export interface Publication {
  /** The revisions that leave this machine. One with a `*` is a pattern of refs. */
  refs: string[];
  /** The same line first commits the whole working tree. */
  commitsAll: boolean;
}

export interface ShellLine {
  line: string;
  cwd: string;
}

/** What a git alias stands for in the repository around `folder`. */
export type AliasOf = (name: string, folder: string) => string | undefined;

/** By program, how the arguments begin that publish the present branch. */
const PUBLISHERS = byName<RegExp>({
  git: /^(?:town (?:propose|sync|ship)|flow \w+ publish|(?:branchless )?submit|subtree push|svn dcommit|review|spr update|send-pack) /,
  "git-town": /^(?:propose|sync|ship) /,
  gh: /^(?:pr (?:create|new)|stack (?:push|submit)|repo create (?:.* )?--push) /,
  glab: /^(?:mr (?:create|new)|stack sync) /,
  hub: /^(?:push|pull-request) /,
  tea: /^(?:pr|pulls?) create /,
  az: /^repos pr create /,
  gt: /^(?:(?:\w+ )?submit|s|[bdu]?ss|bs) /,
  "gs git-spice": /^(?:\w+ (?:submit|s)|[du]?ss|bs) /,
  jj: /^git push /,
  sl: /^(?:push|pr submit) /,
  av: /^(?:pr|sync|stack (?:submit|sync)) /,
  arc: /^(?:diff|land) /,
  spr: /^(?:diff|update|land) /,
  ghstack: /^(?:submit)? /,
});
const MENTIONS_PUBLISHER = new RegExp(`\\b(?:${[...PUBLISHERS.keys()].join("|")})\\b`);
const PUBLISHING_TOOL = /^mcp_.*(?:create_(?:pull|merge)_request|push_files|git_push)$/i;
/** These tools also commit and switch branch. */
const STACK_TOOLS = names("gt gs git-spice git-town jj sl av");
const GIT_VALUED = "-C -c --git-dir --work-tree --namespace";
const TOOL_VALUED = "-R --repo --repository -H --head -C --cwd";
const PUSH_VALUED = "-o --push-option --repo --receive-pack --exec";
/** These add none of the agent's work to the commit that is checked out. */
const KEEPS_HEAD = names("add status diff log show fetch pull remote branch tag rev-parse symbolic-ref config push");
/** No alias can take the name of one of git's own commands. These are the ones that are used often. */
const NO_ALIAS =
  names(`${[...KEEPS_HEAD].join(" ")} commit checkout switch restore reset stash merge rebase grep blame mv rm
  ls-files ls-tree rev-list cat-file merge-base describe reflog clone init apply clean cherry-pick revert worktree`);
const HARMLESS = names("git cd echo printf cat ls pwd true");
const MOST_NESTED_ALIASES = 5;

/** The call's lines that may publish. Only git knows its aliases, so here each may be a push. */
export function linesThatMayPublish(tool: string, effects: ToolEffect[], { root, cwd }: Scope): ShellLine[] {
  if (PUBLISHING_TOOL.test(tool)) return [{ line: "git push", cwd: root }];
  return effects
    .flatMap((effect) =>
      effect.type === "shell" ? { line: effect.line, cwd: resolvePath(cwd, effect.folder || ".") } : [],
    )
    .filter(({ line }) => MENTIONS_PUBLISHER.test(line))
    .filter((line) => commandsOfLine(line, root, () => "push").some((command) => refsPublishedBy(command).length > 0));
}

/** The line's commands, with each git alias replaced by what it runs. */
export function commandsOfLine({ line, cwd }: ShellLine, root: string, aliasOf: AliasOf): ShellCommand[] {
  const expand = (command: ShellCommand, depth: number): ShellCommand[] => {
    const { verb, rest = [], settings = [] } = gitCall(command) ?? {};
    if (verb === undefined || NO_ALIAS.has(verb) || verb.includes(UNKNOWN) || depth > MOST_NESTED_ALIASES)
      return [command];
    const folder = folderOf(command);
    const given = settings.find((setting) => setting.startsWith(`alias.${verb}=`))?.replace(/^[^=]*=/, "");
    const alias = given ?? aliasOf(verb, folder);
    if (alias === undefined) return [command];
    // Git adds the arguments to the alias. A function that the alias defines takes them for its own.
    const script = alias.startsWith("!") ? alias.slice(1) : `git ${alias}`;
    const { commands } = readShell(script, { root, cwd: folder });
    return commands.flatMap((one) =>
      expand(one === commands.at(-1) ? { ...one, words: [...one.words, ...rest] } : one, depth + 1),
    );
  };
  return readShell(line, { root, cwd }).commands.flatMap((command) => expand(command, 0));
}

/** The folder whose repository the command acts on. */
export function folderOf({ program = "", words, cwd }: ShellCommand): string {
  if (program === "git")
    return optionValues(readArguments(words.slice(1), GIT_VALUED, true), "-C --git-dir").reduce(resolvePath, cwd);
  const options = STACK_TOOLS.has(program) ? "-R --repository -C --cwd" : "";
  return optionValues(readArguments(words.slice(1), TOOL_VALUED), options).reduce(resolvePath, cwd);
}

/** What these commands, in the checkout at `root`, would publish. A denial if that cannot be known before they run. */
export function publicationOf(commands: ShellCommand[], root: string): Publication | Denial | undefined {
  const published = commands.map(refsPublishedBy);
  const last = published.findLastIndex((refs) => refs.length > 0);
  if (last < 0) return undefined;
  const refs = [...new Set(published.flat())];
  const before = commands.slice(0, last).filter((_, position) => published[position]?.length === 0);
  const moves = before.filter(movesHead);
  const [commit] = moves;
  if (commit === undefined) return { refs, commitsAll: false };
  const preparation = before.slice(0, before.indexOf(commit));
  const commitsAll =
    moves.length === 1 &&
    commitsIndex(commit) &&
    preparation.some((command) => addsAll(command, root)) &&
    preparation.every((command) => HARMLESS.has(command.program ?? "") && writesNothing(command));
  return commitsAll ? { refs, commitsAll } : denial("push-alone");
}

function gitCall({ program, words }: ShellCommand): { verb?: string; rest: string[]; settings: string[] } | undefined {
  if (program !== "git") return undefined;
  const parsed = readArguments(words.slice(1), GIT_VALUED, true);
  const [verb, ...rest] = parsed.operands;
  return { verb, rest, settings: optionValues(parsed, "-c") };
}

function refsPublishedBy(command: ShellCommand): string[] {
  const git = gitCall(command);
  if (git?.verb === "push") return refsPushed(readArguments(git.rest, PUSH_VALUED));
  const parsed = readArguments(command.words.slice(1), git ? GIT_VALUED : TOOL_VALUED);
  const spelled = `${[...parsed.operands, ...(hasOption(parsed, "--push") ? ["--push"] : [])].join(" ")} `;
  if (!PUBLISHERS.get(command.program ?? "")?.test(spelled)) return [];
  if (hasOption(parsed, "-h --help --dry-run --no-push")) return [];
  return [known(optionValues(parsed, "-H --head")[0]?.replace(/^.*:/, ""))];
}

function refsPushed(parsed: Arguments): string[] {
  if (hasOption(parsed, "-n --dry-run -d --delete -h --help")) return [];
  const sources = parsed.operands.slice(1).map((refspec) => refspec.replace(/^\+/, "").replace(/:.*/s, ""));
  const wholesale = [
    ...(hasOption(parsed, "--all --branches --mirror") ? ["HEAD", "refs/heads/*"] : []),
    ...(hasOption(parsed, "--tags --mirror") ? ["refs/tags/*"] : []),
  ];
  if (sources.length === 0 && wholesale.length === 0) return ["HEAD"];
  // An empty source deletes the remote's branch.
  return [...sources.filter(Boolean).map(known), ...wholesale];
}

/** A name that is known only at run time is most often the present branch's. */
function known(ref: string | undefined): string {
  return ref === undefined || ref.includes(UNKNOWN) ? "HEAD" : ref;
}

function movesHead(command: ShellCommand): boolean {
  const git = gitCall(command);
  if (!git)
    return STACK_TOOLS.has(command.program ?? "") && !/^(?:log|ls|status|st|diff)$/.test(command.words[1] ?? "");
  if (KEEPS_HEAD.has(git.verb ?? "")) return false;
  return !/^(?:checkout -b|switch -c) \S+$/.test([git.verb, ...git.rest].join(" "));
}

function addsAll(command: ShellCommand, root: string): boolean {
  const git = gitCall(command);
  if (git?.verb !== "add") return false;
  const parsed = readArguments(git.rest);
  if (parsed.options.some(({ name }) => name !== "-A" && name !== "--all")) return false;
  if (parsed.operands.length === 0) return parsed.options.length > 0;
  return parsed.operands.includes(".") && folderOf(command) === resolvePath("/", root);
}

/** With paths, a commit takes only those. */
function commitsIndex(command: ShellCommand): boolean {
  const { verb, rest = [] } = gitCall(command) ?? {};
  return verb === "commit" && readArguments(rest, "-m --message -F --file --author --trailer").operands.length === 0;
}
