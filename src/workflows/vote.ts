import type { Blocker, Panel, Vote } from "../../machines/schemas/verdict.ts";
import { conceal } from "../evidence/concealment.ts";
import { redact, redactInstructions } from "../evidence/redaction.ts";
import type { RunState } from "../evidence/run.ts";
import { admitVote } from "../gate/votes.ts";
import { NoData } from "./host.ts";

type Reply = Omit<Vote, "verdict" | "role" | "backend"> & { verdict: Vote["verdict"] | "UNABLE" };

/** A seat's reply on `subject` as a vote, without secrets. One that does not count throws `NoData`. */
export function voteFrom(
  subject: RunState,
  panel: Panel,
  { role, backend, copy }: Pick<Vote, "role" | "backend"> & { copy?: string },
  { summary, blockers, rulings, unchecked, title, ...reply }: Reply,
): Vote {
  const safeBlocker = ({ run, ...blocker }: Blocker): Blocker => ({
    ...blocker,
    summary: redact(blocker.summary),
    run: run?.trim() ? conceal(subject.project, run, redactInstructions) : undefined,
  });
  const safeReply = {
    role,
    backend,
    ...reply,
    summary: redact(summary),
    blockers: blockers.map(safeBlocker),
    rulings: rulings?.length ? rulings.map((ruling) => ({ ...ruling, reason: redact(ruling.reason) })) : undefined,
    unchecked: unchecked?.length ? unchecked.map((code) => ({ ...code, summary: redact(code.summary) })) : undefined,
    title: title ? redact(title) : undefined,
  };
  const admission = admitVote(subject, panel, safeReply, copy);
  if (!admission.ok) throw new NoData(role, admission.problem, false);
  return admission.vote;
}
