import * as z from "zod";
import { secondsSchema } from "./config.ts";

export const MAX_CRITERIA = 200;

export type Matcher = string | { contains: string } | { equals: string } | { not: Matcher };

const matcherSchema: z.ZodType<Matcher> = z.union([
  z.string(),
  z.strictObject({ contains: z.string() }),
  z.strictObject({ equals: z.string() }),
  z.strictObject({ not: z.lazy(() => matcherSchema) }),
]);

const shellLine = z.string().min(1);

const serviceSchema = z.strictObject({
  run: shellLine,
  port: z.int().min(1).max(65_535).optional(),
  ready: z.union([z.string().startsWith("/"), z.strictObject({ run: shellLine })]).optional(),
});

const claimFields = {
  id: z.string().regex(/^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$/),
  claim: z.string().min(1),
  kind: z.enum(["change", "preserve"]),
};

const runCriterionSchema = z.strictObject({
  ...claimFields,
  run: shellLine,
  cwd: z.string().optional(),
  env: z.record(z.string(), z.string()).optional(),
  timeout: secondsSchema.optional(),
  artifacts: z.array(z.string()).optional(),
  expect: z
    .strictObject({ exit: z.int().optional(), stdout: matcherSchema.optional(), stderr: matcherSchema.optional() })
    .optional(),
});

const httpCriterionSchema = z.strictObject({
  ...claimFields,
  http: z.strictObject({
    service: z.string(),
    path: z.string().startsWith("/"),
    method: z.string().optional(),
    headers: z.record(z.string(), z.string()).optional(),
    body: z.json().optional(),
  }),
  expect: z.strictObject({
    status: z.int().optional(),
    json: z.json().optional(),
    body: matcherSchema.optional(),
    headers: z.record(z.string(), matcherSchema).optional(),
  }),
});

const fileCriterionSchema = z.strictObject({
  ...claimFields,
  file: z.string().min(1),
  expect: z.strictObject({ exists: z.boolean().optional(), content: matcherSchema.optional() }).optional(),
});

export const criterionSchema = z.union([runCriterionSchema, httpCriterionSchema, fileCriterionSchema]);

/** A plan's front matter: all that the engine holds the work to. */
export const contractSchema = z.strictObject({
  prepare: shellLine.optional(),
  needs: z.array(z.string()).default([]),
  protect: z.array(z.string()).default([]),
  edits: z.array(z.string()).default([]),
  refactor: z.boolean().default(false),
  services: z.record(z.string(), serviceSchema).default({}),
  criteria: z.array(criterionSchema).min(1).max(MAX_CRITERIA),
});

export type Service = z.infer<typeof serviceSchema>;
export type Criterion = z.infer<typeof criterionSchema>;
export type Contract = z.infer<typeof contractSchema>;
