import * as z from "zod";

// Format 1 is frozen: these describe what release 0.1 wrote. A default stands for a key that came later.

const text = z.string();
const texts = z.array(text);
const textsByName = z.record(text, text);

export const REVIEWERS = ["reviewer-a", "reviewer-b", "reviewer-c"] as const;
export const ORACLES = ["oracle-auditor-1", "oracle-auditor-2", "oracle-auditor-3"] as const;
const WORKERS = [
  "codebase-analyst",
  "documentation-researcher",
  "skill-discoverer",
  "planner",
  "executor",
  "validator",
] as const;
const seat = z.enum([...REVIEWERS, ...ORACLES]);
const role = z.enum([...WORKERS, ...seat.options]);
const panel = z.enum(["plan", "appeal", "consensus", "quorum"]);

const settings = z.object({
  config: z.object({
    assurance: z.enum(["mechanical", "partial", "independent"]),
    tests: z.enum(["forbid", "run", "allow"]),
    enforce: z.enum(["changes", "runs"]),
    evidenceDir: text,
    verifier: text,
    agents: z.partialRecord(z.enum(["default", ...role.options]), text),
    executorTools: texts,
    skills: z.object({ minCandidates: z.int().optional() }),
    timeouts: z.object({ check: z.number(), agent: z.number() }),
    sensitive: texts.default([]),
    productPaths: texts.default([]),
  }),
  cast: z.record(role, text).transform((cast) => ({ ...cast, prover: "builtin" })),
  options: z
    .object({
      agent: text,
      planFile: text,
      exec: text,
      quick: z.boolean(),
      consented: z.boolean(),
      budgetUsd: z.number(),
      session: text,
      autopilot: z.object({ id: text, maxAttempts: z.int() }),
      trial: text,
      workIsDone: z.boolean(),
    })
    .partial()
    // Agreeing to a plan was recorded like --yes, so it must not waive the questions of a later attempt.
    .transform(({ consented, ...options }) => ({ ...options, planAgreed: consented })),
});

type Matcher = string | { contains: string } | { equals: string } | { not: Matcher };
const matcher: z.ZodType<Matcher> = z.union([
  text,
  z.object({ contains: text }),
  z.object({ equals: text }),
  z.object({ not: z.lazy(() => matcher) }),
]);

const claim = { id: text, claim: text, kind: z.enum(["change", "preserve"]) };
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
    edits: texts,
    refactor: z.boolean(),
    services: z.record(text, service),
    criteria: z.array(criterion).min(1),
    // Its checks ran with no sandbox.
    network: z.boolean().default(true),
  }),
  amendments: z.array(z.object({ subject: text, before: text, after: text, reason: text, attempt: z.int() })),
});

const pass = z.object({
  results: z.array(z.object({ id: text, status: z.enum(["PASS", "FAIL", "NOT_RUN"]), reason: text, capture: text })),
  setupFailure: text.optional(),
});

const probes = z.array(z.object({ claim: text, run: text }));
const gaps = z.array(z.object({ id: text, status: z.enum(["FAIL", "MISSING"]), citation: text, reason: text }));
const blocker = z.object({ severity: z.enum(["critical", "major", "minor"]), summary: text, citation: text });

const vote = z.object({
  role: seat,
  backend: text,
  verdict: z.enum(["PASS", "FAIL", "APPROVE", "BLOCK"]),
  summary: text,
  citations: texts,
  blockers: z.array(blocker),
});

const refusal = z.object({
  cause: z.enum(["discovery", "plan", "diff", "criteria", "probe", "panel", "stale", "controls", "evidence"]),
  phase: text,
  triggeredBy: text,
  summary: text,
  gaps,
  blockers: z.array(z.object({ role: text, ...blocker.shape })),
  controls: textsByName.optional(),
});

const inherited = z.object({
  history: z.array(
    z.object({ runId: text, status: z.enum(["COMPLETE", "REFUSED"]), tree: text, refusal: refusal.optional() }),
  ),
  notes: z.object({ inventory: text, analysis: text, research: text, skills: text }).partial().optional(),
  frozen: z.object({ plan, baseline: pass, votes: z.array(vote) }).optional(),
  refusedPlan: text.optional(),
  probes,
  dissent: z.array(z.object({ panel, subject: text, tree: text, vote })),
  spentUsd: z.number(),
});

function event<Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type> } & Shape> {
  return z.object({ type: z.literal(type), ...shape });
}

const leftovers = textsByName;
const halted = event("run.halted", { halt: z.object({ reasons: texts, next: text, tree: text.optional() }) });

export const forgeEventSchema = z.discriminatedUnion("type", [
  event("run.started", {
    kind: z.literal("forge").default("forge"),
    task: text,
    mode: z.enum(["forge", "remediate", "recheck"]),
    settings,
    base: z.object({ tree: text, commit: text.nullable() }),
    tree: text,
    leftovers,
    inherited,
  }),
  halted,
  event("run.abandoned", { reason: text }),
  event("run.resumed", { settings, controls: textsByName, tree: text, leftovers: leftovers.optional() }),
  event("agent.noData", { role: text, problem: text, final: z.boolean() }),
  event("repository.inventoried", { note: text }),
  event("codebase.analysed", { note: text.optional() }),
  event("documentation.researched", { note: text, unresolved: gaps }),
  event("skills.ranked", { note: text, found: z.int(), required: z.int() }),
  event("plan.drafted", { plan }),
  event("plan.rejected", { path: text, faults: texts }),
  event("plan.shelved", { folder: text }),
  event("review.carriedOver", { baseline: pass }),
  event("consent.given", { by: text }),
  event("baseline.ran", { pass, leftovers, tree: text }),
  event("work.started", { controls: textsByName }),
  event("work.finished", {}),
  event("diff.scanned", { tree: text, leftovers, changedFiles: z.int(), breaches: gaps }),
  event("criteria.ran", { pass, leftovers }),
  event("probes.proposed", { probes }),
  event("probes.ran", { pass, leftovers }),
  event("evidence.indexed", {}),
  event("panel.opened", {}),
  event("seat.answered", { panel, role: seat, sealed: text }),
  event("panel.closed", { panel, votes: z.array(vote), tree: text, changed: texts }),
  event("refusal.raised", { refusal }),
  event("run.refused", {}),
  event("run.completed", {}),
]);

/** Of the other workflows' events, only what says how the run ended or what it was about. */
export const otherEventSchema = z.looseObject({
  type: text,
  maxAttempts: z.int().optional(),
  request: z.looseObject({ task: text.optional() }).optional(),
  attempt: z.object({ runId: text, status: text, tree: text, plan: text, remediable: z.boolean() }).optional(),
  votes: z.array(vote).optional(),
  gaps: gaps.optional(),
});

export const patternReportSchema = z.object({ overall: z.enum(["COMPLETE", "REFUSED"]) });

export type StoredEvent = z.infer<typeof forgeEventSchema>;
export type OtherEvent = z.infer<typeof otherEventSchema>;
export type StoredPanel = z.infer<typeof panel>;
export type StoredVote = z.infer<typeof vote>;
export type StoredRefusal = z.infer<typeof refusal>;
