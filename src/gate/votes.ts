import { type Panel, type Vote, voteSchema } from "../../machines/schemas/verdict.ts";
import { approvalOf } from "../../machines/tallies.ts";
import { artifactPath, PLACES } from "../evidence/layout.ts";
import type { RunState } from "../evidence/run.ts";
import { formatCitation, parseCitation, resolveCitation } from "./citations.ts";

export type Admission = { ok: true; vote: Vote } | { ok: false; problem: string };

/** Turns a seat's reply into a vote, with its citations in their plain form, or says why it is no data. */
export function admitVote(
  run: RunState,
  panel: Panel,
  reply: Omit<Vote, "verdict"> & { verdict: Vote["verdict"] | "UNABLE" },
  /** The copy of the tree that the seat read. */
  copy?: string,
): Admission {
  const { verdict } = reply;
  if (verdict === "UNABLE") return { ok: false, problem: `the verdict was UNABLE: ${reply.summary}` };
  const problems: string[] = [];
  const plain = (text: string): string => {
    const resolution = resolveCitation(run.project.root, text, copy);
    if (resolution.ok) return formatCitation(resolution.citation);
    problems.push(resolution.problem);
    return text;
  };
  const vote: Vote = {
    ...reply,
    verdict,
    citations: reply.citations.map(plain),
    blockers: reply.blockers.map((blocker) => ({ ...blocker, citation: plain(blocker.citation) })),
    // No verdict rests on these, so one that points nowhere is dropped, and costs no second call.
    unchecked: reply.unchecked?.filter(({ citation }) => resolveCitation(run.project.root, citation).ok),
  };
  if (citationsOf(vote).length === 0) problems.push("the verdict cites nothing");
  else if (verdict === approvalOf(panel) && !citesOwnArtifact(run, vote)) {
    const example = artifactPath(run.project, run.id, panel === "plan" ? PLACES.plan : PLACES.changes);
    problems.push(`an approval must cite at least one artifact of run ${run.id}, such as ${example}`);
  }
  return problems.length > 0 ? { ok: false, problem: problems.slice(0, 5).join("; ") } : { ok: true, vote };
}

export function citationsOf(vote: Vote): string[] {
  return [...vote.citations, ...vote.blockers.map(({ citation }) => citation)];
}

export function citesOwnArtifact(run: RunState, vote: Vote): boolean {
  return vote.citations.some((text) => {
    const { path } = parseCitation(text);
    return run.artifacts.has(path) && path.includes(`/${run.id}/`);
  });
}

/** Not a secret, only out of the way: a seat that searches the project does not find its neighbours' words. */
export function seal(vote: Vote): string {
  return Buffer.from(JSON.stringify(voteSchema.parse(vote))).toString("base64");
}

export function unseal(sealed: string): Vote {
  return voteSchema.parse(JSON.parse(Buffer.from(sealed, "base64").toString()));
}
