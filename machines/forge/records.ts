import * as z from "zod";
import { configSchema } from "../schemas/config.ts";
import { contractSchema } from "../schemas/plan.ts";
import { probeSchema } from "../schemas/replies.ts";
import { checkResultSchema, troubleSchema } from "../schemas/results.ts";
import { assuranceSchema, castSchema, seatRoleSchema } from "../schemas/roles.ts";
import { panelSchema, severitySchema, voteSchema } from "../schemas/verdict.ts";

/** What the user asked for on the command line. Later attempts keep it. */
const optionsSchema = z.object({
  agent: z.string().optional(),
  /** Relative to the project root. */
  planFile: z.string().optional(),
  exec: z.string().optional(),
  quick: z.boolean().optional(),
  /** `--yes`: no command is shown first. */
  consented: z.boolean().optional(),
  /** The user has seen this forge's plan, and agreed to it. */
  planAgreed: z.boolean().optional(),
  /** The backend of the session's host, which fills the roles that nothing else names. */
  hostAgent: z.string().optional(),
  budgetUsd: z.number().optional(),
  /** The session that owns the run. */
  session: z.string().optional(),
  /** The autopilot that this attempt belongs to. */
  autopilot: z.object({ id: z.string(), maxAttempts: z.int() }).optional(),
  /** The trial's folder under robust-trials. */
  trial: z.string().optional(),
  /** The work was there before the task's first attempt, which therefore executes nothing. */
  workIsDone: z.boolean().optional(),
  /** The task is made of a conversation, and was not typed as a task. */
  fromConversation: z.boolean().optional(),
});

/** The files that steer Crucible itself, as hashes by path. An agent must leave them alone. */
export const controlsSchema = z.record(z.string(), z.string());

export const settingsSchema = z.object({
  config: configSchema,
  cast: castSchema,
  options: optionsSchema,
});

export const baseSchema = z.object({ tree: z.string(), commit: z.string().nullable() });

/** Project-relative paths of what discovery wrote. */
const notesSchema = z.object({
  inventory: z.string().optional(),
  analysis: z.string().optional(),
  research: z.string().optional(),
  skills: z.string().optional(),
  skillsFound: z.int().optional(),
});

export const amendmentSchema = z.object({
  /** A criterion's id, or a key of the plan such as `protect` or `services.app`. */
  subject: z.string(),
  before: z.string(),
  after: z.string(),
  reason: z.string(),
  attempt: z.int(),
});

export const planSchema = z.object({
  title: z.string().optional(),
  path: z.string(),
  /** SHA-256 of the plan file. */
  hash: z.string(),
  /** A change to prose has no criteria, unless its judge asks for some. */
  contract: contractSchema.extend({ criteria: z.array(contractSchema.shape.criteria.element) }),
  /** Those of every attempt so far. */
  amendments: z.array(amendmentSchema),
});

export const passSchema = z.object({
  results: z.array(checkResultSchema),
  setupFailure: z.string().optional(),
  troubles: z.array(troubleSchema).optional(),
  sandboxed: z.boolean().optional(),
  /** Stands for the git-ignored files that came along. */
  ignored: z.string().optional(),
  /** On the base tree: the changed lockfiles whose old dependencies are gone, so that "before" is not known. */
  lostDependencies: z.array(z.string()).optional(),
  /** The ids of the checks that a fresh clone could not run. */
  local: z.array(z.string()).optional(),
});

/** A criterion or an upheld probe of one of the branch's earlier tasks, whose id is `<run>/<id>`. */
export const earlierResultSchema = checkResultSchema.extend({ claim: z.string(), command: z.string().optional() });

/** A blocker's script, and what it did on the work. */
export const scriptSchema = z.object({ role: seatRoleSchema, probe: probeSchema, result: checkResultSchema });

export const gapSchema = z.object({
  id: z.string(),
  status: z.enum(["FAIL", "MISSING"]),
  citation: z.string(),
  reason: z.string(),
  /** Only in a report, where the gap is a check's. */
  claim: z.string().optional(),
  command: z.string().optional(),
});

/** A blocker, with the seat that raised it. */
export const seatFindingSchema = z.object({
  role: z.string(),
  severity: severitySchema,
  summary: z.string(),
  citation: z.string(),
});

