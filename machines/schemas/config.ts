import * as z from "zod";
import { backendSchema, FORGE_ROLES } from "./roles.ts";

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

export const shellLineSchema = z.string().regex(/\S/, "expected a shell line");

const globsSchema = z.array(z.string().min(1));

/** From least to most. */
export const MINIMUM_ASSURANCES = ["mechanical", "partial", "scaled", "independent"] as const;

const SENSITIVE = [
  ".crucible/config.json",
  ".github/workflows",
  ".github/actions",
  ".gitlab-ci.yml",
  ".circleci",
  ".buildkite",
  "azure-pipelines.yml",
  "bitbucket-pipelines.yml",
  "Jenkinsfile",
];

const projectCheckSchema = z.union(
  [
    shellLineSchema,
    z.strictObject({
      run: shellLineSchema,
      network: z.boolean().optional().describe("It needs the internet, a running database or Docker"),
      timeout: secondsSchema.optional().describe("Seconds"),
    }),
  ],
  "expected a shell line, or an object with run and optionally network and timeout",
);

export const configSchema = z.strictObject({
  $schema: z.string().optional(),
  assurance: z
    .enum(MINIMUM_ASSURANCES)
    .default("scaled")
    .describe("The least assurance that a run may complete with. scaled: partial for a small change, else independent"),
  sensitive: globsSchema.default(SENSITIVE).describe("Under scaled, a change to any of these gets all six seats"),
  tests: testsPolicySchema.default("forbid").describe("Whether test suites may be run or written"),
  productPaths: globsSchema.default([]).describe("Product code whose names look like those of tests or fixtures"),
  prepare: shellLineSchema.optional().describe("Runs before every pass of checks, such as a build"),
  checks: z
    .record(z.string().regex(/^[A-Za-z0-9][\w.-]{0,63}$/, "expected letters, digits, dots, - or _"), projectCheckSchema)
    .optional()
    .describe("The project's own checks by name, which run in every forge and prove"),
  enforce: z
    .enum(["changes", "push", "runs"])
    .default("changes")
    .describe(
      "When a session's work is proved: at the end of each turn, before a push, or only in a run that you start",
    ),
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
