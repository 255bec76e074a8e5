// What a script's exit status can and cannot tell under `bash -eo pipefail`. In doubt, a script can fail.
import { type Command, parse, type Statement } from "unbash";

type Node = Statement["command"];

const HARMLESS = new Set([":", "true", "echo", "printf", "sleep", "set", "pwd"]);
/** Ways to fail that do not show as a command's own status. */
const HIDDEN_FAILURE =
  /\b(?:exit|return)\b(?! +0\b)|\b(?:trap|exec|eval|source)\b|\$\{\w+:?\?|(?:\bset +-\w*u|nounset)[^$]*\$|\/dev\/(?:tcp|udp)\//;
const LOOKS_OUTSIDE = /[$`*?<~]|\/dev\/(?:tcp|udp)\//;

function programOf({ name }: Command): string {
  return name?.value.replace(/^(?:\/usr)?\/bin\//, "") ?? "";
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

function isConstant(node: Node): boolean {
  if (node.type === "Pipeline" || node.type === "AndOr") return node.commands.every(isConstant);
  if (node.type === "Subshell" || node.type === "BraceGroup")
    return node.body.commands.every(({ command }) => isConstant(command));
  if (node.type !== "Command") return false;
  const program = programOf(node);
  // A test looks at a file only through an operator such as -f or -nt.
  if (program === "test" || program === "[")
    return !node.args.some(({ text }) => /^["']?-(?:[a-mo-yA-Z]|nt|ot|ef)["']?$/.test(text));
  return HARMLESS.has(program) || program === "exit" || program === "false";
}

/** Whether the script does the same in every project. */
export function observesNothing(script: string): boolean {
  return !LOOKS_OUTSIDE.test(script) && parse(script).commands.every(({ command }) => isConstant(command));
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
