import { parseScript } from "./bash-syntax.ts";
import type { CommandStep, WordPiece, ShellStep } from "./bash-syntax.ts";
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
  /** Names of the variables that it sets. */
  assigns: string[];
  /** Files that its redirections write. */
  outputs: string[];
  /** Its standard input, where the line spells it out. */
  input: string | undefined;
};

export type ShellReading = { commands: ShellCommand[]; tooDeep: boolean };

type ShellFolders = { root: string; cwd: string };
type ShellState = { cwd: string; previous: string; variables: Map<string, string>; depth: number };

const MAX_LAUNCH_DEPTH = 24;
/** Characters that wrappers may pass on in all, since each reads them again. */
const MAX_HANDED_OVER = 1_500_000;
const MAX_ALTERNATIVES = 64;
/** Work that may go into following variables, braces and loops. Past it their values count as unknown. */
const EXPANSION_BUDGET = 200_000;
const DECLARERS = names("export declare typeset local readonly");
/** Paths that the host supplies. Their values are unknown, but the rules can still tell them from other paths. */
const HOST_PATHS = { CLAUDE_PLUGIN_ROOT: `${UNKNOWN}plugin`, CLAUDE_ENV_FILE: `${UNKNOWN}claude-env` };
const TOO_DEEP = "commands are nested too deeply to read";

export function shellSyntaxErrors(line: string): string[] {
  const { errors, tooDeep } = parseScript(line);
  return tooDeep ? [...errors, TOO_DEEP] : errors;
}

/** Every simple command of the line. A wrapper such as `timeout` or `bash -c` gives way to what it runs. */
export function commandsOf(line: string): ShellCommand[] {
  return readShell(line).commands.filter(({ words }) => words.length > 0);
}

/** Follows `cd`, variables and pipes through a line, without running anything. */
export function readShell(line: string, place?: ShellFolders): ShellReading {
  const root = place ? resolvePath("/", place.root) : UNKNOWN;
  const cwd = place ? resolvePath(root, place.cwd) : UNKNOWN;
  const home = /^(?:\/root|(?:\/[a-z])?\/(?:home|Users)\/[^/]+)(?=\/|$)/.exec(root)?.[0] ?? UNKNOWN;
  const variables = new Map(Object.entries({ CLAUDE_PROJECT_DIR: root, HOME: home, ...HOST_PATHS }));
  const reader = new ShellLineReader(root);
  reader.script(line, { cwd, previous: UNKNOWN, variables, depth: 0 });
  return { commands: reader.commands, tooDeep: reader.tooDeep };
}

/** Each method that runs something returns what it prints, where that is known. */
class ShellLineReader {
  readonly commands: ShellCommand[] = [];
  tooDeep = false;
  private handedOver = 0;
  private budget = EXPANSION_BUDGET;
  private readonly root: string;

  constructor(root: string) {
    this.root = root;
  }

  script(source: string, shell: ShellState): string | undefined {
    const { steps, tooDeep } = parseScript(source);
    this.tooDeep ||= tooDeep;
    return this.steps(steps, shell);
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

  private steps(steps: ShellStep[], shell: ShellState, input?: string): string | undefined {
    const printed = steps.map((step) => this.step(step, shell, input));
    return printed.length === 1 ? printed[0] : undefined;
  }

  private step(step: ShellStep, shell: ShellState, input?: string): string | undefined {
    switch (step.type) {
      case "command":
        return this.command(step, shell, input);
      case "subshell":
        return this.steps(step.body, this.fork(shell), input);
      case "pipeline":
        return step.stages.reduce(
          (piped, stage) => this.steps(stage, step.stages.length > 1 ? this.fork(shell) : shell, piped),
          input,
        );
      case "loop": {
        const values = step.values.flatMap((value) => this.fields(value, shell));
        for (const value of values.length > 0 ? values : [UNKNOWN]) {
          shell.variables.set(step.name, value);
          this.steps(step.body, shell);
          if (!this.afford(step.size)) break;
        }
        return undefined;
      }
    }
  }

  private command(step: CommandStep, shell: ShellState, piped?: string): string | undefined {
    const words = step.words.flatMap((word) => this.fields(word, shell));
    const outputs = step.outputs.flatMap((word) => this.fields(word, shell));
    const input = step.input ? this.text(step.input, shell) : this.affordable(piped);
    for (const { name, value } of step.assignments) {
      const text = this.text(value, shell);
      if (words.length === 0) shell.variables.set(name, text);
    }
    return this.run(words, shell, { assigns: step.assignments.map(({ name }) => name), outputs, input });
  }

  private run(
    words: string[],
    shell: ShellState,
    context: Pick<ShellCommand, "assigns" | "outputs" | "input">,
  ): string | undefined {
    const known = (word?: string): string | undefined => (word?.includes(UNKNOWN) ? undefined : word);
    const program = known(words[0] && basename(words[0]).replace(/\.(?:exe|cmd|bat)$/i, ""));
    const command = { program, args: words.slice(1).map(known), words, cwd: shell.cwd, ...context };
    const { launches = [], alsoActs = false, assigns = [] } = launchedBy(command) ?? {};
    const assigned = [...context.assigns, ...assigns, ...this.applyBuiltin(command, shell)];
    if (launches.length === 0 || alsoActs) this.commands.push({ ...command, assigns: assigned });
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
      const child = { ...this.fork(shell), cwd: resolvePath(shell.cwd, launch.cwd ?? "."), depth: shell.depth + 1 };
      if ("words" in launch) return this.run(launch.words, child, { assigns: [], outputs: [], input: context.input });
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

  private text(pieces: WordPiece[], shell: ShellState): string {
    return pieces.map((piece) => this.value(piece, shell)).join("");
  }

  /** The arguments that one word becomes, after brace expansion and word splitting. */
  private fields(pieces: WordPiece[], shell: ShellState): string[] {
    let texts = [""];
    for (const piece of pieces) {
      const count = piece.type === "choice" ? texts.length * piece.texts.length : Infinity;
      const expands = piece.type === "choice" && count <= MAX_ALTERNATIVES && this.afford(count * pieces.length);
      const values = expands ? piece.texts : [this.value(piece, shell)];
      texts = texts.flatMap((text) => values.map((value) => text + value));
    }
    if (texts.length > 1 && (texts[0]?.length ?? 0) > MAX_PATH) return [UNKNOWN];
    const [only] = pieces;
    const splits = pieces.length === 1 && only !== undefined && "splits" in only && only.splits;
    return splits ? texts.flatMap((text) => text.split(/\s+/).filter(Boolean)) : texts;
  }

  private value(piece: WordPiece, shell: ShellState): string {
    if (piece.type === "text") return piece.text;
    if (piece.type === "choice") return UNKNOWN;
    let value: string | undefined;
    if (piece.type === "substitution") value = this.steps(piece.body, this.fork(shell))?.trimEnd();
    else if (piece.type === "home") value = shell.variables.get("HOME");
    else {
      const fallback = piece.fallback && this.text(piece.fallback, shell);
      value = (piece.name === "PWD" ? shell.cwd : shell.variables.get(piece.name)) ?? fallback;
    }
    return this.affordable(value) ?? UNKNOWN;
  }
}
