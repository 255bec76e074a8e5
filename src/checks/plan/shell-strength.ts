// What a script's exit status can and cannot tell under `bash -eo pipefail`. In doubt, a script can fail.
import { type Command, type Pipeline, parse, type Statement } from "unbash";
import { mentionsIn } from "../../shell-word.ts";

type Clause = Statement["command"];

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
  return args.map((arg) => (arg.type === "Word" ? arg.value : arg.text));
}

function isNegated({ prefixes }: Pipeline): boolean {
  return prefixes.filter(({ type }) => type === "Negation").length % 2 === 1;
}

/** The lists of statements that an `if`, a group or a `for` may run. */
function bodiesOf(node: Clause): (readonly Statement[])[] {
  if (node.type === "If")
    return [node.then, ...node.elif.map(({ then }) => then), node.else].map((list) => list?.commands ?? []);
  return node.type === "Subshell" || node.type === "BraceGroup" || node.type === "For" ? [node.body.commands] : [];
}

function listCanFail(statements: readonly Statement[]): boolean {
  return statements.some(({ command, background }, index) => {
    // Before the last line, -e heeds only the end of an && or || list.
    const heeded = command.type === "AndOr" && index < statements.length - 1 ? command.commands.at(-1) : command;
    return !background && canFail(heeded ?? command);
  });
}

function canFail(node: Clause): boolean {
  if (node.type === "Command") {
    const inner = node.redirects.length === 0 ? innerScript(node) : undefined;
    if (inner !== undefined && !/[$`]/.test(inner) && alwaysSucceeds(inner)) return false;
    const readsFile = node.redirects.some(({ operator }) => operator === "<");
    return readsFile || !(HARMLESS.has(programOf(node)) || programOf(node) === "exit");
  }
  if (node.type === "Pipeline") return isNegated(node) || node.commands.some(canFail);
  if (node.type !== "AndOr") return bodiesOf(node).length === 0 || bodiesOf(node).some(listCanFail);
  return node.commands.reduce(
    (before, next, index) => (node.operators[index - 1] === "||" ? before && canFail(next) : before || canFail(next)),
    false,
  );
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

/** Whether the script does the same in every project. */
export function observesNothing(script: string): boolean {
  const isConstant = (node: Clause | Statement): boolean => {
    const text = script.slice(node.pos, node.end);
    if (node.type === "Statement") return isConstant(node.command);
    if (node.type === "Pipeline" || node.type === "AndOr") return node.commands.every(isConstant);
    if (node.type === "Subshell" || node.type === "BraceGroup") return node.body.commands.every(isConstant);
    if (node.type === "TestCommand") return isConstantCommand("test", mentionsIn(text));
    if (node.type !== "Command") return node.type === "ArithmeticCommand" && !/[A-Za-z_]/.test(text);
    const inner = innerScript(node);
    return inner === undefined ? isConstantCommand(programOf(node), argumentsOf(node)) : observesNothing(inner);
  };
  return !LOOKS_OUTSIDE.test(script) && parse(script).commands.every(isConstant);
}

/** Each `! command` whose failure bash ignores: -e never acts on one, so only the script's last counts. */
export function unheededNegations(script: string): string[] {
  const textOf = ({ pos, end }: Clause): string => script.slice(pos, end);
  const within = (statements: readonly Statement[], decidesStatus: boolean): string[] =>
    statements.flatMap(({ command }, index) => {
      if (command.type === "For") return within(command.body.commands, false);
      const next = statements[index + 1];
      const isHeeded = next ? /\$\?|PIPESTATUS/.test(textOf(next.command)) : decidesStatus;
      return command.type === "Pipeline" && isNegated(command) && !isHeeded ? [textOf(command)] : [];
    });
  return within(parse(script).commands, true);
}

/** `$?` is read, and not merely to make sure of a success. */
const READS_STATUS = /\$\{?(?:\?|PIPESTATUS\b)(?!\}?"? +(?:-eq|==?|-ne|!=) +"?0\b)/;
const SETS_ERREXIT = /^(?:set|shopt) .*(?:([-+])[a-z]*e[a-z]*\b|([-+])o +errexit)/;

function readsStatus(node: Clause, script: string): boolean {
  if ("commands" in node && node.commands[0]) return readsStatus(node.commands[0], script);
  const text = script.slice(node.pos, node.end);
  // In a compound or a substitution, `$?` may be that of a command within it.
  const own = node.type === "Command" ? text.replace(/'[^']*'|\\\$|\$\([^]*/g, "") : (/^[^;\n]*/.exec(text)?.[0] ?? "");
  return READS_STATUS.test(own);
}

/** Each command whose status the next one reads, although under -e that is reached only after a success. */
export function unreadStatuses(script: string): string[] {
  let exitsOnError = true;
  const within = (statements: readonly Statement[]): string[] =>
    statements.flatMap(({ command, background }, index) => {
      if (bodiesOf(command).length > 0) return bodiesOf(command).flatMap(within);
      const text = script.slice(command.pos, command.end);
      const [, short, long] = SETS_ERREXIT.exec(text) ?? [];
      if (short ?? long) exitsOnError = (short ?? long) === "-";
      const next = statements[index + 1];
      const mayEnd = command.type === "Pipeline" ? !isNegated(command) : command.type === "Command" && canFail(command);
      return exitsOnError && mayEnd && !background && next && readsStatus(next.command, script) ? [text] : [];
    });
  return within(parse(script).commands);
}
