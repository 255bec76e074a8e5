import type * as z from "zod";

type Issue = z.core.$ZodIssue;

/** One sentence for each fault, led by where it is. A key that is not known is matched against `knownKeys`. */
export function describeIssues(error: z.ZodError, knownKeys: string[] = []): string[] {
  return error.issues.flatMap((issue) => describe(issue, [], knownKeys));
}

function describe(issue: Issue, parent: PropertyKey[], knownKeys: string[]): string[] {
  const path = [...parent, ...issue.path];
  const unknownKey = (key: string): string => `unknown key ${JSON.stringify(key)}${didYouMean(key, knownKeys)}`;
  if (issue.code === "unrecognized_keys") return issue.keys.map((key) => at(path, unknownKey(key)));
  if (issue.code === "invalid_key" && issue.issues[0]?.code === "invalid_value") {
    return [at(path.slice(0, -1), unknownKey(String(path.at(-1))))];
  }
  if (issue.code === "invalid_union" && issue.errors.length > 0) {
    const meant = likeliestBranch(issue.errors);
    if (meant) return meant.flatMap((inner) => describe(inner, path, knownKeys));
    const choices = new Set(issue.errors.flatMap((branch) => branch.slice(0, 1).map(sentence)));
    return [at(path, issue.message === "Invalid input" ? [...choices].join(", or ") : issue.message)];
  }
  return [at(path, sentence(issue))];
}

/** The branch of a union that got furthest with the value. One that rejects its very type was not the one meant. */
function likeliestBranch(branches: Issue[][]): Issue[] | undefined {
  const rejectsOutright = (issue: Issue): boolean =>
    issue.path.length === 0 && (issue.code === "invalid_type" || issue.code === "invalid_value");
  return branches.filter((branch) => !branch.some(rejectsOutright)).sort((a, b) => a.length - b.length)[0];
}

function sentence(issue: Issue): string {
  const text = issue.message.replace(/^(?:Invalid (?:input|option|string)|Too (?:big|small)): /, "");
  if (issue.code === "invalid_type") return text.replace(/^(expected \w+), received undefined$/, "missing ($1)");
  if (issue.code !== "invalid_value") return text;
  // The value itself is known only to a parse with `reportInput`.
  const hint = typeof issue.input === "string" ? didYouMean(issue.input, issue.values.map(String)) : "";
  return text.replaceAll('"|"', '", "') + hint;
}

function at(path: PropertyKey[], text: string): string {
  const place = path.map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`)).join("");
  return place ? `${place.replace(/^\./, "")}: ${text}` : text;
}

function didYouMean(word: string, choices: string[]): string {
  if (choices.includes(word)) return "";
  const allowed = Math.max(1, Math.floor(word.length / 3));
  const [closest] = choices
    .filter((choice) => Math.abs(choice.length - word.length) <= allowed)
    .map((choice) => ({ choice, edits: editsBetween(word.toLowerCase(), choice.toLowerCase()) }))
    .filter(({ edits }) => edits <= allowed)
    .sort((a, b) => a.edits - b.edits);
  return closest ? ` (did you mean "${closest.choice}"?)` : "";
}

/** Edit distance, in which two swapped neighbours count as one slip. */
function editsBetween(a: string, b: string): number {
  const rows: number[][] = [];
  const cost = (i: number, j: number): number => rows[i]?.[j] ?? Number.POSITIVE_INFINITY;
  for (let i = 0; i <= a.length; i++) {
    const row = [i];
    rows.push(row);
    for (let j = 1; j <= b.length; j++) {
      const replaced = cost(i - 1, j - 1) + (a[i - 1] === b[j - 1] ? 0 : 1);
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? cost(i - 2, j - 2) + 1 : replaced;
      row.push(Math.min(cost(i - 1, j) + 1, cost(i, j - 1) + 1, replaced, swapped));
    }
  }
  return cost(a.length, b.length);
}
