import type { SkillRanking } from "../app/skill-ranking.ts";
import { counted, printableLine } from "./terminal.ts";
import { statusWord } from "./verdict.ts";

export function skillRankingText({ ok, candidates, scanned, skipped, settings, evidence }: SkillRanking): string {
  const count = `${candidates.length} of ${counted(scanned, "installed skill")} matched`;
  const lower = `MIN_CANDIDATES=${candidates.length} crucible skill-enrichment "<task>"`;
  return [
    ...candidates.map(
      ({ score, name, overlap }) => `  ${score.toFixed(2)}  ${printableLine(`${name} (${overlap.join(", ")})`)}`,
    ),
    ...(skipped.length > 0 ? [`${counted(skipped.length, "file")} could not be ranked. --json says why.`] : []),
    ok ? `${count}.` : `${statusWord("REFUSED")}  ${count}, and the minimum is ${settings.minCandidates}.`,
    `Evidence: ${printableLine(evidence)}`,
    ...(ok ? [] : [`Next: install skills that fit, or accept fewer with ${lower}`]),
  ].join("\n");
}
