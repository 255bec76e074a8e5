import { pathMatcher } from "./plan-paths.ts";
import type { Config } from "./schemas/config.ts";
import type { Assurance } from "./schemas/roles.ts";
import type { ChangeSize } from "./forge/records.ts";

/** Under `scaled`, one judge is enough for a change of up to this many lines. */
export const MOST_LINES_FOR_ONE_JUDGE = 600;

/** `mostLines` is the limit of the release that judged a run, where that is not this one. */
export type Rule = Pick<Config, "assurance" | "sensitive"> & { mostLines?: number };

/** Why `scaled` wants all six seats for this change, if it does. */
export function reasonForFullPanels({ paths, lines }: ChangeSize, rule: Rule): string | undefined {
  const { sensitive, mostLines = MOST_LINES_FOR_ONE_JUDGE } = rule;
  const touched = paths.find(pathMatcher(sensitive));
  if (touched !== undefined) return `it touches ${touched}, which is sensitive`;
  return lines > mostLines ? `it has ${lines} changed lines, over ${mostLines}` : undefined;
}

/** The least assurance that the config accepts for a change. One that was never measured counts as large. */
export function requiredAssurance(rule: Rule, size: ChangeSize | undefined): Assurance {
  if (rule.assurance !== "scaled") return rule.assurance;
  return size && reasonForFullPanels(size, rule) === undefined ? "partial" : "independent";
}

/** The least that the config accepts for any change, which is all that is known before there is a diff. */
export function lowestAssurance(config: Rule): Assurance {
  return requiredAssurance(config, { paths: [], lines: 0 });
}
