import type { Closing, PatternContext } from "../../../machines/patterns/context.ts";
import { type BenchSeat, jurorSeats, type Jury, proposerSeats, ranking } from "../../../machines/patterns/jury.ts";
import { lastRoundConfirmedMore, objections, wayOn } from "../../../machines/patterns/objections.ts";
import { isMiss, type MissedCall, type PatternCast, type PatternRequest } from "../../../machines/patterns/request.ts";
import {
  type FindingStanding,
  type JudgedFinding,
  judgedFindings,
  MAX_ROUNDS,
  standingOf,
  TASK_CLAIM,
  type Verdict,
} from "../../../machines/patterns/search.ts";
import { type BuildWork, CANDIDATES } from "../../../machines/patterns/work.ts";
import type { SetAside } from "../../../machines/schemas/finding.ts";
import type { Usage } from "../../../machines/schemas/report.ts";
import { bySeverity } from "../../../machines/schemas/verdict.ts";
import type { RunStatus } from "../../../machines/workflow.ts";
import { artifactPath } from "../../evidence/layout.ts";
import { redactDeep } from "../../evidence/redaction.ts";
import { usageOf } from "../../evidence/usage.ts";
import { present, type Texts } from "../../text/phrases.ts";
import type { PatternState } from "./job.ts";

interface Common {
  overall: RunStatus;
  runId: string;
  task?: string;
  /** No verifier was installed, so this is one model's word. */
  _crucible_error?: true;
  /** All that makes a result weaker than it looks. */
  warnings: string[];
  /** Why the run was refused, or halted. */
  reasons: string[];
  /** Project-relative. */
  evidence: string;
  usage: Usage;
  next?: string;
}

interface BuildReport extends Pick<BuildWork, "summary"> {
  implementer: string;
  skills?: Omit<NonNullable<BuildWork["skills"]>, "miss"> & Partial<MissedCall>;
  candidates?: ({ name: string } & BuildWork["candidates"]["A"])[];
  choice?: BuildWork["choice"] & { applied: boolean };
  taskCheck?: { outcome: (typeof TASK_OUTCOMES)[FindingStanding]; verdicts: Verdict[] };
}

interface SearchReport extends Record<FindingStanding, JudgedFinding[]>, Pick<PatternCast, "finder" | "verifiers"> {
  /** `files` and `tree` are absent until the target has been read. */
  target: { label: string; files?: number; tree?: string };
  setAside: SetAside[];
  rounds: { new: number; repeated: number; confirmed: number }[];
  /** For `ship`. */
  go?: boolean;
  verify?: Closing["proof"];
  build?: BuildReport;
}

interface JuryReport extends Pick<Jury, "synthesis"> {
  /** The best first. */
  proposals: ReturnType<typeof ranking>;
  failedProposals: BenchSeat[];
  jurors: BenchSeat[];
  /** The id of the best proposal. */
  winner?: string;
}

export type FindingsReport = Common & SearchReport & { command: Exclude<PatternRequest["command"], "bench"> };
export type BenchReport = Common & JuryReport & { command: "bench" };
export type PatternReport = FindingsReport | BenchReport;

type ReportedRun = Pick<PatternState, "id" | "project" | "lines" | "context" | "status">;

const MOST_NAMED = 10;
const TASK_OUTCOMES = {
  refuted: "done",
  confirmed: "not done",
  disputed: "disputed",
  unverified: "unverified",
} as const;

/** A run as far as it has come, redacted. */
export function patternReport({ id, project, lines, context, status }: ReportedRun): PatternReport {
  const { command, task } = context.request;
  const isAlone = hasNoOtherVendor(context);
  const unverified = context.request.cast.verifiers.length === 0 ? NO_VERIFIER : ONE_VOICE;
  const warnings = present(isAlone && unverified, (command === "bench" ? benchWarnings : searchWarnings)(context));
  const common = {
    overall: status,
    runId: id,
    task,
    ...(isAlone && { _crucible_error: true as const }),
    warnings: [...new Set(warnings)],
    reasons: context.halt?.reasons ?? (context.closing ? objections(context) : []),
    evidence: artifactPath(project, id, ["reviews", ""]),
    usage: usageOf(lines),
    next: context.halt?.next ?? (status === "REFUSED" ? wayOn(context) : undefined),
  };
  if (command === "bench") return published({ command, ...common, ...benchPart(context) });
  return published({
    command,
    ...common,
    ...(command === "ship" && { go: status === "COMPLETE", verify: context.closing?.proof }),
    ...(command === "build" && { build: buildPart(context) }),
    ...searchPart(context),
  });
}

