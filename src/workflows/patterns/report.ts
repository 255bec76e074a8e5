import type { PatternContext } from "../../../machines/patterns/context.ts";
import { asFilled, jurorSeats, proposerSeats, ranking } from "../../../machines/patterns/jury.ts";
import { lacksVerification, objections, otherVerifier } from "../../../machines/patterns/objections.ts";
import type {
  BenchReport,
  BuildReport,
  FailedCall,
  FindingsReport,
  PatternReport,
  ReportedFinding,
  ReportedVerdict,
} from "../../../machines/patterns/report.ts";
import { isMiss, type MissedCall } from "../../../machines/patterns/request.ts";
import { type FindingStanding, standingOf, TASK_CLAIM, verdictsOn } from "../../../machines/patterns/search.ts";
import { CANDIDATES } from "../../../machines/patterns/work.ts";
import { bySeverity } from "../../../machines/schemas/verdict.ts";
import { artifactPath } from "../../evidence/layout.ts";
import { redactDeep } from "../../evidence/redaction.ts";
import { usageOf } from "../../evidence/usage.ts";
import { type PatternState, reviewPlace } from "./job.ts";
import { hasNoOtherVendor, warningsOf } from "./warnings.ts";

type ReportedRun = Pick<PatternState, "id" | "project" | "lines" | "context" | "status">;

const TASK_OUTCOMES = {
  refuted: "done",
  confirmed: "not done",
  disputed: "disputed",
  unverified: "unverified",
} as const;

/** A run as far as it has come, redacted. */
export function patternReport({ id, project, lines, context, status }: ReportedRun): PatternReport {
  const { command, task } = context.request;
  const common = {
    overall: status,
    runId: id,
    task,
    ...(hasNoOtherVendor(context) && { _crucible_error: true as const }),
    warnings: warningsOf(context),
    reasons: context.halt?.reasons ?? (context.closing ? objections(context) : []),
    evidence: artifactPath(project, id, reviewPlace("")),
    usage: usageOf(lines),
    next: context.halt?.next ?? (status === "REFUSED" ? commandAfterRefusal(context) : undefined),
  };
  if (command === "bench") return redactDeep({ command, ...common, ...benchPart(context) });
  return redactDeep({
    command,
    ...common,
    ...(command === "ship" && { go: status === "COMPLETE", verify: context.closing?.proof }),
    ...(command === "build" && { build: buildPart(context) }),
    ...searchPart(context),
  });
}

function commandAfterRefusal(context: PatternContext): string | undefined {
  const { request, closing, search } = context;
  if (closing?.proof?.next) return closing.proof.next;
  if (search.capture?.files === 0) return "git status";
  if (request.command !== "ship" || !lacksVerification(context)) return request.again;
  return request.again?.replace("crucible ship", `$& ${otherVerifier(context)}`);
}

function searchPart(
  context: PatternContext,
): Pick<FindingsReport, FindingStanding | "target" | "finder" | "verifiers" | "setAside" | "rounds"> {
  const { search, request } = context;
  const { finder, verifiers } = request.cast;
  const findings = search.rounds
    .flatMap((round, index) => round.findings.map((finding) => ({ ...finding, round: index + 1 })))
    .filter(({ id }) => id !== TASK_CLAIM)
    .sort(bySeverity);
  const that = (standing: FindingStanding): ReportedFinding[] =>
    findings
      .filter(({ id }) => standingOf(search, id, verifiers) === standing)
      .map((finding) => ({
        ...finding,
        verdicts: verdictsOf(context, finding.id),
        ...(verifiers.length === 0 && { _crucible_error: true }),
      }));
  const confirmed = that("confirmed");
  const countIn = (list: { round: number }[], index: number): number =>
    list.filter(({ round }) => round === index + 1).length;
  return {
    target: { label: request.target.label, files: search.capture?.files, tree: search.capture?.tree },
    finder,
    verifiers,
    confirmed,
    disputed: that("disputed"),
    unverified: that("unverified"),
    refuted: that("refuted"),
    setAside: search.rounds.flatMap(({ setAside }) => setAside),
    rounds: search.rounds.map(({ repeated }, index) => ({
      new: countIn(findings, index),
      repeated,
      confirmed: countIn(confirmed, index),
    })),
  };
}

function buildPart(context: PatternContext): BuildReport {
  const { request, search, work } = context;
  const { skills, summary, choice, applied = false } = work;
  const candidates = CANDIDATES.flatMap((name) => {
    const candidate = work.candidates[name];
    return candidate ? [{ name, ...flagged(candidate) }] : [];
  });
  const outcome = TASK_OUTCOMES[standingOf(search, TASK_CLAIM, request.cast.verifiers)];
  return {
    implementer: request.cast.implementer,
    skills: skills && { by: skills.by, chosen: skills.chosen, ...(skills.miss && failedCall(skills.miss)) },
    summary,
    candidates: request.contest ? candidates : undefined,
    choice: choice && { ...choice, applied },
    taskCheck: search.rounds.length > 0 ? { outcome, verdicts: verdictsOf(context, TASK_CLAIM) } : undefined,
  };
}

function benchPart({
  request: { cast },
  jury,
  closing,
}: PatternContext): Pick<BenchReport, "proposals" | "failedProposals" | "jurors" | "winner" | "synthesis"> {
  const proposals = ranking(jury, cast);
  const failureOf = (answer: object | undefined): FailedCall | undefined =>
    answer && isMiss(answer) ? failedCall(answer) : undefined;
  return {
    winner: closing && proposals[0]?.id,
    synthesis: jury.synthesis && flagged(jury.synthesis),
    proposals,
    failedProposals: asFilled(proposerSeats(cast), jury).flatMap((seat) => {
      const failure = failureOf(jury.proposals[seat.id]);
      return failure ? [{ ...seat, ...failure }] : [];
    }),
    jurors: asFilled(jurorSeats(cast), jury).map((seat) => ({ ...seat, ...failureOf(jury.ballots[seat.id]) })),
  };
}

function verdictsOf({ search, request }: PatternContext, id: string): ReportedVerdict[] {
  return verdictsOn(search, id, request.cast.verifiers).map(({ verifier, verdict }) => ({
    verifier,
    ...flagged(verdict),
  }));
}

function flagged<Reply extends object>(answer: Reply | MissedCall): Reply | FailedCall {
  return isMiss(answer) ? failedCall(answer) : answer;
}

function failedCall({ sentinel, error }: MissedCall): FailedCall {
  return { [sentinel]: true, error };
}
