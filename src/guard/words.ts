/** The members of a space-separated list. Long lists of names read better this way than one to a line. */
export function names(list: string): ReadonlySet<string> {
  return new Set(list.trim().split(/\s+/));
}

/** A table whose keys are space-separated lists of names. */
export function byName<T>(table: Record<string, T>): ReadonlyMap<string, T> {
  return new Map(Object.entries(table).flatMap(([keys, value]) => [...names(keys)].map((key) => [key, value])));
}

export type Arguments = { operands: string[]; options: { name: string; value?: string }[] };

/**
 * Reads arguments as getopt does. `valued` lists the options that take a value. With `stopAtOperand`, the first operand
 * and all after it are operands, as for a program that runs another.
 */
export function readArguments(words: string[], valued = "", stopAtOperand = false): Arguments {
  const takesValue = names(valued);
  const operands: string[] = [];
  const options: Arguments["options"] = [];
  for (let index = 0; index < words.length; index++) {
    const word = words[index] ?? "";
    const isOperand = !word.startsWith("-") || word === "-";
    if (word === "--") return { operands: operands.concat(words.slice(index + 1)), options };
    if (isOperand && stopAtOperand) return { operands: words.slice(index), options };
    if (isOperand) operands.push(word);
    else if (takesValue.has(word)) options.push({ name: word, value: words[++index] });
    else if (word.startsWith("--")) {
      const [name = "", value] = word.split(/=(.*)/s);
      options.push({ name, value });
    } else {
      for (let letter = 1; letter < word.length; letter++) {
        const name = `-${word[letter]}`;
        const value = takesValue.has(name) ? word.slice(letter + 1) || words[++index] : undefined;
        options.push({ name, value });
        if (takesValue.has(name)) break;
      }
    }
  }
  return { operands, options };
}

export function hasOption({ options }: Arguments, list: string): boolean {
  const wanted = names(list);
  return options.some(({ name }) => wanted.has(name));
}

export function optionValues({ options }: Arguments, list: string): string[] {
  const wanted = names(list);
  return options.flatMap(({ name, value }) => (wanted.has(name) && value !== undefined ? [value] : []));
}

/** `jest` for `jest@29`, `@scope/name` for `@scope/name@next`. */
export function withoutVersion(spec: string): string {
  const at = spec.indexOf("@", 1);
  return at < 0 ? spec : spec.slice(0, at);
}
