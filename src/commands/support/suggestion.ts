import { distance } from "fastest-levenshtein";

const MOST_SUGGESTED = 3;
const LONGEST_NAME = 40;

/** A question that offers the names which `typed` begins, or else those a slip or two away. */
export function didYouMean(typed: string, names: readonly string[]): string | undefined {
  const word = typed.toLowerCase().slice(0, LONGEST_NAME);
  const scored = [...new Set(names)].map((name) => ({
    name,
    slips: word.length > 2 && name.startsWith(word) ? 0 : distance(word, name),
  }));
  const fewest = Math.min(word.length > 3 ? 2 : 1, ...scored.map(({ slips }) => slips));
  const nearest = scored.filter(({ slips }) => slips === fewest).map(({ name }) => name);
  return nearest.length > 0 ? `Did you mean ${nearest.slice(0, MOST_SUGGESTED).join(" or ")}?` : undefined;
}
