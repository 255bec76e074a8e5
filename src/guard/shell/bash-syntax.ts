// Parses bash within bounds, so that no line can exhaust the time or the stack of what reads its tree.
import { forEachChild, type ParsedScript, parse, type SyntaxNode } from "unbash";

const MAX_TREE_DEPTH = 250;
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

export function childrenOf(node: SyntaxNode): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  forEachChild(node, (child) => void children.push(child));
  return children;
}

/** There is no `script` if it nests too deeply. `errors` include those in its substitutions. */
export function parseScript(source: string): { script?: ParsedScript; errors: string[] } {
  const errors = new Set<string>();
  const isShallow = (node: SyntaxNode, depth: number): boolean => {
    if (node.type === "Script") for (const { message } of node.errors ?? []) errors.add(message);
    return depth <= MAX_TREE_DEPTH && childrenOf(node).every((child) => isShallow(child, depth + 1));
  };
  const script = isTooCostly(source) ? undefined : parse(source);
  if (script && isShallow(script, 0)) return { script, errors: [...errors] };
  return { errors: [...errors, "commands are nested too deeply to read"] };
}

/** Where each `[[ ]]`, `(( ))` and `( )` starts and ends whose failure should end a script under -e. */
export function compoundConditions(source: string): { pos: number; end: number }[] {
  const within = (node: SyntaxNode): SyntaxNode[] => {
    const inner = node.type === "Word" ? [] : childrenOf(node).flatMap(within);
    if (node.type !== "Statement" || node.background) return inner;
    const last = node.command.type === "AndOr" ? node.command.commands.at(-1) : node.command;
    const command = last?.type === "Redirected" ? last.command : last;
    return command && /^(?:TestCommand|ArithmeticCommand|Subshell)$/.test(command.type) ? [command, ...inner] : inner;
  };
  return within(parse(source));
}
