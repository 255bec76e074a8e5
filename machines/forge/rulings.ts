import { bySeverity, type Ruling, RULINGS, type Vote } from "../schemas/verdict.ts";
import { dissents } from "../tallies.ts";
import { failingProbes, resultOf } from "./failures.ts";
import { finalPanels, rulingPanel } from "./final-seats.ts";
import { type ForgeContext, probeId } from "./context.ts";
import type { Gap, SeatFinding } from "./records.ts";

/** The gravest ruling on each failed probe. There are none until the panel that rules has closed. */
export function rulingsOf(context: ForgeContext): (Ruling & { role: string })[] {
  const votes = context.votes[rulingPanel(context)] ?? [];
  return failingProbes(context).flatMap((probe) =>
    votes
      .map((vote) => ({ role: vote.role, ...rulingBy(context, vote, probe) }))
      .sort((a, b) => RULINGS.indexOf(b.ruling) - RULINGS.indexOf(a.ruling))
      .slice(0, 1),
  );
}

/** A seat that says nothing of a probe has ruled on it by its verdict, and by any blocker that cites the capture. */
function rulingBy(context: ForgeContext, vote: Vote, { id, citation }: Gap): Ruling {
  const stated = vote.rulings?.find(({ probe }) => probe === id);
  if (stated) return stated;
  const blocker = vote.blockers.find((candidate) => citation !== "" && candidate.citation.startsWith(citation));
  const approved = blocker ? "minor" : "wrong";
  return {
    probe: id,
    ruling: dissents(rulingPanel(context), vote) ? "defect" : approved,
    reason: blocker?.summary ?? vote.summary,
  };
}

/** The failed probes that nobody has found wrong or minor. */
export function upheldProbes(context: ForgeContext): Gap[] {
  const excused = rulingsOf(context).filter(({ ruling }) => ruling !== "defect");
  return failingProbes(context).filter(({ id }) => !excused.some(({ probe }) => probe === id));
}

/** Whether a failed probe passed on the base tree. Undefined where that is not known. */
export function isRegression({ probingBefore }: ForgeContext, id: string): boolean | undefined {
  const status = probingBefore?.lostDependencies ? undefined : resultOf(probingBefore, id)?.status;
  return status === "PASS" || (status === "FAIL" ? false : undefined);
}

/** Minor blockers, those of an outvoted seat, and probes that were ruled real but minor. The gravest first. */
export function findingsOf(context: ForgeContext): SeatFinding[] {
  const panels = new Set([rulingPanel(context), ...finalPanels(context)]);
  const blockers = [...panels]
    .flatMap((panel) => context.votes[panel] ?? [])
    .flatMap(({ role, blockers: raised }) => raised.map(({ run: _script, ...blocker }) => ({ role, ...blocker })))
    .filter(({ severity }) => severity === "minor" || !context.refusal);
  const probes = rulingsOf(context).flatMap(({ probe, ruling, reason, role }): SeatFinding[] => {
    const citation = resultOf(context.probing, probe)?.capture ?? "";
    if (ruling !== "minor" || blockers.some((blocker) => blocker.citation.startsWith(citation))) return [];
    const claim = context.probes?.find((_, index) => probeId(index) === probe)?.claim;
    return [{ role, severity: "minor", summary: reason || `This does not hold: ${claim}`, citation }];
  });
  return [...blockers, ...probes].sort(bySeverity);
}
