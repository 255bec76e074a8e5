import type { Vote } from "../../machines/schemas/verdict.ts";
import { code, document, inline } from "../text/markdown.ts";

/** A panel's verdicts as they were given: counted, and never reworded. */
export function decisionText(decision: string, votes: readonly Vote[]): string {
  const seats = votes.flatMap(({ role, backend, verdict, summary, citations, blockers }) => [
    `## ${role}: ${verdict}`,
    `Filled by ${code(backend)}. ${inline(summary)}`,
    [
      ...blockers.map(
        (blocker) => `- Blocker (${blocker.severity}): ${inline(blocker.summary)} ${code(blocker.citation)}`,
      ),
      ...citations.map((citation) => `- Cites ${code(citation)}`),
    ].join("\n"),
  ]);
  return document(`Decision: ${decision}`, seats);
}
