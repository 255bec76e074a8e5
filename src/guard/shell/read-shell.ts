import type { ArrayValue, Command, Redirection, SyntaxNode, Word, WordPart } from "unbash";
import { childrenOf, parseScript } from "./bash-syntax.ts";
import { basename, MAX_PATH, resolvePath, UNKNOWN } from "../paths.ts";
import { outputOf } from "./output.ts";
import { launchedBy } from "./wrappers.ts";
import { names } from "../words.ts";

export type ShellCommand = {
  /** The program's base name; undefined when it is known only at run time, or for a bare assignment or redirection. */
  program: string | undefined;
  /** Each argument; undefined when it is known only at run time. */
  args: (string | undefined)[];
  /** The program and its arguments, with `UNKNOWN` for each part that is known only at run time. */
  words: string[];
  cwd: string;
  /** Names of the variables that it sets, or that its shell has set. */
  assigns: string[];
  /** Files that its redirections write. */
  outputs: string[];
  /** Its standard input, where the line spells it out. */
  input: string | undefined;
};

type Surroundings = Pick<ShellCommand, "assigns" | "outputs" | "input">;
type ShellState = { cwd: string; previous: string; variables: Map<string, string>; assigns: string[]; depth: number };

const MAX_LAUNCH_DEPTH = 24;
/** Characters that wrappers may pass on in all, since each reads them again. */
const MAX_HANDED_OVER = 1_500_000;
const MAX_ALTERNATIVES = 64;
const MAX_ASSIGNS_KEPT = 32;
/** Work that may go into following variables, braces and loops. Past it their values count as unknown. */
const EXPANSION_BUDGET = 200_000;
const PLAIN_CHOICES = /^\{([^{}$`'"\\]*)\}$/;
const SPLIT = names("SimpleExpansion ParameterExpansion CommandExpansion");
const DECLARERS = names("export declare typeset local readonly");
/** Paths that the host supplies. Their values are unknown, but the rules can still tell them from other paths. */
const HOST_PATHS = { CLAUDE_PLUGIN_ROOT: `${UNKNOWN}plugin`, CLAUDE_ENV_FILE: `${UNKNOWN}claude-env` };

/** Every simple command of the line. A wrapper such as `timeout` or `bash -c` gives way to what it runs. */
export function commandsOf(line: string): ShellCommand[] {
  return readShell(line).commands.filter(({ words }) => words.length > 0);
}

/** Follows `cd`, variables and pipes through a line, without running anything. */
export function readShell(
  line: string,
  place?: { root: string; cwd: string },
): Pick<ShellLineReader, "commands" | "tooDeep"> {
  const root = place ? resolvePath("/", place.root) : UNKNOWN;
  const cwd = place ? resolvePath(root, place.cwd) : UNKNOWN;
  const home = /^(?:\/root|(?:\/[a-z])?\/(?:home|Users)\/[^/]+)(?=\/|$)/.exec(root)?.[0] ?? UNKNOWN;
  const variables = new Map(Object.entries({ CLAUDE_PROJECT_DIR: root, HOME: home, ...HOST_PATHS }));
  const reader = new ShellLineReader(root);
  reader.script(line, { cwd, previous: UNKNOWN, variables, assigns: [], depth: 0 });
  return reader;
}

/** Each method that runs something returns what it prints, where that is known. */
class ShellLineReader {
  readonly commands: ShellCommand[] = [];
  tooDeep = false;
  private handedOver = 0;
  private budget = EXPANSION_BUDGET;

  constructor(private readonly root: string) {}

  script(source: string, shell: ShellState): string | undefined {
    const { script } = parseScript(source);
    this.tooDeep ||= !script;
    return script && this.inside(script, shell);
  }

  private afford(cost: number): boolean {
    this.budget -= cost;
    return this.budget > 0;
  }

  private affordable(text: string | undefined): string | undefined {
    return text !== undefined && this.afford(text.length) ? text : undefined;
  }

  private fork(shell: ShellState): ShellState {
    return { ...shell, variables: new Map(this.afford(shell.variables.size) ? shell.variables : []) };
  }

  /** Runs what is in the node. What that prints is known only if it is a single command. */
  private inside(node: SyntaxNode, shell: ShellState, input?: string): string | undefined {
    return only(childrenOf(node).flatMap((child) => this.visit(child, shell, input)));
  }

  private visit(node: SyntaxNode, shell: ShellState, input?: string): (string | undefined)[] {
    switch (node.type) {
      case "Command":
        return [this.command(node, shell, input)];
      case "Redirected":
        return [this.command({ redirects: node.redirects }, shell, input), ...this.visit(node.command, shell, input)];
      case "Pipeline": {
        const shellOfStage = (): ShellState => (node.commands.length > 1 ? this.fork(shell) : shell);
        return [node.commands.reduce((piped, stage) => only(this.visit(stage, shellOfStage(), piped)), input)];
      }
      case "For": {
        const values = node.wordlist?.flatMap((word) => this.fields(word, shell)) ?? [];
        for (const value of values.length > 0 ? values : [UNKNOWN]) {
          shell.variables.set(node.name.value, value);
          this.inside(node.body, shell);
          if (!this.afford(node.end - node.pos)) break;
        }
        return [undefined];
      }
      case "Subshell":
      case "Function":
      case "CommandExpansion":
      case "ProcessSubstitution":
        return [this.inside(node, this.fork(shell), input)];
      default:
        return childrenOf(node).flatMap((child) => this.visit(child, shell, input));
    }
  }

  private command(node: Partial<Command>, shell: ShellState, piped?: string): string | undefined {
    const { name, args = [], prefix = [], redirects = [] } = node;
    const words = (name ? [name, ...args] : []).flatMap((arg) =>
      arg.type === "Word" ? this.fields(arg, shell) : `${arg.name}=${this.text(arg.value, shell)}`,
    );
    const { outputs, input = this.affordable(piped) } = this.redirections(redirects, shell);
    const assignments = prefix.filter((item) => item.type === "Assignment");
    for (const assignment of assignments) {
      const text = this.text(assignment.value, shell);
      if (words.length === 0) shell.variables.set(assignment.name, text);
    }
    return this.run(words, shell, { assigns: assignments.map((assignment) => assignment.name), outputs, input });
  }

  private redirections(redirects: readonly Redirection[], shell: ShellState): { outputs: string[]; input?: string } {
    const outputs: string[] = [];
    let input: string | undefined;
    for (const redirect of redirects) {
      if (redirect.type === "HereDoc") input = this.joined(redirect.body.parts, shell) ?? redirect.body.text;
      else if (!redirect.target || (redirect.operator === ">&" && /^(?:\d+|-)$/.test(redirect.target.value))) continue;
      else if (redirect.operator.includes(">")) outputs.push(...this.fields(redirect.target, shell));
      else input = (redirect.type === "HereString" ? "" : UNKNOWN) + this.text(redirect.target, shell);
    }
    return { outputs, input };
  }

  private run(words: string[], shell: ShellState, context: Surroundings): string | undefined {
    const known = (word?: string): string | undefined => (word?.includes(UNKNOWN) ? undefined : word);
    const program = known(words[0] && basename(words[0]).replace(/\.(?:exe|cmd|bat)$/i, ""));
    const command = { program, args: words.slice(1).map(known), words, cwd: shell.cwd, ...context };
    const launches = launchedBy(command);
    const assigned = [...context.assigns, ...this.applyBuiltin(command, shell)];
    const assigns = [...new Set([...shell.assigns, ...assigned])];
    const inherited = assigns.slice(-MAX_ASSIGNS_KEPT);
    if (words.length === 0 || DECLARERS.has(program ?? "")) shell.assigns = inherited;
    if (launches.every(({ alsoActs }) => alsoActs)) this.commands.push({ ...command, assigns });
    else if (assigned.length + context.outputs.length > 0) {
      this.commands.push({ ...command, program: undefined, args: [], words: [], assigns: assigned });
    }
    if (launches.length === 0) return outputOf(command, this.root);
    this.handedOver += words.join("").length;
    if (shell.depth >= MAX_LAUNCH_DEPTH || (shell.depth > 0 && this.handedOver > MAX_HANDED_OVER)) {
      this.tooDeep = true;
      return undefined;
    }
    return launches.map((launch) => {
      const cwd = resolvePath(shell.cwd, launch.cwd ?? ".");
      const child = { ...this.fork(shell), cwd, assigns: inherited, depth: shell.depth + 1 };
      if ("words" in launch)
        return this.run(launch.words, child, { ...context, assigns: launch.assigns ?? [], outputs: [] });
      launch.parameters?.forEach((value, index) => child.variables.set(String(index), value));
      return this.script(launch.script, child);
    })[0];
  }

  /** Applies a builtin's effect on the shell, and returns the names of the variables that it declares. */
  private applyBuiltin({ program = "", words, input }: ShellCommand, shell: ShellState): string[] {
    const operands = words.slice(1).filter((word) => !/^-./.test(word));
    if (program === "cd" || program === "pushd" || program === "popd") {
      const target = operands[0] ?? shell.variables.get("HOME") ?? UNKNOWN;
      const next = program === "popd" || target === "-" ? shell.previous : resolvePath(shell.cwd, target);
      [shell.previous, shell.cwd] = [shell.cwd, next];
    }
    if (program === "read" || program === "unset") for (const name of operands) shell.variables.delete(name);
    if (program === "read" && input && operands.length === 1) {
      shell.variables.set(operands[0] ?? "", input.split("\n", 1)[0] ?? "");
    }
    if (!DECLARERS.has(program)) return [];
    return operands.map((operand) => {
      const [name = "", value] = operand.split(/=(.*)/s);
      if (value !== undefined) shell.variables.set(name, value);
      return name;
    });
  }

  private joined(parts: readonly WordPart[] | undefined, shell: ShellState): string | undefined {
    return parts?.map((part) => this.value(part, shell)).join("");
  }

  private text(word: Word | ArrayValue, shell: ShellState): string {
    if (word.type === "ArrayValue") return this.value(word, shell);
    return this.withHome(word, this.joined(word.parts, shell) ?? word.value, shell);
  }

  private withHome(word: Word, text: string, { variables }: ShellState): string {
    return /^~(?:\/|$)/.test(word.text) ? (this.affordable(variables.get("HOME")) ?? UNKNOWN) + text.slice(1) : text;
  }

  /** The arguments that one word becomes, after brace expansion and word splitting. */
  private fields(word: Word, shell: ShellState): string[] {
    const { parts = [] } = word;
    let texts = [word.parts ? "" : word.value];
    for (const part of parts) {
      const choices = (part.type === "BraceExpansion" && PLAIN_CHOICES.exec(part.text)?.[1]?.split(",")) || [];
      const count = texts.length * choices.length;
      const expands = choices.length > 1 && count <= MAX_ALTERNATIVES && this.afford(count * parts.length);
      const values = expands ? choices : [this.value(part, shell)];
      texts = texts.flatMap((text) => values.map((value) => text + value));
    }
    if (texts.length > 1 && (texts[0]?.length ?? 0) > MAX_PATH) return [UNKNOWN];
    if (SPLIT.has(only(parts)?.type ?? "")) return texts.flatMap((text) => text.split(/\s+/).filter(Boolean));
    return texts.map((text) => this.withHome(word, text, shell));
  }

  private value(part: WordPart | ArrayValue, shell: ShellState): string {
    const variable = (name: string, fallback?: string): string =>
      this.affordable((name === "PWD" ? shell.cwd : shell.variables.get(name)) ?? fallback) ?? UNKNOWN;
    if ("value" in part) return part.value;
    if (part.type === "DoubleQuoted" || part.type === "LocaleString") return this.joined(part.parts, shell) ?? "";
    if (part.type === "SimpleExpansion") return variable(part.text.slice(1));
    if (part.type === "ParameterExpansion" && !part.prefix && !part.index) {
      const { operation, parameter } = part;
      if (!operation) return variable(parameter);
      if (operation.type === "Default" && /[-=]/.test(operation.operator))
        return variable(parameter, this.text(operation.operand, shell));
    }
    // The commands inside it run, even where its value cannot be worked out here.
    const printed = this.affordable(this.inside(part, this.fork(shell))?.trimEnd());
    return part.type === "CommandExpansion" ? (printed ?? UNKNOWN) : `${printed ?? ""}${UNKNOWN}`;
  }
}

function only<Item>(items: readonly Item[]): Item | undefined {
  return items.length === 1 ? items[0] : undefined;
}
