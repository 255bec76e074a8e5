import type { Vote } from "../../machines/schemas/verdict.ts";
import { bullets, code, document, inline } from "../text/markdown.ts";

/** A panel's verdicts as they were given: counted, and never reworded. */
export function decisionText(decision: string, votes: readonly Vote[]): string {
  const seats = votes.flatMap(({ role, backend, verdict, summary, citations, blockers }) => [
    `## ${role}: ${verdict}`,
    `Filled by ${code(backend)}. ${inline(summary)}`,
    bullets([
      ...blockers.map((one) => `Blocker (${one.severity}): ${inline(one.summary)} ${code(one.citation)}`),
      ...citations.map((citation) => `Cites ${code(citation)}`),
    ]),
  ]);
  return document(`Decision: ${decision}`, seats);
}
