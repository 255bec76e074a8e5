// What releases 0.1 and 0.2 wrote, as far as it is still needed. These are frozen, and share nothing with the live schemas.
import * as z from "zod";

const text = z.string();
const texts = z.array(text);
const textsByName = z.record(text, text);

const seat = z.enum([
  "reviewer-a",
  "reviewer-b",
  "reviewer-c",
  "oracle-auditor-1",
  "oracle-auditor-2",
  "oracle-auditor-3",
]);
const panel = z.enum(["plan", "appeal", "consensus", "quorum", "judge"]);
const assurance = z.enum(["mechanical", "partial", "independent"]);
const changeOrPreserve = z.enum(["change", "preserve"]);

const settings = z.object({
  config: z.object({
    assurance: z.enum([...assurance.options, "scaled"]),
    tests: z.enum(["forbid", "run", "allow"]),
    sensitive: texts.default([]),
  }),
  cast: textsByName,
  options: z
    .object({
      agent: text,
      hostAgent: text,
      planFile: text,
      exec: text,
      quick: z.boolean(),
      consented: z.boolean(),
      planAgreed: z.boolean(),
      budgetUsd: z.number(),
      session: text,
      autopilot: z.object({ id: text, maxAttempts: z.int() }),
      trial: text,
      workIsDone: z.boolean(),
    })
    .partial(),
});

type Matcher = string | { contains: string } | { equals: string } | { not: Matcher };
const matcher: z.ZodType<Matcher> = z.union([
  text,
  z.object({ contains: text }),
  z.object({ equals: text }),
  z.object({ not: z.lazy(() => matcher) }),
]);

const claim = { id: text, claim: text, kind: changeOrPreserve };
const criterion = z.union([
  z.object({
    ...claim,
    run: text,
    cwd: text.optional(),
    env: textsByName.optional(),
    timeout: z.number().optional(),
    artifacts: texts.optional(),
    expect: z.object({ exit: z.int(), stdout: matcher, stderr: matcher }).partial().optional(),
  }),
  z.object({
    ...claim,
    http: z.object({
      service: text,
      path: text,
      method: text.optional(),
      headers: textsByName.optional(),
      body: z.json().optional(),
    }),
    expect: z.object({ status: z.int(), json: z.json(), body: matcher, headers: z.record(text, matcher) }).partial(),
  }),
  z.object({ ...claim, file: text, expect: z.object({ exists: z.boolean(), content: matcher }).partial().optional() }),
]);

const service = z.object({
  run: text,
  kind: changeOrPreserve.optional(),
  port: z.int().optional(),
  ready: z.union([text, z.object({ run: text })]).optional(),
});

const plan = z.object({
  path: text,
  hash: text,
  contract: z.object({
    prepare: text.optional(),
    needs: texts,
    protect: texts,
    absent: texts.optional(),
    edits: texts,
    refactor: z.boolean(),
    // The checks of format 1 ran with no sandbox.
    network: z.boolean().default(true),
    retire: textsByName.optional(),
    services: z.record(text, service),
    criteria: z.array(criterion),
  }),
  amendments: z.array(z.object({ subject: text, before: text, after: text, reason: text, attempt: z.int() })),
});

const status = z.enum(["PASS", "FAIL", "NOT_RUN"]);
const result = z.object({ id: text, status, reason: text, capture: text });
const pass = z.object({
  results: z.array(result),
  sandboxed: z.boolean().optional(),
  lostDependencies: texts.optional(),
});
const probe = z.object({ claim: text, run: text });
const size = z.object({ paths: texts, lines: z.int() });
const gaps = z.array(z.object({ id: text, status: z.enum(["FAIL", "MISSING"]), citation: text, reason: text }));
const blocker = z.object({ severity: z.enum(["critical", "major", "minor"]), summary: text, citation: text });
const halt = z.object({ reasons: texts, next: text, tree: text.optional() });

