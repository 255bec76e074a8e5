// The only module that knows the parser. It hands on small trees of its own: steps for the guard, clauses for exit statuses.
import { forEachChild, parse } from "unbash";
import type { Command, Redirection, Statement, SyntaxNode, Word, WordPart } from "unbash";
import { UNKNOWN } from "../paths.ts";

/** A piece of a word. A substitution's commands run before the word is used. */
export type WordPiece =
  | { type: "text"; text: string }
  | { type: "home" }
  | { type: "choice"; texts: string[] }
  | { type: "variable"; name: string; splits: boolean; fallback?: WordPiece[] }
  | { type: "substitution"; body: ShellStep[]; splits: boolean };

export type CommandStep = {
  type: "command";
  assignments: { name: string; value: WordPiece[] }[];
  words: WordPiece[][];
  /** Targets of the redirections that write. */
  outputs: WordPiece[][];
  /** A here-document or here-string. */
  input?: WordPiece[];
};

export type ShellStep =
  | CommandStep
  | { type: "subshell"; body: ShellStep[] }
  | { type: "pipeline"; stages: ShellStep[][] }
  | { type: "loop"; name: string; values: WordPiece[][]; body: ShellStep[]; size: number };

export type ParsedScript = { steps: ShellStep[]; errors: string[]; tooDeep: boolean };

/** A part of a script, with what decides its exit status. Its words are not expanded. */
export type Clause = { text: string; background?: boolean } & (
  | { type: "command"; name: string; args: string[]; redirections: string[] }
  | { type: "pipeline"; negated: boolean; parts: Clause[] }
  | { type: "chain"; operators: readonly string[]; parts: Clause[] }
  | { type: "if"; branches: Clause[][] }
  | { type: "group" | "loop"; body: Clause[] }
  | { type: "condition" | "arithmetic" | "other" }
);

const MAX_TREE_DEPTH = 200;
const UNKNOWN_PIECE: WordPiece = { type: "text", text: UNKNOWN };

/** The parser goes over text again for each expansion around it and each here-document beside it. This bounds that work. */
const MAX_REREADING = 4_000_000;

function isTooCostly(source: string): boolean {
  const depths: number[] = [];
  let cost = 0;
  let hereDocuments = 0;
  for (let index = 0; index < source.length && cost <= MAX_REREADING; index++) {
    const character = source.charAt(index);
    const depth = depths.at(-1) ?? 0;
    if ("([{".includes(character)) depths.push(depth + Number("$<>@?*+!=".includes(source[index - 1] ?? " ")));
    else if (")]}".includes(character)) depths.pop();
    else if (character === "\n") hereDocuments = 0;
    else if (source.startsWith("<<", index)) cost += hereDocuments++;
    cost += depth;
  }
  return cost > MAX_REREADING;
}

export function parseScript(source: string): ParsedScript {
  if (isTooCostly(source)) return { steps: [], errors: [], tooDeep: true };
  const reader = new TreeReader();
  const steps = reader.steps(parse(source), 0);
  return { steps, errors: [...reader.errors], tooDeep: reader.tooDeep };
}

export function parseClauses(source: string): Clause[] {
  const list = ({ commands }: { commands: readonly Statement[] }): Clause[] =>
    commands.map(({ command, background }) => ({ ...clause(command), background }));
  const clause = (node: Statement["command"]): Clause => {
    const text = source.slice(node.pos, node.end);
    switch (node.type) {
      case "Command": {
        const args = node.args.map((arg) => (arg.type === "Word" ? arg.value : arg.text));
        const redirections = node.redirects.map(({ operator }) => operator);
        return { text, type: "command", name: node.name?.value ?? "", args, redirections };
      }
      case "Pipeline": {
        const negated = node.prefixes.filter(({ type }) => type === "Negation").length % 2 === 1;
        return { text, type: "pipeline", negated, parts: node.commands.map(clause) };
      }
      case "AndOr":
        return { text, type: "chain", operators: node.operators, parts: node.commands.map(clause) };
      case "If": {
        const branches = [node.then, ...node.elif.map(({ then }) => then), ...(node.else ? [node.else] : [])];
        return { text, type: "if", branches: branches.map(list) };
      }
      case "Subshell":
      case "BraceGroup":
      case "For":
        return { text, type: node.type === "For" ? "loop" : "group", body: list(node.body) };
      case "TestCommand":
        return { text, type: "condition" };
      default:
        return { text, type: node.type === "ArithmeticCommand" ? "arithmetic" : "other" };
    }
  };
  return list(parse(source));
}

class TreeReader {
  readonly errors = new Set<string>();
  tooDeep = false;

