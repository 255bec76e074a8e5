// Enough of each run to tell whose work it is about, without folding its journal. Nothing here is checked.
import * as z from "zod";
import { factsSchema } from "../../../machines/schemas/facts.ts";
import { ifWhole, openAttempt } from "../../evidence/current-run.ts";
import { lineOf } from "../../evidence/journal-start.ts";
import { eachRunId, isAttempt } from "../../evidence/run-ids.ts";
import { toRaw } from "../../git/git.ts";
import { rawPathOf, type TreeChange } from "../../git/tree-changes.ts";
import type { Project } from "../../project/project.ts";
import { runFacts } from "../facts.ts";
import type { Link } from "./chain.ts";

const outlinedSchema = factsSchema
  .pick({ base: true, tree: true, changes: true, carried: true, forkPoint: true })
  .extend({
    report: factsSchema.shape.report
      .pick({ formatVersion: true, overall: true, branch: true, commit: true, renews: true })
      .extend({ earlierAttempts: z.array(z.object({ runId: z.string() })) }),
  });
const lastLineSchema = z.object({ event: z.object({ type: z.string(), facts: outlinedSchema.optional() }) });

type OutlinedFacts = z.infer<typeof outlinedSchema>;

export interface Outline {
  runId: string;
  facts: OutlinedFacts;
  /** Its own changes. */
  links: Link[];
  /** Earlier runs' changes, which it restated against the trunk as that was then. */
  carried: Link[];
}

/** The attempts of every branch, newest first. One that cannot be read has no facts. */
export function* outlinesOf(
  project: Project,
  isWanted: (runId: string) => boolean = () => true,
): Generator<Outline | { runId: string; facts?: undefined }> {
  for (const runId of eachRunId(project)) {
    if (!isAttempt(runId) || !isWanted(runId)) continue;
    const facts = lastEventOf(project, runId)?.facts ?? ifWhole(() => runFacts(openAttempt(project, runId)));
    yield facts ? outlineOf(runId, facts) : { runId };
  }
}

export function outlineOf(runId: string, facts: OutlinedFacts, changes: TreeChange[] = facts.changes ?? []): Outline {
  return {
    runId,
    facts,
    links: changes.map((change) => ({ ...change, path: rawPathOf(change), runIds: [runId] })),
    carried: (facts.carried ?? []).map((link) => ({ ...link, path: toRaw(link.path) })),
  };
}

/** The task's attempts up to this one. */
export function attemptIdsOf({ runId, facts }: Pick<Outline, "runId" | "facts">): string[] {
  return [...facts.report.earlierAttempts.map((attempt) => attempt.runId), runId];
}

export function lastEventOf(project: Project, runId: string): z.infer<typeof lastLineSchema>["event"] | undefined {
  return lastLineSchema.safeParse(lineOf(project, runId, "last")).data?.event;
}
