import * as z from "zod";

export const MAX_PROBES = 10;
const MAX_SOURCES = 10;

export const analystReplySchema = z.object({
  summary: z.string().min(1),
  relevantFiles: z.array(z.object({ path: z.string(), why: z.string() })).default([]),
  commands: z.array(z.object({ purpose: z.string(), run: z.string() })).default([]),
  risks: z.array(z.string()).default([]),
});

export const researcherReplySchema = z.object({
  summary: z.string().min(1),
  sources: z
    .array(z.object({ location: z.string().min(1), why: z.string(), needed: z.boolean() }))
    .max(MAX_SOURCES)
    .default([]),
});

export const discovererReplySchema = z.object({
  summary: z.string().min(1),
  skills: z.array(z.object({ name: z.string(), why: z.string() })).default([]),
});

export const plannerReplySchema = z.object({
  title: z.string().default(""),
  plan: z.string().min(1),
  amendments: z.array(z.object({ subject: z.string(), reason: z.string().min(1) })).default([]),
});

export const executorReplySchema = z.object({ status: z.enum(["done", "cannot"]), summary: z.string().default("") });

/** A probe is a shell line that exits 0 when its claim holds. */
export const probeSchema = z.object({ claim: z.string().min(1), run: z.string().min(1) });

export const validatorReplySchema = z.object({
  summary: z.string().min(1),
  probes: z.array(probeSchema).max(MAX_PROBES).default([]),
});

export const proverReplySchema = plannerReplySchema.extend({ probes: validatorReplySchema.shape.probes });

export type Probe = z.infer<typeof probeSchema>;
