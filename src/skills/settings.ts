import * as z from "zod";
import { UserError } from "../errors.ts";

const DEFAULTS = { minCandidates: 3, maxCandidates: 10, scoreFloor: 0.1, minOverlap: 2 };

export type SearchSettings = typeof DEFAULTS;

/** The environment wins over the project's config. A default gives way to a bound that the user set. */
export function readSettings(configuredMinimum?: number): { settings: SearchSettings; minimumIsBinding: boolean } {
  const minimum = variable("MIN_CANDIDATES", z.int().min(0), "a whole number, such as 3") ?? configuredMinimum;
  const maximum = variable("MAX_CANDIDATES", z.int().min(1), "a whole number above 0, such as 10");
  const scoreFloor =
    variable("SCORE_FLOOR", z.number().min(0).max(1), "a number from 0 to 1, such as 0.1") ?? DEFAULTS.scoreFloor;
  const minOverlap = variable("MIN_OVERLAP", z.int().min(0), "a whole number, such as 2") ?? DEFAULTS.minOverlap;
  const maxCandidates = maximum ?? Math.max(DEFAULTS.maxCandidates, minimum ?? 0);
  const minCandidates = minimum ?? Math.min(DEFAULTS.minCandidates, maxCandidates);
  if (minCandidates > maxCandidates) {
    throw new UserError(
      `MAX_CANDIDATES is ${maxCandidates}, below the minimum of ${minCandidates} skills, so no search could succeed. ` +
        "Raise it, or lower MIN_CANDIDATES or skills.minCandidates.",
    );
  }
  return {
    settings: { minCandidates, maxCandidates, scoreFloor, minOverlap },
    minimumIsBinding: minimum !== undefined,
  };
}

function variable(name: string, schema: z.ZodType<number>, expected: string): number | undefined {
  const text = process.env[name]?.trim();
  if (!text) return undefined;
  const parsed = schema.safeParse(Number(text));
  if (!parsed.success) throw new UserError(`${name} must be ${expected}, but it is ${JSON.stringify(text)}.`);
  return parsed.data;
}
