const MOST_SUGGESTED = 3;
const LONGEST_NAME = 40;

/** A question that offers the names which `typed` begins, or else those a slip or two away. */
export function didYouMean(typed: string, names: readonly string[]): string | undefined {
  const word = typed.toLowerCase().slice(0, LONGEST_NAME);
  const scored = [...new Set(names)].map((name) => ({
    name,
    slips: word.length > 2 && name.startsWith(word) ? 0 : editDistance(word, name),
  }));
  const fewest = Math.min(word.length > 4 ? 2 : 1, ...scored.map(({ slips }) => slips));
  const nearest = scored.filter(({ slips }) => slips === fewest).map(({ name }) => name);
  return nearest.length > 0 ? `Did you mean ${nearest.slice(0, MOST_SUGGESTED).join(" or ")}?` : undefined;
}

/** Two neighbours swapped count as one slip. */
function editDistance(a: string, b: string): number {
  const rows: number[][] = [];
  const at = (i: number, j: number): number => (i === 0 || j === 0 ? i + j : (rows[i - 1]?.[j - 1] ?? Infinity));
  for (let i = 1; i <= a.length; i++) {
    const row: number[] = [];
    rows.push(row);
    for (let j = 1; j <= b.length; j++) {
      const isSwap = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      const replaced = at(i - 1, j - 1) + Number(a[i - 1] !== b[j - 1]);
      row.push(Math.min(at(i - 1, j) + 1, at(i, j - 1) + 1, replaced, isSwap ? at(i - 2, j - 2) + 1 : Infinity));
    }
  }
  return at(a.length, b.length);
}
