import { distance } from "fastest-levenshtein";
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
  // Two swapped letters are two edits.
  const allowed = Math.max(2, Math.floor(word.length / 3));
  const [closest] = choices
    .filter((choice) => Math.abs(choice.length - word.length) <= allowed)
    .map((choice) => ({ choice, edits: distance(word.toLowerCase(), choice.toLowerCase()) }))
    .filter(({ edits }) => edits <= allowed)
    .sort((a, b) => a.edits - b.edits);
  return closest ? ` (did you mean "${closest.choice}"?)` : "";
}
