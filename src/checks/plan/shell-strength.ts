// What a script's exit status can and cannot tell under `bash -eo pipefail`. In doubt, a script can fail.
import { type Clause, parseClauses } from "../../guard/shell/bash-syntax.ts";
import { mentionsIn } from "../../shell-word.ts";

type CommandClause = Extract<Clause, { type: "command" }>;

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

function programOf({ name }: CommandClause): string {
  return name.replace(/^(?:\/usr)?\/bin\//, "");
}

function alwaysSucceedsInside(command: CommandClause): boolean {
  const inner = innerScript(command);
  return inner !== undefined && !/[$`]/.test(inner) && alwaysSucceeds(inner);
}

function listCanFail(statements: Clause[]): boolean {
  return statements.some((command, index) => {
    if (command.background) return false;
    if (index === statements.length - 1) return canFail(command);
    // Before the last line, -e heeds only the end of an && or || list.
    return canFail(command.type === "chain" ? (command.parts.at(-1) ?? command) : command);
  });
}

function canFail(node: Clause): boolean {
  switch (node.type) {
    case "command":
      if (node.redirections.length === 0 && alwaysSucceedsInside(node)) return false;
      return !(HARMLESS.has(programOf(node)) || programOf(node) === "exit") || node.redirections.includes("<");
    case "pipeline":
      return node.negated || node.parts.some(canFail);
    case "chain":
      return node.parts.reduce(
        (before, next, index) =>
          node.operators[index - 1] === "||" ? before && canFail(next) : before || canFail(next),
        false,
      );
    case "if":
      return node.branches.some(listCanFail);
    case "group":
    case "loop":
      return listCanFail(node.body);
    default:
      return true;
  }
}

export function alwaysSucceeds(script: string): boolean {
  const commands = parseClauses(script);
  const onlyLastCounts = /^\s*set \+e\b/.test(script) && !/\bset +-\w*e|errexit/.test(script);
  return !HIDDEN_FAILURE.test(script) && !listCanFail(onlyLastCounts ? commands.slice(-1) : commands);
}

/** The line that a plain `bash -c` or `sh -c` runs. */
function innerScript(command: CommandClause): string | undefined {
  const { args } = command;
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

function isConstant(node: Clause): boolean {
  switch (node.type) {
    case "pipeline":
    case "chain":
      return node.parts.every(isConstant);
    case "group":
      return node.body.every(isConstant);
    case "condition":
      return isConstantCommand("test", mentionsIn(node.text));
    case "arithmetic":
      return !/[A-Za-z_]/.test(node.text);
    case "command": {
      const inner = innerScript(node);
      return inner === undefined ? isConstantCommand(programOf(node), node.args) : observesNothing(inner);
    }
    default:
      return false;
  }
}

/** Whether the script does the same in every project. */
export function observesNothing(script: string): boolean {
  return !LOOKS_OUTSIDE.test(script) && parseClauses(script).every(isConstant);
}

function unheededIn(statements: Clause[], decidesStatus: boolean): string[] {
  return statements.flatMap((node, index) => {
    const next = statements[index + 1];
    const isLast = decidesStatus && next === undefined;
    if (node.type === "loop") return unheededIn(node.body, false);
    const statusIsRead = next !== undefined && /\$\?|PIPESTATUS/.test(next.text);
    return node.type === "pipeline" && node.negated && !isLast && !statusIsRead ? [node.text] : [];
  });
}

/** Each `! command` whose failure bash ignores: -e never acts on one, so only the script's last counts. */
export function unheededNegations(script: string): string[] {
  return unheededIn(parseClauses(script), true);
}

/** `$?` is read, and not merely to make sure of a success. */
const READS_STATUS = /\$\{?(?:\?|PIPESTATUS\b)(?!\}?"? +(?:-eq|==?|-ne|!=) +"?0\b)/;
const SETS_ERREXIT = /^(?:set|shopt) .*(?:([-+])[a-z]*e[a-z]*\b|([-+])o +errexit)/;

function firstCommandOf(node: Clause): Clause {
  return node.type === "chain" || node.type === "pipeline" ? firstCommandOf(node.parts[0] ?? node) : node;
}

function readsStatus(node: Clause): boolean {
  const { type, text } = firstCommandOf(node);
  // In a compound or a substitution, `$?` may be that of a command within it.
  const own = type === "command" ? text.replace(/'[^']*'|\\\$|\$\([^]*/g, "") : (/^[^;\n]*/.exec(text)?.[0] ?? "");
  return READS_STATUS.test(own);
}

function endsScriptOnFailure(node: Clause): boolean {
  if (node.background) return false;
  return node.type === "pipeline" ? !node.negated : node.type === "command" && canFail(node);
}

function unreadIn(statements: Clause[], shell: { exitsOnError: boolean }): string[] {
  return statements.flatMap((node, index) => {
    if (node.type === "loop" || node.type === "group") return unreadIn(node.body, shell);
    if (node.type === "if") return node.branches.flatMap((branch) => unreadIn(branch, shell));
    const [, short, long] = SETS_ERREXIT.exec(node.text) ?? [];
    if (short ?? long) shell.exitsOnError = (short ?? long) === "-";
    const next = statements[index + 1];
    return shell.exitsOnError && next && endsScriptOnFailure(node) && readsStatus(next) ? [node.text] : [];
  });
}

/** Each command whose status the next one reads, although under -e that is reached only after a success. */
export function unreadStatuses(script: string): string[] {
  return unreadIn(parseClauses(script), { exitsOnError: true });
}
