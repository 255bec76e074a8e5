import * as z from "zod";
import { DEFAULT_POLICY, EVIDENCE_DIR, TESTS_POLICIES } from "./policy.ts";
import { backendSchema, FORGE_ROLES } from "./roles.ts";

export const testsPolicySchema = z.enum(TESTS_POLICIES);
export type TestsPolicy = z.infer<typeof testsPolicySchema>;

export const verifierSchema = z.union([z.enum(["auto", "both"]), backendSchema]);

const evidenceDirSchema = z
  .string()
  .regex(EVIDENCE_DIR, "expected a folder inside the project, with no leading ./ or trailing /, such as docs/evidence");

/** A day is far below the longest delay that a timer can hold. */
export const secondsSchema = z.number().positive().max(86_400);

export const shellLineSchema = z.string().regex(/\S/, "expected a shell line");

export const urlPath = z.string().regex(/^\//, 'expected a path that starts with "/"');
export const variableName = z.string().regex(/^[A-Za-z_]\w*$/, "expected the name of an environment variable");
const serviceName = z.string().regex(/^[A-Za-z][\w-]{0,63}$/, "expected a letter, then letters, digits, - or _");

const serviceSchema = z.strictObject({
  run: shellLineSchema,
  /** `change`: it cannot start until the work is done. */
  kind: z.enum(["change", "preserve"]).optional(),
  port: z.int().min(1).max(65_535).optional(),
  ready: z
    .union([urlPath, z.strictObject({ run: shellLineSchema })], "expected a path, or a shell line under run")
    .optional(),
});

export const servicesSchema = z.record(serviceName, serviceSchema);

const globsSchema = z.array(z.string().min(1));

/** From least to most. */
export const MINIMUM_ASSURANCES = ["mechanical", "partial", "scaled", "independent"] as const;

const SENSITIVE = [".crucible/config.json", ".crucible/rules", ".crucible/ci", ".github/workflows/crucible.yml"];

const projectCheckSchema = z.union(
  [
    shellLineSchema,
    z.strictObject({
      run: shellLineSchema,
      network: z.boolean().optional().describe("It needs the internet, a running database or Docker"),
      timeout: secondsSchema.optional().describe("Seconds"),
      needs: z
        .array(variableName)
        .optional()
        .describe("Variables that it needs, whose values are kept out of evidence"),
      allowFailures: z.boolean().optional().describe("Failures that are no regression halt no run"),
      when: z.literal("push").optional().describe("Leaves it to the push gate and CI"),
    }),
    z.null().describe("Its command is still to be filled in, and every run halts until then"),
  ],
  'expected a shell line, or an object with run and optionally network, timeout, needs, allowFailures and when: "push"',
);

export const configSchema = z.strictObject({
  $schema: z.string().optional(),
  assurance: z
    .enum(MINIMUM_ASSURANCES)
    .default("scaled")
    .describe("The least assurance that a run may complete with. scaled: partial for a small change, else independent"),
  sensitive: globsSchema.default(SENSITIVE).describe("Under scaled, a change to any of these gets all six seats"),
  tests: testsPolicySchema.default(DEFAULT_POLICY.tests).describe("Whether test suites may be run or written"),
  productPaths: globsSchema.default([]).describe("Product code whose names look like those of tests or fixtures"),
  prepare: shellLineSchema.optional().describe("Runs before every pass of checks, such as a build"),
  checks: z
    .record(z.string().regex(/^[A-Za-z0-9][\w.-]{0,63}$/, "expected letters, digits, dots, - or _"), projectCheckSchema)
    .optional()
    .describe("The project's own checks by name, which run in every forge and prove"),
  services: servicesSchema.optional().describe("Servers that start for the project's checks, and that a plan may name"),
  enforce: z
    .enum(["changes", "push", "runs"])
    .default("changes")
    .describe("When a session's work is proved: after its turns, before a push, or only in a run that you start"),
  background: z
    .boolean()
    .default(true)
    .describe("In interactive Claude Code, let a turn end at once and prove its work in the background"),
  evidenceDir: evidenceDirSchema
    .default(DEFAULT_POLICY.evidenceDir)
    .describe("Where evidence is kept, relative to the project root"),
  commitProofs: z
    .boolean()
    .optional()
    .describe(
      "Whether completed runs go into a proof file, to be committed. By default only where git tracks one already",
    ),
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
