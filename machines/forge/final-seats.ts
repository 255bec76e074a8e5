// Who decides an attempt, and whether that is enough for its change.
import { lowestAssurance, requiredAssurance, type Rule } from "../assurance.ts";
import { ASSURANCES, type Assurance, assuranceOf, BUILTIN, meetsAssurance, type SeatRole } from "../schemas/roles.ts";
import type { Panel } from "../schemas/verdict.ts";
import { seatsOf } from "../tallies.ts";
import type { ForgeContext } from "./context.ts";
import type { JudgedChange } from "./records.ts";
import { failingProbes } from "./failures.ts";

/** The panel that rules on failed probes. */
export function rulingPanel(context: ForgeContext): Panel {
  return hasOneJudge(context) ? "judge" : "appeal";
}

/** Until the diff is measured, the least that any change could need. */
function assuranceNeeded({ settings: { config }, scan }: ForgeContext): Assurance {
  return scan ? requiredAssurance(config, scan.size) : lowestAssurance(config);
}

/** Once the final seats have voted, that is history, whatever the rule has become. */
export function hasOneJudge(context: ForgeContext): boolean {
  const { judge, consensus } = context.votes;
  if (judge ?? consensus) return judge !== undefined;
  return context.kind === "prove" && assuranceNeeded(context) !== "independent";
}

/** A renewal in which nothing differs from what was proved leaves nothing to judge. */
export function needsNoSeat(context: ForgeContext): boolean {
  const { inherited, scan, plan, probing } = context;
  if (!inherited.renews || scan?.changedFiles !== 0) return false;
  const renewed = inherited.history.findIndex(({ runId }) => runId === inherited.renews?.runId) + 1;
  const isAmended = plan?.amendments.some(({ attempt }) => attempt > renewed);
  return !isAmended && (probing === undefined || failingProbes(context).length === 0);
}

/** The panels whose votes complete the run. */
export function finalPanels(context: ForgeContext): Exclude<Panel, "plan" | "appeal">[] {
  if (needsNoSeat(context)) return [];
  return hasOneJudge(context) ? ["judge"] : ["consensus", "quorum"];
}

/** From who did vote, and for seats that have not yet, from who is to. */
function assuranceOfSeats(context: ForgeContext): Assurance {
  const { votes, settings } = context;
  const backendOf = (panel: Panel, seat: SeatRole): string =>
    votes[panel]?.find(({ role }) => role === seat)?.backend ?? settings.cast[seat] ?? BUILTIN;
  return assuranceOf(finalPanels(context).flatMap((panel) => seatsOf(panel).map((seat) => backendOf(panel, seat))));
}

/** The run's own diff, after those of the run that it renews. */
export function judgedChanges(context: ForgeContext): JudgedChange[] {
  const own = needsNoSeat(context) ? [] : [{ assurance: assuranceOfSeats(context), size: context.scan?.size }];
  return [...(context.inherited.renews?.judged ?? []), ...own];
}

export function assuranceOfRun(context: ForgeContext): Assurance {
  const levels = judgedChanges(context).map(({ assurance }) => assurance);
  return ASSURANCES.find((level) => levels.includes(level)) ?? "mechanical";
}

type Shortfall = { actual: Assurance; required: Assurance };

/** The first diff whose seats fall short of what `rule` asks for a change of its size. */
export function assuranceShortfall(judged: JudgedChange[], rule: Rule): Shortfall | undefined {
  return judged
    .map(({ assurance: actual, size }) => ({ actual, required: requiredAssurance(rule, size) }))
    .find(({ actual, required }) => !meetsAssurance(actual, required));
}

export function hasEnoughSeats(context: ForgeContext): boolean {
  return needsNoSeat(context) || meetsAssurance(assuranceOfSeats(context), assuranceNeeded(context));
}
