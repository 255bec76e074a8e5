import type { PatternEvent } from "../../../machines/patterns/context.ts";
import { backendOfSeat, biasOf, proposalsOf, ranking, type SeatedProposal } from "../../../machines/patterns/jury.ts";
import { isMiss } from "../../../machines/patterns/request.ts";
import { jurorBrief, proposerBrief, synthesiserBrief } from "../../agents/briefs/patterns/briefs.ts";
import { JUROR, PROPOSER, SYNTHESISER } from "../../agents/briefs/patterns/roles.ts";
import { sha256 } from "../../hash.ts";
import { askOrMiss, haltOver, type PatternJob } from "./job.ts";

export async function propose(job: PatternJob): Promise<PatternEvent> {
  const { item: id = "" } = job.order;
  const backend = backendOfSeat(job.cast, id);
  const proposal = await askOrMiss(job, PROPOSER, backend, () => proposerBrief(job.run.context.request, biasOf(id)));
  return { type: "proposal.made", item: id, proposal };
}

export async function score(job: PatternJob): Promise<PatternEvent> {
  const { request, jury } = job.run.context;
  const { item: id = "" } = job.order;
  const shown = lettered(proposalsOf(jury, request.cast), `${job.run.id} ${id}`);
  if (shown.size === 0) throw haltOver("Nobody made a proposal.", jury.proposals);
  const letters = [...shown.keys()];
  const letterOf = ({ proposal }: { proposal: string }): string => proposal.trim().replace(/^proposal\s+/i, "");
  // Jurors differ in harshness, so a ballot with a gap would skew the averages.
  const gapIn = ({ scores }: { scores: { proposal: string }[] }): string | undefined =>
    scores.map(letterOf).sort().join() === letters.toSorted().join()
      ? undefined
      : `The reply must score each of ${letters.join(", ")} exactly once.`;
  const reply = await askOrMiss(job, JUROR, backendOfSeat(job.cast, id), () => jurorBrief(request, shown), gapIn);
  if (isMiss(reply)) return { type: "proposals.scored", item: id, ballot: reply };
  const scores = reply.scores.map((given) => ({ ...given, proposal: shown.get(letterOf(given))?.id ?? "" }));
  return { type: "proposals.scored", item: id, ballot: { scores } };
}

/** The first juror that answered writes it, since that backend is known to work. */
export async function synthesise(job: PatternJob): Promise<PatternEvent> {
  const { request, jury } = job.run.context;
  const ranked = ranking(jury, request.cast);
  const juror = ranked[0]?.scores[0]?.juror;
  if (juror === undefined) throw haltOver("No juror gave scores, so there is no winner.", jury.ballots);
  const backend = backendOfSeat(job.cast, juror);
  const synthesis = await askOrMiss(job, SYNTHESISER, backend, () => synthesiserBrief(request, ranked));
  return { type: "winner.improved", synthesis };
}

/** Shuffled by `seed`: each juror has its own order, and has the same one if it is asked again. */
function lettered(entries: SeatedProposal[], seed: string): Map<string, SeatedProposal> {
  const lot = ({ id }: SeatedProposal): string => sha256(`${seed} ${id}`);
  const shuffled = entries.toSorted((a, b) => (lot(a) < lot(b) ? -1 : 1));
  return new Map(shuffled.map((entry, index) => [String.fromCharCode("A".charCodeAt(0) + index), entry]));
}
