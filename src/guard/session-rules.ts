// The tool calls that a session must hear of before they run: those that publish work, and the agent's wish to ask.
import { crucibleArguments } from "./control-rules.ts";
import type { ToolEffect } from "./effects.ts";
import { relativeTo, resolvePath, UNKNOWN } from "./paths.ts";
import type { Denial, Scope } from "./scope.ts";
import { readShell, type ShellCommand } from "./shell/read-shell.ts";
import { effectsOf } from "./shell/writes.ts";
import { type Arguments, hasOption, names, optionValues, readArguments } from "./words.ts";

export interface Publication {
  /** The revisions that leave this machine. One with a `*` is a pattern of refs. */
  refs: string[];
  /** The same line first commits the whole working tree. */
  commitsAll: boolean;
}

const PUSH_ALONE: Denial = {
  rule: "push-alone",
  reason:
    "This line commits or switches branch and then pushes, so what it would push cannot be proved first. Run the push as a command of its own.",
};

const GIT_VALUED = "-C -c --git-dir --work-tree --namespace";
const PUSH_VALUED = "-o --push-option --repo --receive-pack --exec";
const PUBLISHING_TOOL = /^mcp_.*(?:create_(?:pull|merge)_request|push_files|git_push)$/i;
/** These add none of the agent's work to the commit that is checked out. */
const KEEPS_HEAD = names("add status diff log show fetch pull remote branch tag rev-parse symbolic-ref config push");
const PRINTERS = names("cd echo printf cat ls pwd true");
const MENTIONS_PUBLISHING = /push|\b(?:pr|mr)\b/;

/** What the call would publish from this checkout, if anything. A denial if that cannot be known before it runs. */
export function publicationOf(tool: string, effects: ToolEffect[], scope: Scope): Publication | Denial | undefined {
  if (PUBLISHING_TOOL.test(tool)) return { refs: ["HEAD"], commitsAll: false };
  const commands = commandsIn(effects, scope, MENTIONS_PUBLISHING);
  const published = commands.map((command) => refsPublishedBy(command, scope.root));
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
    preparation.some((command) => addsAll(command, scope.root)) &&
    preparation.every(leavesFilesAlone);
  return commitsAll ? { refs, commitsAll } : PUSH_ALONE;
}

/** `alone` if the call is `crucible next --ask` and nothing else. */
export function askingIn(effects: ToolEffect[], scope: Scope): "alone" | "among others" | undefined {
  const asks = commandsIn(effects, scope, /--ask/).some((command) => {
    const parsed = crucibleArguments(command);
    return parsed?.operands[0] === "next" && hasOption(parsed, "--ask");
  });
  if (!asks) return undefined;
  const isBare = effects.every((effect) => effect.type === "shell" && effect.line.trim() === "crucible next --ask");
  return isBare ? "alone" : "among others";
}

/** A line is read a second time only if it has the telling word. */
function commandsIn(effects: ToolEffect[], scope: Scope, telling: RegExp): ShellCommand[] {
  return effects.flatMap((effect) => {
    if (effect.type !== "shell" || !telling.test(effect.line)) return [];
    const cwd = effect.folder ? resolvePath(scope.cwd, effect.folder) : scope.cwd;
    return readShell(effect.line, { root: scope.root, cwd }).commands;
  });
}

function gitCall({ program, words, cwd }: ShellCommand): { verb?: string; rest: string[]; folder: string } | undefined {
  if (program !== "git") return undefined;
  const parsed = readArguments(words.slice(1), GIT_VALUED, true);
  const [verb, ...rest] = parsed.operands;
  return { verb, rest, folder: optionValues(parsed, "-C").reduce(resolvePath, cwd) };
}

function refsPublishedBy(command: ShellCommand, root: string): string[] {
  const git = gitCall(command);
  const folder = git?.folder ?? command.cwd;
  if (!folder.includes(UNKNOWN) && relativeTo(resolvePath("/", root), folder) === undefined) return [];
  if (git) return git.verb === "push" ? refsPushed(readArguments(git.rest, PUSH_VALUED)) : [];
  const parsed = readArguments(command.words.slice(1), "-R --repo -H --head");
  const opens = /^(?:gh pr|glab mr) (?:create|new)$/.test([command.program, ...parsed.operands.slice(0, 2)].join(" "));
  if (!opens || hasOption(parsed, "--help --dry-run")) return [];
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
  if (!git || KEEPS_HEAD.has(git.verb ?? "")) return false;
  return !/^(?:checkout -b|switch -c) \S+$/.test([git.verb, ...git.rest].join(" "));
}

function leavesFilesAlone(command: ShellCommand): boolean {
  const isHarmless = command.program === "git" || PRINTERS.has(command.program ?? "");
  return isHarmless && effectsOf(command).every(({ path }) => path === "/dev/null");
}

function addsAll(command: ShellCommand, root: string): boolean {
  const git = gitCall(command);
  if (git?.verb !== "add") return false;
  const parsed = readArguments(git.rest);
  if (parsed.options.some(({ name }) => name !== "-A" && name !== "--all")) return false;
  if (parsed.operands.length === 0) return parsed.options.length > 0;
  return parsed.operands.includes(".") && git.folder === resolvePath("/", root);
}

/** With paths, a commit takes only those. */
function commitsIndex(command: ShellCommand): boolean {
  const { verb, rest = [] } = gitCall(command) ?? {};
  return verb === "commit" && readArguments(rest, "-m --message -F --file --author --trailer").operands.length === 0;
}