  steps(node: SyntaxNode, depth: number): ShellStep[] {
    if (depth > MAX_TREE_DEPTH) {
      this.tooDeep = true;
      return [];
    }
    const next = depth + 1;
    switch (node.type) {
      case "Script":
        for (const { message } of node.errors ?? []) this.errors.add(message);
        return this.children(node, next);
      case "Command":
        return [this.command(node, next)];
      case "Redirected":
        return [
          { type: "command", assignments: [], words: [], ...this.redirections(node.redirects, next) },
          ...this.steps(node.command, next),
        ];
      case "Pipeline":
        return [{ type: "pipeline", stages: node.commands.map((stage) => this.steps(stage, next)) }];
      case "For": {
        const values = node.wordlist?.map((word) => this.word(word, next)) ?? [[UNKNOWN_PIECE]];
        return [
          { type: "loop", name: node.name.value, values, body: this.steps(node.body, next), size: node.end - node.pos },
        ];
      }
      case "Subshell":
      case "Function":
      case "CommandExpansion":
      case "ProcessSubstitution":
        return [{ type: "subshell", body: this.children(node, next) }];
      default:
        return this.children(node, next);
    }
  }

  private children(node: SyntaxNode, depth: number): ShellStep[] {
    const groups: ShellStep[][] = [];
    forEachChild(node, (child) => groups.push(this.steps(child, depth)));
    return groups.flat();
  }

  private command(node: Command, depth: number): CommandStep {
    const valueOf = (value: SyntaxNode): WordPiece[] =>
      value.type === "Word" ? this.word(value, depth) : this.opaque(value, depth);
    const assignments = node.prefix
      .filter((item) => item.type === "Assignment")
      .map(({ name, value }) => ({ name, value: valueOf(value) }));
    const words = (node.name ? [node.name, ...node.args] : []).map((arg): WordPiece[] =>
      arg.type === "Word" ? valueOf(arg) : [{ type: "text", text: `${arg.name}=` }, ...valueOf(arg.value)],
    );
    return { type: "command", assignments, words, ...this.redirections(node.redirects, depth) };
  }

  private redirections(redirects: readonly Redirection[], depth: number): Pick<CommandStep, "outputs" | "input"> {
    const outputs: WordPiece[][] = [];
    let input: WordPiece[] | undefined;
    for (const redirect of redirects) {
      if (redirect.type === "HereDoc") {
        const { parts, text } = redirect.body;
        input = parts ? parts.flatMap((part) => this.part(part, false, depth)) : [{ type: "text", text }];
      } else if (redirect.target) {
        const target = this.word(redirect.target, depth);
        const isDescriptor = redirect.operator === ">&" && /^(?:\d+|-)$/.test(redirect.target.value);
        if (redirect.type === "HereString") input = target;
        else if (!redirect.operator.includes(">")) input = [UNKNOWN_PIECE, ...target];
        else if (!isDescriptor) outputs.push(target);
      }
    }
    return { outputs, input };
  }

  private word(word: Word, depth: number): WordPiece[] {
    const pieces: WordPiece[] = word.parts
      ? word.parts.flatMap((part) => this.part(part, true, depth))
      : [{ type: "text", text: word.value }];
    const [first] = pieces;
    if (first?.type !== "text" || !/^~(?:\/|$)/.test(word.text)) return pieces;
    return [{ type: "home" }, { type: "text", text: first.text.slice(1) }, ...pieces.slice(1)];
  }

  private part(part: WordPart, splits: boolean, depth: number): WordPiece[] {
    switch (part.type) {
      case "Literal":
      case "SingleQuoted":
      case "AnsiCQuoted":
      case "Glob":
        return [{ type: "text", text: part.value }];
      case "DoubleQuoted":
      case "LocaleString":
        return part.parts.flatMap((child) => this.part(child, false, depth));
      case "SimpleExpansion":
        return [{ type: "variable", name: part.text.slice(1), splits }];
      case "ParameterExpansion": {
        const { operation, parameter: name } = part;
        if (part.prefix || part.index || depth > MAX_TREE_DEPTH) return this.opaque(part, depth);
        if (!operation) return [{ type: "variable", name, splits }];
        if (operation.type !== "Default" || !/[-=]/.test(operation.operator)) return this.opaque(part, depth);
        return [{ type: "variable", name, splits, fallback: this.word(operation.operand, depth + 1) }];
      }
      case "CommandExpansion":
        return [{ type: "substitution", body: this.children(part, depth + 1), splits }];
      case "BraceExpansion":
        if (!/^\{[^{}$`'"\\]*\}$/.test(part.text) || !part.text.includes(",")) return this.opaque(part, depth);
        return [{ type: "choice", texts: part.text.slice(1, -1).split(",") }];
      default:
        return this.opaque(part, depth);
    }
  }

  /** A value that cannot be worked out here. The commands inside it still run. */
  private opaque(node: SyntaxNode, depth: number): WordPiece[] {
    return [{ type: "substitution", body: this.children(node, depth + 1), splits: false }, UNKNOWN_PIECE];
  }
}

/** Where each `[[ ]]`, `(( ))` and `( )` starts and ends whose failure should end a script under -e. */
export function compoundConditions(source: string): { pos: number; end: number }[] {
  const found: { pos: number; end: number }[] = [];
  const visit = (node: SyntaxNode): void => {
    if (node.type === "Word") return;
    if (node.type === "Statement" && !node.background) {
      const last = node.command.type === "AndOr" ? node.command.commands.at(-1) : node.command;
      const command = last?.type === "Redirected" ? last.command : last;
      if (command && ["TestCommand", "ArithmeticCommand", "Subshell"].includes(command.type)) found.push(command);
    }
    forEachChild(node, visit);
  };
  visit(parse(source));
  return found;
}
