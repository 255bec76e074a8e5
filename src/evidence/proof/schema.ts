// What a proof file holds of a completed run. Nothing here may be conversation, the text of a file or a check's output.
import * as z from "zod";
import { factsSchema } from "../../../machines/schemas/facts.ts";
import { probeSchema } from "../../../machines/schemas/replies.ts";
import { reportSchema } from "../../../machines/schemas/report.ts";
import { assuranceSchema } from "../../../machines/schemas/roles.ts";
import { panelSchema, voteSchema } from "../../../machines/schemas/verdict.ts";
import { isAttemptId } from "../run-ids.ts";

const OBJECT_ID = "(?:[\\da-f]{40}|[\\da-f]{64})";

const text = z.string();
export const objectId = text.regex(new RegExp(`^${OBJECT_ID}$`));
const runId = text.refine(isAttemptId, "expected the id of a forge or a prove");
/** A mode and a blob id, or null where the file does not exist. */
export const version = text.regex(new RegExp(`^[0-7]{6} ${OBJECT_ID}$`)).nullable();
const list = <Item extends z.ZodType>(item: Item): z.ZodDefault<z.ZodArray<Item>> => z.array(item).default([]);

export const provedRunSchema = z.object({
  run: runId,
  title: text,
  plan: factsSchema.shape.contract.unwrap(),
  /** Those that have caught a defect. */
  probes: list(probeSchema.extend({ id: text })),
  local: list(text),
  projectChecks: list(
    z.object({
      name: text,
      status: z.enum(["PASS", "NOT_RUN"]),
      reason: text.default(""),
      testsPassed: z.int().optional(),
      newTestsPassingBefore: z.int().optional(),
      excused: list(text),
      notes: list(text),
    }),
  ),
  verdicts: list(voteSchema.pick({ role: true, backend: true, verdict: true }).extend({ panel: panelSchema })),
  findings: reportSchema.shape.findings.default([]),
  unchecked: reportSchema.shape.unchecked.default([]),
  caveats: z
    .object({
      amendments: list(z.object({ subject: text, dropped: z.boolean(), attempt: z.int(), reason: text })),
      overruled: list(z.object({ id: text, claim: text, ruling: z.enum(["wrong", "minor"]), reason: text })),
      flaky: list(text),
      beforeUnknown: list(text),
    })
    .prefault({}),
  /** For each pass of checks. `network` is a sandbox with the network open. */
  sandbox: z.record(text, z.enum(["closed", "network", "none"])).default({}),
  /** The path, before and after. A name that is not UTF-8 follows again, one character for each byte. */
  files: list(z.tuple([text, version, version, text.optional()])),
  /** The path, before and after, and the runs that proved the change. */
  carried: list(z.tuple([text, version, version]).rest(runId)),
  /** `paths` is left out where it is that of `files`. */
  judged: list(z.object({ assurance: assuranceSchema, lines: z.int().optional(), paths: z.array(text).optional() })),
  mostLinesForOneJudge: z.int(),
  tests: factsSchema.shape.tests,
  earlierAttempts: list(runId),
  renews: runId.optional(),
  finished: z.iso.datetime(),
  branch: text.nullable(),
  commit: objectId.nullable(),
  tree: objectId,
  baseCommit: objectId.nullable(),
  baseTree: objectId,
  forkPoint: objectId.optional(),
  rootCommit: objectId.nullable(),
});

export type ProvedRun = z.infer<typeof provedRunSchema>;