const vote = z.object({
  role: seat,
  backend: text,
  verdict: z.enum(["PASS", "FAIL", "APPROVE", "BLOCK"]),
  summary: text,
  citations: texts,
  blockers: z.array(blocker.extend({ run: text.optional() })),
  rulings: z.array(z.object({ probe: text, ruling: z.enum(["wrong", "minor", "defect"]), reason: text })).optional(),
});

const refusal = z.object({
  cause: z.enum(["discovery", "plan", "diff", "checks", "criteria", "probe", "panel", "stale", "controls", "evidence"]),
  phase: text,
  triggeredBy: text,
  summary: text,
  gaps,
  blockers: z.array(blocker.extend({ role: text })),
  controls: textsByName.optional(),
});

export const startSchema = z.object({
  kind: z.enum(["forge", "prove"]).default("forge"),
  task: text,
  mode: z.enum(["forge", "remediate", "recheck", "renew"]),
  settings,
  base: z.object({ tree: text, commit: text.nullable() }),
  tree: text,
  head: z.object({ branch: text.nullable(), commit: text.nullable() }).optional(),
  inherited: z.object({
    history: z.array(
      z.object({ runId: text, status: z.enum(["COMPLETE", "REFUSED"]), tree: text, refusal: refusal.optional() }),
    ),
    notes: z.object({ inventory: text, analysis: text, research: text, skills: text }).partial().optional(),
    frozen: z.object({ plan, baseline: pass, baseTree: text.optional(), votes: z.array(vote) }).optional(),
    refusedPlan: text.optional(),
    probes: z.array(probe),
    dissent: z.array(z.object({ panel, subject: text, tree: text, vote })),
    renews: z.object({ runId: text, judged: z.array(z.object({ assurance, size: size.optional() })) }).optional(),
    spentUsd: z.number(),
  }),
});

/** A key means the same in every event that has it, in every kind of run. */
export const eventSchema = z
  .object({
    settings,
    halt,
    tree: text,
    leftovers: textsByName,
    note: text,
    plan,
    probes: z.array(probe),
    pass,
    baseline: pass,
    before: pass,
    flaky: texts,
    changedFiles: z.int(),
    breaches: gaps,
    size,
    scripts: z.array(z.object({ role: seat, probe, result })),
    panel,
    role: text,
    sealed: text,
    votes: z.array(vote),
    refusal,
  })
  .partial()
  .extend({ type: text });

/** Of the other kinds of run, only what says how one ended and what it was about. */
export const otherEventSchema = z.looseObject({
  type: text,
  request: z.looseObject({ task: text.optional() }).optional(),
  maxAttempts: z.int().optional(),
  attempt: z.object({ status: text, tree: text, plan: text, remediable: z.boolean() }).optional(),
  votes: z.array(vote).optional(),
  gaps: gaps.optional(),
});

const outcome = z.object({ id: text, claim: text, status, reason: text, citations: texts });
const oracles = z.object({ decision: z.enum(["APPROVED", "BLOCKED", "NOT_REACHED"]), votes: z.array(vote) });

export const verdictSchema = z.object({ overall: z.enum(["COMPLETE", "REFUSED"]) });

/** What an attempt's report.json concluded under the rules of its time. */
export const conclusionsSchema = verdictSchema.extend({
  refusal: refusal.optional(),
  fullPanelsBecause: text.optional(),
  plan_review: oracles,
  reviewer_consensus: oracles.extend({ decision: z.enum(["UNANIMOUS PASS", "REFUSED", "NOT_REACHED"]) }),
  oracle_quorum: oracles,
  passes: z.array(z.object({ name: text, sandboxed: z.boolean(), network: z.boolean() })).exactOptional(),
  projectChecks: z.array(outcome.extend({ testsPassed: z.int().optional(), excused: texts, notes: texts })).default([]),
  earlierCriteria: z.array(outcome).default([]),
});

export type StoredStart = z.infer<typeof startSchema>;
export type StoredEvent = z.infer<typeof eventSchema>;
export type OtherEvent = z.infer<typeof otherEventSchema>;
