import * as z from "zod";
import { secondsSchema, servicesSchema, shellLineSchema as shellLine, urlPath, variableName } from "./config.ts";

export const MAX_CRITERIA = 200;

export type Matcher = string | { contains: string } | { equals: string } | { not: Matcher };

const matcherSchema: z.ZodType<Matcher> = z.union(
  [
    z.string(),
    z.strictObject({ contains: z.string() }),
    z.strictObject({ equals: z.string() }),
    z.strictObject({ not: z.lazy(() => matcherSchema) }),
  ],
  "expected a regular expression, or one of contains, equals and not",
);

const httpToken = z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, "expected one word");

const claimFields = {
  id: z.string().regex(/^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$/, "expected up to 64 letters, digits, dots, - or _"),
  claim: z.string().regex(/\S/, "expected a sentence"),
  kind: z.enum(["change", "preserve"]),
};

const runCriterionSchema = z.strictObject({
  ...claimFields,
  run: shellLine,
  cwd: z.string().optional(),
  env: z.record(variableName, z.string()).optional(),
  timeout: secondsSchema.optional(),
  artifacts: z.array(z.string().min(1)).optional(),
  expect: z
    .strictObject({
      exit: z.int().min(0).max(255).optional(),
      stdout: matcherSchema.optional(),
      stderr: matcherSchema.optional(),
    })
    .optional(),
});

const httpCriterionSchema = z.strictObject({
  ...claimFields,
  http: z.strictObject({
    service: z.string(),
    path: urlPath,
    method: httpToken.optional(),
    headers: z.record(httpToken, z.string()).optional(),
    body: z.json().optional(),
  }),
  expect: z.strictObject({
    status: z.int().min(200).max(599).optional(),
    json: z.json().optional(),
    body: matcherSchema.optional(),
    headers: z.record(httpToken, matcherSchema).optional(),
  }),
});

const fileCriterionSchema = z.strictObject({
  ...claimFields,
  file: z.string().min(1),
  expect: z.strictObject({ exists: z.boolean().optional(), content: matcherSchema.optional() }).optional(),
});

/** Each kind of criterion, under the key that marks it. */
export const CRITERION_SCHEMAS = { run: runCriterionSchema, http: httpCriterionSchema, file: fileCriterionSchema };

const criterionSchema = z.union([runCriterionSchema, httpCriterionSchema, fileCriterionSchema]);

/** A plan's front matter: all that the engine holds the work to. */
export const contractSchema = z.strictObject({
  prepare: shellLine.optional(),
  needs: z.array(variableName).default([]),
  protect: z.array(z.string().min(1)).default([]),
  /** Paths that do not exist, and that the work must not create. */
  absent: z.array(z.string().min(1)).optional(),
  edits: z.array(z.string().min(1)).default([]),
  refactor: z.boolean().default(false),
  /** Opens the network and the host's sockets to the checks. */
  network: z.boolean().default(false),
  /** Each script starts without what earlier checks left in `$SCRATCH`. The engine sets it on a plan that a model wrote. */
  freshScratch: z.literal(true).optional(),
  /** Criteria of the branch's earlier proofs that this task replaces, as `<run>/<id>`, each with the reason. */
  retire: z.record(z.string(), z.string().regex(/\S/, "expected a reason")).optional(),
  services: servicesSchema.default({}),
  criteria: z.array(criterionSchema).min(1).max(MAX_CRITERIA),
});

export type Service = z.infer<typeof servicesSchema>[string];
export type RunCriterion = z.infer<typeof runCriterionSchema>;
export type HttpCriterion = z.infer<typeof httpCriterionSchema>;
export type FileCriterion = z.infer<typeof fileCriterionSchema>;
export type Criterion = z.infer<typeof criterionSchema>;
export type Contract = z.infer<typeof contractSchema>;
