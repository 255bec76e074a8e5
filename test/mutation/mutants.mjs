import { parseAst } from "vitest/node";

const SWAPS = {
  "===": ["!=="],
  "!==": ["==="],
  "<": ["<=", ">="],
  "<=": ["<", ">"],
  ">": [">=", "<="],
  ">=": [">", "<"],
  "+": ["-"],
  "-": ["+"],
  "&&": ["||"],
  "||": ["&&"],
};
const METHODS = { some: "every", every: "some", startsWith: "endsWith", endsWith: "startsWith" };

/** For each kind of node, what it may be replaced with. `text` gives the source of a node. */
const MUTATIONS = {
  IfStatement: ({ test, consequent, alternate }, text) => {
    const otherwise = alternate ? text(alternate) : ";";
    return [`if (!(${text(test)})) ${text(consequent)} else ${otherwise}`, otherwise];
  },
  ConditionalExpression: ({ consequent, alternate }, text) => [text(consequent), text(alternate)],
  BinaryExpression: swapped,
  LogicalExpression: (node, text) => [...swapped(node, text), text(node.left), text(node.right)],
  UnaryExpression: ({ operator, argument }, text) => (operator === "!" ? [text(argument)] : []),
  Literal: ({ value }) => (typeof value === "boolean" ? [String(!value)] : []),
  ExpressionStatement: () => [";"],
  ArrayExpression: ({ elements }, text) =>
    elements.map((_, at) => `[${elements.toSpliced(at, 1).map(text).join(", ")}]`),
  CallExpression: ({ callee, arguments: args }, text) => {
    const name = callee.property?.name;
    if (name === "filter") return [text(callee.object)];
    return Object.hasOwn(METHODS, name)
      ? [`${text(callee.object)}.${METHODS[name]}(${args.map(text).join(", ")})`]
      : [];
  },
};

function swapped({ left, operator, right }, text) {
  return (SWAPS[operator] ?? []).map((other) => `(${text(left)}) ${other} (${text(right)})`);
}

function* nodesIn(value) {
  if (value === null || typeof value !== "object" || value.type === "TSLiteralType") return;
  if (typeof value.type === "string") yield value;
  for (const child of Object.values(value)) yield* nodesIn(child);
}

/** The words that differ, with the one before them. Brackets and layout do not show. */
function difference(original, replacement) {
  const [before, after] = [original, replacement].map((code) => code.split(/[\s(),;{}[\]]+/).filter(Boolean));
  const shared = () => Math.min(before.length, after.length);
  while (shared() > 1 && before[0] === after[0] && before[1] === after[1])
    for (const words of [before, after]) words.shift();
  while (shared() > 1 && before.at(-1) === after.at(-1)) for (const words of [before, after]) words.pop();
  return [before, after].map((words) => words.join(" ").slice(0, 70) || "nothing").join(" → ");
}

/** Every mutant of a file. Its key names the declaration and the change, so it outlasts edits elsewhere in the file. */
export function mutantsOf(file, source) {
  const text = (node) => (node ? source.slice(node.start, node.end) : "");
  const seen = new Map();
  return parseAst(source, { lang: "ts" }).body.flatMap((statement) => {
    const declaration = statement.declaration ?? statement;
    const scope = (declaration.declarations?.[0] ?? declaration).id?.name ?? "top level";
    return [...nodesIn(statement)].flatMap((node) =>
      (MUTATIONS[node.type]?.(node, text) ?? []).map((replacement) => {
        const name = `${file} ${scope}: ${difference(text(node), replacement)}`;
        seen.set(name, (seen.get(name) ?? 0) + 1);
        const code = node.type.endsWith("Statement") ? `{${replacement}}` : `(${replacement})`;
        return {
          file,
          key: seen.get(name) === 1 ? name : `${name} (${seen.get(name)})`,
          line: source.slice(0, node.start).split("\n").length,
          source: source.slice(0, node.start) + code + source.slice(node.end),
        };
      }),
    );
  });
}
