import type { Search } from "../../../machines/patterns/search.ts";
import type { Claim, Finding, SetAside } from "../../../machines/schemas/finding.ts";
import { bySeverity } from "../../../machines/schemas/verdict.ts";
import { redact } from "../../evidence/redaction.ts";
import type { Locator } from "./locator.ts";

const MOST_FINDINGS = 200;
/** How far from a defect's line a finder may point when it reports the defect again. */
const NEARBY_LINES = 3;
const SHARED_WORDS = 0.6;
const FILLER = new Set(
  "a an and are as at be by can for from if in is it of on or that the this to when with".split(" "),
);

/**
 * Sorts a finder's claims into new findings, those with no real line, and repeats of `known` ones. The `standing` findings
 * are in the round whatever the finder says.
 */
export function siftClaims(
  locator: Locator,
  claims: Claim[],
  known: Finding[],
  standing: Finding[] = [],
): Search["rounds"][number] {
  const byId = new Map(standing.map((finding) => [finding.id, { ...finding }]));
  const setAside: SetAside[] = [];
  for (const raw of claims.toSorted(bySeverity)) {
    const claim = { ...raw, title: redact(raw.title), detail: redact(raw.detail) };
    const location = locator.locate(claim);
    if ("problem" in location || byId.size >= MOST_FINDINGS) {
      const reason = "problem" in location ? location.problem : `a round takes ${MOST_FINDINGS} findings at most`;
      setAside.push({ ...claim, file: redact(claim.file), reason: redact(reason) });
      continue;
    }
    const first = byId.get(location.id);
    if (!first) byId.set(location.id, { ...claim, ...location });
    else if (first.title !== claim.title || first.detail !== claim.detail) {
      first.detail += `\n\nAlso on this line: ${claim.title}. ${claim.detail}`;
    }
  }
  const findings = withoutRepeats([...byId.values()], known);
  return { findings, setAside, repeated: byId.size - findings.length };
}

/** A known finding accounts for one of a reply's findings at most, so those are never merged with each other. */
function withoutRepeats(reported: Finding[], known: Finding[]): Finding[] {
  const isAt = (findings: Finding[], { id }: Finding): boolean => findings.some((other) => other.id === id);
  const unclaimed = new Set(known.filter((finding) => !isAt(reported, finding)));
  return reported.filter((finding) => {
    if (isAt(known, finding)) return false;
    const original = [...unclaimed].find((other) => isRestatement(finding, other));
    return !(original && unclaimed.delete(original));
  });
}

/** A false match would lose a bug and a missed one only repeats it, so titles that each name something of their own differ. */
function isRestatement(a: Finding, b: Finding): boolean {
  if (a.file !== b.file || Math.abs(a.line - b.line) > NEARBY_LINES) return false;
  const [ofA, ofB] = [wordsOf(a.title), wordsOf(b.title)];
  const namesItsOwn = (words: string[], others: string[], { code }: Finding): boolean =>
    words.some((word) => !others.includes(word) && (/\d/.test(word) || wordsOf(code).includes(word)));
  if (namesItsOwn(ofA, ofB, a) && namesItsOwn(ofB, ofA, b)) return false;
  return ofA.filter((word) => ofB.includes(word)).length > SHARED_WORDS * Math.max(ofA.length, ofB.length);
}

function wordsOf(text: string): string[] {
  return [...new Set(text.toLowerCase().match(/[\p{L}\p{N}_]+/gu))].filter((word) => !FILLER.has(word));
}
