// Enough of each run to tell whose work it is about, without folding its journal. Nothing here is checked.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Facts, factsSchema } from "../../../machines/schemas/facts.ts";
import { openAttempt } from "../../evidence/attempts.ts";
import { ifWhole } from "../../evidence/current-run.ts";
import { eachRunId, isAttempt, JOURNAL, runFolder } from "../../evidence/run-ids.ts";
import { toRaw } from "../../git/git.ts";
import { rawPathOf, type TreeChange } from "../../git/tree-changes.ts";
import type { Project } from "../../project/project.ts";
import { runFacts } from "../facts.ts";
import type { Link } from "./chain.ts";

export interface Outline {
  runId: string;
  facts: Facts;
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
    const facts = factsInLastLine(project, runId) ?? ifWhole(() => runFacts(openAttempt(project, runId)));
    yield facts ? outlineOf(runId, facts) : { runId };
  }
}

export function outlineOf(runId: string, facts: Facts, changes: TreeChange[] = facts.changes ?? []): Outline {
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

function factsInLastLine(project: Project, runId: string): Facts | undefined {
  try {
    const journal = readFileSync(join(runFolder(project, runId), JOURNAL));
    return factsSchema.parse(JSON.parse(journal.toString("utf8", journal.lastIndexOf("\n", -2) + 1)).event.facts);
  } catch {
    return undefined;
  }
}
