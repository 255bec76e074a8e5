import * as z from "zod";
import { assuranceSchema, backendSchema, FORGE_ROLES } from "./roles.ts";

export const testsPolicySchema = z.enum(["forbid", "run", "allow"]);
export type TestsPolicy = z.infer<typeof testsPolicySchema>;

export const verifierSchema = z.union([z.enum(["auto", "both"]), backendSchema]);

const evidenceDirSchema = z
  .string()
  .regex(
    /^(?!\.(?:git|crucible)(?:\/|$))(?!(?:.*\/)?\.\.?(?:\/|$))[^/\\:*?\n]+(?:\/[^/\\:*?\n]+)*$/,
    "expected a folder inside the project, with no leading ./ or trailing /, such as docs/evidence",
  );

/** A day is far below the longest delay that a timer can hold. */
export const secondsSchema = z.number().positive().max(86_400);

export const configSchema = z.strictObject({
  $schema: z.string().optional(),
  assurance: assuranceSchema.default("independent").describe("The least assurance that a run may complete with"),
  tests: testsPolicySchema.default("forbid").describe("Whether test suites may be run or written"),
  enforce: z
    .enum(["changes", "runs"])
    .default("changes")
    .describe("What blocks a Claude Code session from stopping: any unproven change, or only an unfinished run"),
  evidenceDir: evidenceDirSchema.default("evidence").describe("Where evidence is kept, relative to the project root"),
  verifier: verifierSchema.default("auto").describe("Who tries to refute findings"),
  agents: z
    .partialRecord(z.enum(["default", ...FORGE_ROLES]), backendSchema)
    .default({})
    .describe("Who fills each role"),
  executorTools: z
    .array(z.string().min(1))
    .default([])
    .describe("Further permission rules for a headless claude executor, such as Bash(npm run build)"),
  skills: z
    .strictObject({
      minCandidates: z.int().min(0).optional().describe("Refuse a forge that finds fewer matching skills"),
    })
    .default({}),
  timeouts: z
    .strictObject({
      check: secondsSchema.default(120).describe("Seconds for one check"),
      agent: secondsSchema.default(1800).describe("Seconds for one agent call"),
    })
    .prefault({}),
});

export type Config = z.infer<typeof configSchema>;
