import { pathMatcher } from "./plan-paths.ts";
import type { Config } from "./schemas/config.ts";
import type { Assurance } from "./schemas/roles.ts";
import type { ChangeSize } from "./forge/records.ts";

/** Under `scaled`, one judge is enough for a change of up to this many lines. */
export const MOST_LINES_FOR_ONE_JUDGE = 600;

type Rule = Pick<Config, "assurance" | "sensitive">;

/** Why `scaled` wants all six seats for this change, if it does. */
export function reasonForFullPanels(
  { paths, lines }: ChangeSize,
  sensitive: string[],
  mostLines = MOST_LINES_FOR_ONE_JUDGE,
): string | undefined {
  const touched = paths.find(pathMatcher(sensitive));
  if (touched !== undefined) return `it touches ${touched}, which is sensitive`;
  return lines > mostLines ? `it has ${lines} changed lines, over ${mostLines}` : undefined;
}

/** The least assurance that the config accepts for a change. One that was never measured counts as large. */
export function requiredAssurance(
  { assurance, sensitive }: Rule,
  size: ChangeSize | undefined,
  mostLines?: number,
): Assurance {
  if (assurance !== "scaled") return assurance;
  return size && reasonForFullPanels(size, sensitive, mostLines) === undefined ? "partial" : "independent";
}

/** The least that the config accepts for any change, which is all that is known before there is a diff. */
export function lowestAssurance(config: Rule): Assurance {
  return requiredAssurance(config, { paths: [], lines: 0 });
}
