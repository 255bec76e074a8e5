import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Search } from "../../../machines/patterns/search.ts";
import type { Claim, Finding, SetAside } from "../../../machines/schemas/finding.ts";
import { bySeverity } from "../../../machines/schemas/verdict.ts";
import { clip, linesOf } from "../../agents/briefs/exhibit.ts";
import { sha256 } from "../../hash.ts";
import { redact } from "../../evidence/redaction.ts";
import { resolveCitation } from "../../gate/citations.ts";

const MOST_FINDINGS = 200;
const ID_LENGTH = 12;
const LONGEST_CODE = 300;
/** How far from a defect's line a finder may point when it reports the defect again. */
const NEARBY_LINES = 3;
const SHARED_WORDS = 0.6;
const FILLER = new Set(
  "a an and are as at be by can for from if in is it of on or that the this to when with".split(" "),
);

/**
 * Names a line by its file, its text and how many equal lines precede it. So a finding keeps its id however it is worded, and
 * when lines are added above it or it is indented anew.
 */
export function findingId(file: string, lines: readonly string[], line: number): string {
  const squeezed = (text = ""): string => text.replace(/\s+/g, " ").trim();
  const text = squeezed(lines[line - 1]);
  const earlier = lines.slice(0, line - 1).filter((other) => squeezed(other) === text).length;
  return sha256(JSON.stringify([file, text, earlier])).slice(0, ID_LENGTH);
}

/** Sorts a finder's claims into new findings, those with no real line, and repeats of `known` ones. */
export function siftClaims(root: string, claims: Claim[], known: Finding[]): Search["rounds"][number] {
  const sources = new Map<string, string[]>();
  const byId = new Map<string, Finding>();
  const setAside: SetAside[] = [];
  for (const raw of claims.toSorted(bySeverity)) {
    const claim = { ...raw, title: redact(raw.title), detail: redact(raw.detail) };
    const place = resolveCitation(root, `${claim.file}:${claim.line}`);
    if (!place.ok || byId.size >= MOST_FINDINGS) {
      const reason = place.ok ? `a round takes ${MOST_FINDINGS} findings at most` : place.problem;
      setAside.push({ ...claim, file: redact(claim.file), reason: redact(reason) });
      continue;
    }
    const file = place.citation.path;
    // Redacted whole, since one line of a private key does not look like a secret, and a hash of a password can be guessed.
    const lines = sources.get(file) ?? linesOf(redact(readFileSync(join(root, file), "utf8")));
    sources.set(file, lines);
    const id = findingId(file, lines, claim.line);
    const first = byId.get(id);
    if (!first) byId.set(id, { ...claim, file, id, code: clip((lines[claim.line - 1] ?? "").trim(), LONGEST_CODE) });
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
