import * as z from "zod";

export const REVIEWERS = ["reviewer-a", "reviewer-b", "reviewer-c"] as const;
export const ORACLES = ["oracle-auditor-1", "oracle-auditor-2", "oracle-auditor-3"] as const;
/** The one seat that judges a small change alone. */
export const JUDGE = "oracle-auditor-3";
export const FINAL_SEATS = [...REVIEWERS, ...ORACLES] as const;
export const FORGE_ROLES = [
  "codebase-analyst",
  "documentation-researcher",
  "skill-discoverer",
  "planner",
  "executor",
  "validator",
  "prover",
  ...FINAL_SEATS,
] as const;

export const seatRoleSchema = z.enum(FINAL_SEATS);
const forgeRoleSchema = z.enum(FORGE_ROLES);
export type SeatRole = z.infer<typeof seatRoleSchema>;
export type ForgeRole = z.infer<typeof forgeRoleSchema>;

/** A role as a reader would say it: `reviewer-a` is Reviewer A. `hasJudge` is whether one seat judges the run alone. */
export function roleName(role: string, hasJudge: boolean): string {
  if (role === JUDGE && hasJudge) return "Judge";
  return role
    .replace(/^oracle-auditor-/, "Auditor ")
    .replace(/^reviewer-(.)$/, (_, letter: string) => `Reviewer ${letter.toUpperCase()}`);
}

export const BUILTIN = "builtin";

/** Who fills a role, as the user writes it. */
export const backendSchema = z
  .string()
  .regex(
    /^(?:builtin|cmd:\s*\S[\s\S]*|(?:claude|codex|gemini|agy)(?::[^\s-]\S*)?)$/,
    "expected claude, codex, gemini or agy (each with an optional :model), cmd:<shell line>, or builtin",
  );

/** The program that a backend runs, without its model or shell line. */
export function programOf(backend: string): string {
  return backend.replace(/:.*/s, "");
}

export const castSchema = z.record(forgeRoleSchema, z.string());
/** The backend of every role in a run. */
export type Cast = z.infer<typeof castSchema>;

/** From least to most. */
export const ASSURANCES = ["mechanical", "partial", "independent"] as const;
export const assuranceSchema = z.enum(ASSURANCES);
export type Assurance = z.infer<typeof assuranceSchema>;

export function assuranceOf(finalSeatBackends: readonly string[]): Assurance {
  const agents = finalSeatBackends.filter((backend) => backend !== BUILTIN).length;
  if (agents === FINAL_SEATS.length) return "independent";
  return agents === 0 ? "mechanical" : "partial";
}

export function meetsAssurance(actual: Assurance, minimum: Assurance): boolean {
  return ASSURANCES.indexOf(actual) >= ASSURANCES.indexOf(minimum);
}