export const refusalSchema = z.object({
  cause: z.enum(["discovery", "plan", "diff", "checks", "criteria", "probe", "panel", "stale", "controls", "evidence"]),
  phase: z.string(),
  triggeredBy: z.string(),
  summary: z.string(),
  gaps: z.array(gapSchema),
  blockers: z.array(seatFindingSchema),
  /** With the cause `controls`: what those files must be again before any attempt can pass. */
  controls: controlsSchema.optional(),
});

/** A vote against, which stands for as long as what it judged, its `subject`, is the same. */
const dissentSchema = z.object({ panel: panelSchema, subject: z.string(), tree: z.string(), vote: voteSchema });

const pastAttemptSchema = z.object({
  runId: z.string(),
  status: z.enum(["COMPLETE", "REFUSED"]),
  tree: z.string(),
  refusal: refusalSchema.optional(),
});

/** `lines` are those added and removed, less those of lockfiles and of files that the base tree marks as generated. */
export const sizeSchema = z.object({ paths: z.array(z.string()), lines: z.int() });

/** A diff, and how well the seats that passed it were filled. */
export const judgedChangeSchema = z.object({ assurance: assuranceSchema, size: sizeSchema.optional() });

const versionSchema = z.object({ mode: z.string(), hash: z.string() });

/** A change that earlier runs proved, restated against the present trunk so that a clone can follow it by ids. */
const carriedSchema = z.object({
  path: z.string(),
  before: versionSchema.optional(),
  after: versionSchema.optional(),
  runIds: z.array(z.string()),
});

/** All that a run takes over from earlier ones, so that it can be judged without opening them. */
export const inheritanceSchema = z.object({
  /** The task's earlier attempts, oldest first. */
  history: z.array(pastAttemptSchema),
  notes: notesSchema.optional(),
  /** The last plan that passed its baseline and, in a forge, plan review. */
  frozen: z
    .object({ plan: planSchema, baseline: passSchema, baseTree: z.string().optional(), votes: z.array(voteSchema) })
    .optional(),
  /** The previous attempt's plan, when it did not get that far. */
  refusedPlan: z.string().optional(),
  /** The probes that run again: those that caught a defect, and in a prove the prover's others too. */
  probes: z.array(probeSchema),
  /** The scripts of those that caught a defect, which later tasks are held to as well. */
  upheld: z.array(z.string()).optional(),
  dissent: z.array(dissentSchema),
  /** The checks, by hash, that have failed on `tree`. One that then passes there may be flaky. */
  failures: z.object({ tree: z.string(), checks: z.array(z.string()) }).optional(),
  /** The completed run whose work is in this one's base tree, and the diffs on which its verdict rests. */
  renews: z.object({ runId: z.string(), judged: z.array(judgedChangeSchema) }).optional(),
  /** What the last executor said of its work. Only the next executor sees it. */
  handover: z.string().optional(),
  /** The tree on which the prover last looked again at a criterion that kept failing. */
  reconsidered: z.string().optional(),
  /** The commit where the work left the trunk. */
  forkPoint: z.string().optional(),
  carried: z.array(carriedSchema).optional(),
  /** The user has spoken since the last attempt. */
  hasSpoken: z.boolean().optional(),
  spentUsd: z.number(),
});

export function failure(id: string, reason: string, citation = ""): Gap {
  return { id, status: "FAIL", citation, reason };
}

export function missing(id: string, reason: string, citation = ""): Gap {
  return { id, status: "MISSING", citation, reason };
}

export type ForgeOptions = z.infer<typeof optionsSchema>;
export type Controls = z.infer<typeof controlsSchema>;
export type Settings = z.infer<typeof settingsSchema>;
export type Base = z.infer<typeof baseSchema>;
export type Notes = z.infer<typeof notesSchema>;
export type Amendment = z.infer<typeof amendmentSchema>;
export type Plan = z.infer<typeof planSchema>;
export type Pass = z.infer<typeof passSchema>;
export type EarlierResult = z.infer<typeof earlierResultSchema>;
export type Script = z.infer<typeof scriptSchema>;
export type Gap = z.infer<typeof gapSchema>;
export type Refusal = z.infer<typeof refusalSchema>;
export type JudgedChange = z.infer<typeof judgedChangeSchema>;
export type Dissent = z.infer<typeof dissentSchema>;
export type Inheritance = z.infer<typeof inheritanceSchema>;
export type ChangeSize = z.infer<typeof sizeSchema>;
export type SeatFinding = z.infer<typeof seatFindingSchema>;