/** A failed call is marked by its backend's own key in place of its sentinel, such as `_codex_error: true`. */
function published(report: PatternReport): PatternReport {
  const marked = ({ sentinel, error, ...rest }: MissedCall): object => ({ ...rest, [sentinel]: true, error });
  return JSON.parse(JSON.stringify(redactDeep(report)), (_, value) => (value?.sentinel ? marked(value) : value));
}

function searchPart(context: PatternContext): SearchReport {
  const { search, request } = context;
  const { finder, verifiers } = request.cast;
  const judged = judgedFindings(context).filter(({ id }) => id !== TASK_CLAIM);
  const mark = verifiers.length === 0 && { _crucible_error: true };
  const that = (wanted: FindingStanding): JudgedFinding[] =>
    judged.flatMap((finding) => (standingOf(finding) === wanted ? { ...finding, ...mark } : [])).sort(bySeverity);
  return {
    target: { label: request.target.label, files: search.capture?.files, tree: search.capture?.tree },
    finder,
    verifiers,
    confirmed: that("confirmed"),
    disputed: that("disputed"),
    unverified: that("unverified"),
    refuted: that("refuted"),
    setAside: search.rounds.flatMap(({ setAside }) => setAside),
    rounds: search.rounds.map(({ repeated }, index) => {
      const own = judged.filter(({ round }) => round === index + 1);
      return { new: own.length, repeated, confirmed: own.filter((one) => standingOf(one) === "confirmed").length };
    }),
  };
}

function buildPart(context: PatternContext): BuildReport {
  const { request, work } = context;
  const { skills, summary, choice, applied = false } = work;
  const candidates = CANDIDATES.flatMap((name) => (work.candidates[name] ? { name, ...work.candidates[name] } : []));
  const task = judgedFindings(context).find(({ id }) => id === TASK_CLAIM);
  return {
    implementer: request.cast.implementer,
    skills: skills && { by: skills.by, chosen: skills.chosen, ...skills.miss },
    summary,
    candidates: request.contest ? candidates : undefined,
    choice: choice && { ...choice, applied },
    taskCheck: task && { outcome: TASK_OUTCOMES[standingOf(task)], verdicts: task.verdicts },
  };
}

function benchPart({ request: { cast }, jury, closing }: PatternContext): JuryReport {
  const proposals = ranking(jury, cast);
  return {
    winner: closing && proposals[0]?.id,
    synthesis: jury.synthesis,
    proposals,
    failedProposals: proposerSeats(cast, jury).filter(isMiss),
    jurors: jurorSeats(cast, jury),
  };
}

const NO_VERIFIER =
  "UNVERIFIED: no verifier is available, so this is one model's word. Install codex, gemini or agy, or name a backend with --verifier.";
const ONE_VOICE = "UNVERIFIED: only one backend answered, so this is one model's word.";

function hasNoOtherVendor({ request: { command, cast }, jury, closing }: PatternContext): boolean {
  if (command !== "bench" || !closing) return cast.verifiers.length === 0;
  const ranked = ranking(jury, cast);
  const proposed = proposerSeats(cast).filter((seat) => ranked.some(({ id }) => id === seat.id));
  const scored = jurorSeats(cast).filter(({ id }) => ranked[0]?.scores.some(({ juror }) => juror === id));
  return [...proposed, ...scored].every(({ backend }) => backend === cast.judge);
}

function searchWarnings(context: PatternContext): Texts {
  const { request, search, work, closing } = context;
  const { verifiers } = request.cast;
  const setAside = search.rounds.flatMap((round) => round.setAside).length;
  const changed = closing?.changed ?? [];
  return [
    missed("The skill selector", work.skills?.miss),
    Object.entries(work.candidates).map(([name, candidate]) => missed(`Implementation ${name}`, candidate)),
    search.capture?.files === 0 && `Nothing was examined: ${request.target.label} is empty.`,
    search.restarts > 0 && "The target had changed when the run was resumed, so it was examined anew.",
    search.capture?.warnings,
    verifiers.map((verifier, seat) => {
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

function benchWarnings({ request: { cast }, jury }: PatternContext): Texts {
  const [first, second] = ranking(jury, cast);
  const isTied = second && second.average !== null && second.average === first?.average;
  return [
    proposerSeats(cast, jury).map((seat) => missed(`Proposer ${seat.id} (${seat.backend})`, seat)),
    jurorSeats(cast, jury).map((seat) => missed(`Juror ${seat.id} (${seat.backend})`, seat)),
    missed("The synthesiser", jury.synthesis),
    isTied && `${first?.id} and ${second.id} are tied, and the earlier seat is taken.`,
  ];
}

function missed(who: string, answer: object | undefined): Texts {
  return answer && isMiss(answer) && `${who} gave no data: ${answer.error}`;
}
