import type { PatternContext } from "../../../machines/patterns/context.ts";
import { type BenchSeat, jurorSeats, proposerSeats, ranking } from "../../../machines/patterns/jury.ts";
import { lastRoundConfirmedMore } from "../../../machines/patterns/objections.ts";
import { isMiss } from "../../../machines/patterns/request.ts";
import { MAX_ROUNDS } from "../../../machines/patterns/search.ts";

const MOST_NAMED = 10;
const NO_VERIFIER =
  "UNVERIFIED: no verifier is available, so this is one model's word. Install codex, gemini or agy, or name a backend with --verifier.";
const ONE_VOICE = "UNVERIFIED: only one backend answered, so this is one model's word.";

export function hasNoOtherVendor({ request: { command, cast }, jury, closing }: PatternContext): boolean {
  if (command !== "bench" || !closing) return cast.verifiers.length === 0;
  const ranked = ranking(jury, cast);
  const proposed = proposerSeats(cast).filter((seat) => ranked.some(({ id }) => id === seat.id));
  const scored = jurorSeats(cast).filter(({ id }) => ranked[0]?.scores.some(({ juror }) => juror === id));
  return [...proposed, ...scored].every(({ backend }) => backend === cast.judge);
}

/** All that makes a result weaker than it looks. */
export function warningsOf(context: PatternContext): string[] {
  const unverified = context.request.cast.verifiers.length === 0 ? NO_VERIFIER : ONE_VOICE;
  const own = context.request.command === "bench" ? benchWarnings(context) : searchWarnings(context);
  return [...new Set([hasNoOtherVendor(context) && unverified, ...own])].filter((text) => typeof text === "string");
}

type Warning = string | false | undefined;

function searchWarnings(context: PatternContext): Warning[] {
  const { request, search, work, closing } = context;
  const { verifiers } = request.cast;
  const setAside = search.rounds.flatMap((round) => round.setAside).length;
  const changed = closing?.changed ?? [];
  return [
    missed("The skill selector", work.skills?.miss),
    ...Object.entries(work.candidates).map(([name, candidate]) => missed(`Implementation ${name}`, candidate)),
    search.capture?.files === 0 && `Nothing was examined: ${request.target.label} is empty.`,
    search.restarts > 0 && "The target had changed when the run was resumed, so it was examined anew.",
    ...(search.capture?.warnings ?? []),
    ...verifiers.map((verifier, seat) => {
      const verdicts = Object.entries(search.verdicts).filter(([item]) => item.endsWith(`/${seat}`));
      const misses = verdicts.map(([, verdict]) => verdict).filter(isMiss);
      return missed(`On ${misses.length} of ${verdicts.length} claims, ${verifier}`, misses[0]);
    }),
    setAside > 0 && `Set aside, and so not verified: ${setAside} of the finder's findings.`,
    search.rounds.length === MAX_ROUNDS &&
      lastRoundConfirmedMore(context) &&
      `The audit stopped at its limit of ${MAX_ROUNDS} rounds while it was still confirming findings. There may be more.`,
    changed.length > 0 &&
      `Files changed during the run, so what is said of them may be out of date: ${changed.slice(0, MOST_NAMED).join(", ")}` +
        `${changed.length > MOST_NAMED ? " and more" : ""}.`,
  ];
}

function benchWarnings({ request: { cast }, jury }: PatternContext): Warning[] {
  const [first, second] = ranking(jury, cast);
  const isTied = second && second.average !== null && second.average === first?.average;
  const absent = (role: string, seats: BenchSeat[], answers: Record<string, object>): Warning[] =>
    seats.map(({ id, backend }) => missed(`${role} ${id} (${backend})`, answers[id]));
  return [
    ...absent("Proposer", proposerSeats(cast, jury), jury.proposals),
    ...absent("Juror", jurorSeats(cast, jury), jury.ballots),
    missed("The synthesiser", jury.synthesis),
    isTied && `${first?.id} and ${second.id} are tied, and the earlier seat is taken.`,
  ];
}

function missed(who: string, answer: object | undefined): Warning {
  return answer && isMiss(answer) && `${who} gave no data: ${answer.error}`;
}
