// Fitting more text than there is room for.

/** A claim gets all that it needs or its share by weight, and what the modest ones leave goes to the others. */
export function fairShares<Claim extends { need: number; weight?: number }>(
  claims: readonly Claim[],
  room: number,
): Map<Claim, number> {
  const weightOf = ({ weight = 1 }: Claim): number => weight;
  let spare = room;
  let weights = claims.reduce((sum, claim) => sum + weightOf(claim), 0);
  const shares = new Map<Claim, number>();
  for (const claim of claims.toSorted((a, b) => a.need / weightOf(a) - b.need / weightOf(b))) {
    const share = Math.min(claim.need, Math.floor((spare * weightOf(claim)) / weights));
    shares.set(claim, share);
    spare -= share;
    weights -= weightOf(claim);
  }
  return shares;
}

/** Consecutive lines that all fit, or that all do not. */
interface Stretch<Line> {
  fits: boolean;
  lines: Line[];
}

/** All the lines in order. The room goes in turn to the start, the end and the wanted lines, until one does not fit. */
export function fitted<Line>(
  lines: readonly Line[],
  room: number,
  sizeOf: (line: Line) => number,
  isWanted: (index: number) => boolean = () => false,
): Stretch<Line>[] {
  let wanted = 0;
  const queue = lines.map((line, index) => {
    const turn = Math.min(index, lines.length - 1 - index, isWanted(index) ? wanted++ / 2 : Infinity);
    return { line, turn, fits: false };
  });
  let spare = room;
  for (const entry of queue.toSorted((a, b) => a.turn - b.turn)) {
    spare -= sizeOf(entry.line);
    if (spare < 0) break;
    entry.fits = true;
  }
  const stretches: Stretch<Line>[] = [];
  for (const { line, fits } of queue) {
    const last = stretches.at(-1);
    if (last?.fits === fits) last.lines.push(line);
    else stretches.push({ fits, lines: [line] });
  }
  return stretches;
}

/** The lines that fit, with a mark in place of each stretch that does not. */
export function withGaps(stretches: Stretch<string>[]): string[] {
  return stretches.flatMap(({ fits, lines }) => (fits ? lines : [`[... ${lines.length} lines left out ...]`]));
}
