// What a script's exit status can and cannot tell under `bash -eo pipefail`. In doubt, a script can fail.
import { type Command, parse, type Statement } from "unbash";

type Node = Statement["command"];

const HARMLESS = new Set([":", "true", "echo", "printf", "sleep", "set", "pwd"]);
/** Ways to fail that do not show as a command's own status. */
const HIDDEN_FAILURE =
  /\b(?:exit|return)\b(?! +0\b)|\b(?:trap|exec|eval|source)\b|\$\{\w+:?\?|(?:\bset +-\w*u|nounset)[^$]*\$|\/dev\/(?:tcp|udp)\//;
/** A here-string alone brings nothing in, and `PATH` may put the project's own `echo` or `grep` first. */
const LOOKS_OUTSIDE = /[$`*?~]|(?<!<)<<?(?!<)|\bPATH=|\/dev\/(?:tcp|udp)\//;
/** A test looks at a file only through an operator such as -f or -nt. */
const FILE_TEST = /^-(?:[a-mo-yA-Z]|nt|ot|ef)$/;
const SHELLS = new Set(["bash", "sh", "dash", "zsh"]);
const WRAPPERS = new Set(["builtin", "command", "env", "eval", "exec", "nice", "timeout"]);
/** With no file named, these read only what the line itself gives them. */
const FILTERS = new Set(["cat", "head", "sort", "tail", "uniq", "wc"]);
const INTERPRETER = /^(?:node|python3?|ruby|perl)$/;
const IDLE_CODE = /^(?:pass|\d|(?:process\.)?exit\(0?\)|(?:console\.log|print)\((?:\d+|'[^']*'|"[^"]*")\))?;?$/;

function programOf({ name }: Command): string {
  return name?.value.replace(/^(?:\/usr)?\/bin\//, "") ?? "";
}

function argumentsOf({ args }: Command): string[] {
  return args.map(({ value, text }) => (typeof value === "string" ? value : text));
}

function alwaysSucceedsInside(command: Command): boolean {
  const inner = innerScript(command);
  return inner !== undefined && !/[$`]/.test(inner) && alwaysSucceeds(inner);
}

function isNegated(node: Node): boolean {
  return node.type === "Pipeline" && node.prefixes.filter(({ type }) => type === "Negation").length % 2 === 1;
}

function listCanFail(statements: readonly Statement[]): boolean {
  return statements.some(({ command, background }, index) => {
    if (background) return false;
    if (index === statements.length - 1) return canFail(command);
    // Before the last line, -e heeds only the end of an && or || list.
    return canFail(command.type === "AndOr" ? (command.commands.at(-1) ?? command) : command);
  });
}

function canFail(node: Node): boolean {
  switch (node.type) {
    case "Command":
      if (node.redirects.length === 0 && alwaysSucceedsInside(node)) return false;
      return (
        !(HARMLESS.has(programOf(node)) || programOf(node) === "exit") ||
        node.redirects.some(({ operator }) => operator === "<")
      );
    case "Pipeline":
      return isNegated(node) || node.commands.some(canFail);
    case "AndOr":
      return node.commands.reduce(
        (before, next, index) =>
          node.operators[index - 1] === "||" ? before && canFail(next) : before || canFail(next),
        false,
      );
    case "If":
      return [node.then, ...node.elif.map((branch) => branch.then), node.else].some(
        (list) => list && listCanFail(list.commands),
      );
    case "Subshell":
    case "BraceGroup":
    case "For":
      return listCanFail(node.body.commands);
    default:
      return true;
  }
}

export function alwaysSucceeds(script: string): boolean {
  const { commands } = parse(script);
  const onlyLastCounts = /^\s*set \+e\b/.test(script) && !/\bset +-\w*e|errexit/.test(script);
  return !HIDDEN_FAILURE.test(script) && !listCanFail(onlyLastCounts ? commands.slice(-1) : commands);
}

/** The line that a plain `bash -c` or `sh -c` runs. */
function innerScript(command: Command): string | undefined {
  const args = argumentsOf(command);
  const [flag, script] = args.slice(-2);
  const onlyOptions = args.slice(0, -1).every((word) => /^(?:-\w+|pipefail)$/.test(word));
  return SHELLS.has(programOf(command)) && onlyOptions && /^-\w*c$/.test(flag ?? "") ? script : undefined;
}

function isConstantCommand(program: string, args: string[]): boolean {
  if (program === "test" || program === "[") return !args.some((word) => FILE_TEST.test(word));
  if (program === "grep") return args.filter((word) => !/^-[cEFioqvwx]+$/.test(word)).length === 1;
  if (FILTERS.has(program)) return args.every((word) => /^-\w+$/.test(word));
  if (WRAPPERS.has(program)) {
    const [inner, ...rest] = args.slice(program === "timeout" ? 1 : 0);
    return inner !== undefined && isConstantCommand(inner, rest);
  }
  if (INTERPRETER.test(program))
    return args.length === 2 && /^-[ce]$/.test(args[0] ?? "") && IDLE_CODE.test(args[1] ?? "");
  return HARMLESS.has(program) || program === "exit" || program === "false" || program === "expr";
}

function isConstant(node: Node, script: string): boolean {
  switch (node.type) {
    case "Pipeline":
    case "AndOr":
      return node.commands.every((part) => isConstant(part, script));
    case "Subshell":
    case "BraceGroup":
      return node.body.commands.every(({ command }) => isConstant(command, script));
    case "TestCommand":
      return isConstantCommand("test", script.slice(node.pos, node.end).split(/[\s(!&|]+/));
    case "ArithmeticCommand":
      return !/[A-Za-z_]/.test(node.body);
    case "Command": {
      const inner = innerScript(node);
      return inner === undefined ? isConstantCommand(programOf(node), argumentsOf(node)) : observesNothing(inner);
    }
    default:
      return false;
  }
}

/** Whether the script does the same in every project. */
export function observesNothing(script: string): boolean {
  return !LOOKS_OUTSIDE.test(script) && parse(script).commands.every(({ command }) => isConstant(command, script));
}

function unheededIn(statements: readonly Statement[], script: string, decidesStatus: boolean): string[] {
  return statements.flatMap(({ command }, index) => {
    const next = statements[index + 1];
    const isLast = decidesStatus && next === undefined;
    if (command.type === "For") return unheededIn(command.body.commands, script, false);
    const statusIsRead = next !== undefined && /\$\?|PIPESTATUS/.test(script.slice(next.pos, next.end));
    return isNegated(command) && !isLast && !statusIsRead ? [script.slice(command.pos, command.end)] : [];
  });
}

/** Each `! command` whose failure bash ignores: -e never acts on one, so only the script's last counts. */
export function unheededNegations(script: string): string[] {
  return unheededIn(parse(script).commands, script, true);
}
