import type { Amendment } from "../../machines/forge/records.ts";
import type { Report } from "../../machines/schemas/report.ts";
import { programOf } from "../../machines/schemas/roles.ts";
import { counted, listed, named, present, type Texts } from "../text/phrases.ts";
import { failureOfProbe, minorFindingsOf, type Objection, uncheckedOf } from "./objections.ts";
import { isAgent, panelsOf, type ShownVote } from "./panels.ts";
import { dollars, duration, spent } from "./terminal.ts";

const NO_PROJECT_CHECK = "None of the project's own checks ran, so the rest of the project was not tried.";
const NO_CRITERIA = "Only prose changed, so the task has no checks of its own.";
const NO_BEFORE =
  "changed and the old dependencies are gone, so nothing shows that the criteria failed before the change.";

/** Something that makes a verdict weaker than its word. */
export interface Caveat {
  label: string;
  text: string;
  /** The section of a report that has the details. */
  section?: string;
  citation?: string;
}

/** How far to trust the verdict, in a sentence for a reader who knows nothing of Crucible. */
export function judgedBy(report: Report): string {
  if (report.finalPanels.length === 0)
    return `Nothing differs from what run ${report.renews} had reviewed, so only the checks ran again.`;
  const votes = finalVotes(report);
  if (votes.length === 0) return "Nobody has reviewed the work: the run did not get that far.";
  const work = report.renews ? `what changed since run ${report.renews}` : "the work";
  const agents = votes.filter(isAgent);
  const against = agents.filter(({ isAgainst }) => isAgainst).length;
  if (agents.length === 0) return `No agent reviewed ${work}. Only the checks ran.`;
  // Nothing says what a shell line runs.
  const noun = agents.some(({ backend }) => programOf(backend) === "cmd") ? "agent" : "AI agent";
  const start = report.passes.length > 0 ? "Crucible ran the checks itself. The review is" : "The review is";
  if (agents[0] && agents.length === 1) {
    const who = `${agents[0].seat.replace("Judge", "the judge")} (${agents[0].agent})`;
    return `${start} one ${noun}'s opinion: ${who} ${against > 0 ? "refused" : "approved"} ${work}.`;
  }
  const outcome = against === 0 ? "who all approved" : `of whom ${against} refused`;
  return `${start} the separate opinions of ${counted(agents.length, noun)} (${whoVoted(agents)}), ${outcome} ${work}.`;
}

function finalVotes(report: Report): ShownVote[] {
  return panelsOf(report).flatMap(({ panel, votes }) => (panel === "plan" ? [] : votes));
}

/** Such as `claude`, or `2 claude, 1 codex`. */
function whoVoted(votes: readonly ShownVote[]): string {
  const names = [...new Set(votes.map(({ agent }) => agent))];
  const count = (name: string): number => votes.filter(({ agent }) => agent === name).length;
  return listed(names.length === 1 ? names : names.map((name) => `${count(name)} ${name}`));
}

/** What a reader should also know, though it leaves the verdict as strong as its word. */
export function remarksOf(report: Report): Caveat[] {
  const refusals = attemptsSinceRenewal(report).filter(({ status }) => status === "REFUSED").length;
  const outcome = report.overall === "COMPLETE" ? " before this one passed" : "";
  const history = `${counted(refusals, "earlier attempt")} ${refusals === 1 ? "was" : "were"} refused${outcome}.`;
  const cited = (label: string, section: string, objections: Objection[]): Caveat[] =>
    objections.map(({ subject, text, citation }) => ({ label, text: `${subject}: ${text}`, citation, section }));
  return [
    ...labelled("History", refusals > 0 && history, "attempts"),
    ...cited("Finding", "findings", minorFindingsOf(report)),
    ...cited("Unchecked code", "unchecked", uncheckedOf(report)),
  ];
}

/** The attempts up to a renewed one are in that run's own report. */
export function attemptsSinceRenewal({ earlierAttempts, renews }: Report): Report["earlierAttempts"] {
  return earlierAttempts.slice(earlierAttempts.findIndex(({ runId }) => runId === renews) + 1);
}

/** The gravest kinds first. */
export function caveatsOf(report: Report): Caveat[] {
  const { overall, assurance, projectChecks, amendments, probes, msc, beforeUnknown, passes } = report;
  const isComplete = overall === "COMPLETE";
  const isUnreviewed = isComplete && assurance === "mechanical";
  const outvoted = finalVotes(report).filter((vote) => isComplete && !isUnreviewed && isAgent(vote) && vote.isAgainst);
  const hasNoProjectCheck = isComplete && !projectChecks.some(({ status }) => status === "PASS");
  const notRun = projectChecks.map(({ status, claim, reason }) => status === "NOT_RUN" && `${claim}: ${reason}`);
  // A probe that was ruled real but minor is a finding instead.
  const overruled = probes.filter(({ status, ruling }) => status === "OVERRULED" && ruling?.ruling !== "minor");
  const flaky = named(msc.filter((criterion) => criterion.flaky).map(({ claim }) => `“${claim}”`));
  const outside = passes.filter(({ sandboxed }) => !sandboxed).map(({ name }) => name);
  const unconfined = outside.length === passes.length ? "The checks" : `Some checks (${named(outside)})`;
  const hadNetwork = passes.some(({ sandboxed, network }) => sandboxed && network);
  const ruledWrong = overruled.map((probe) =>
    `${failureOfProbe(probe)} The check was ruled wrong: ${probe.ruling?.reason ?? ""}`.trim(),
  );
  const against = outvoted.map(({ seat }) => `${seat} was against the work.`);
  const excused = projectChecks.map((check) => check.excused);
  const notCounted = projectChecks.map(({ notes }) => notes);
  return [
    labelled("Not reviewed", isUnreviewed && "Nobody judged whether the checks match the task.", "reviews"),
    labelled("Outvoted", against, "reviews"),
    labelled("No project check", hasNoProjectCheck && NO_PROJECT_CHECK),
    labelled("Excused", excused, "project"),
    labelled("Not run", notRun, "project"),
    labelled("Not counted", notCounted, "project"),
    amendments.flatMap((amendment) => ofAmendment(amendment, report)),
    labelled("Overruled", ruledWrong, "probes"),
    labelled("No criteria", isComplete && msc.length === 0 && NO_CRITERIA),
    labelled("Flaky", flaky && `${flaky} both failed and passed on this same code.`, "criteria"),
    labelled("Before unknown", beforeUnknown.length > 0 && `${named(beforeUnknown)} ${NO_BEFORE}`, "criteria"),
    labelled("No sandbox", outside.length > 0 && `${unconfined} ran with the user's own access to files and servers.`),
    labelled("Network open", hadNetwork && "The checks could reach servers other than their own."),
  ].flat();
}

/** A caveat for each text that there is. */
export function labelled(label: string, texts: Texts, section?: string): Caveat[] {
  return present(texts).map((text) => ({ label, text, section }));
}

/** A criterion of an earlier task is named by that task's run and its id. */
function ofAmendment(amendment: Amendment, report: Report): Caveat[] {
  const { subject, after, reason, attempt } = amendment;
  const what = after === "null" ? "dropped" : "changed";
  const [label, text] = subject.includes("/")
    ? ["Retired", ", which an earlier task proved, no longer applies."]
    : ["Amended", ` was ${what} in attempt ${attempt}, after work on it had begun.`];
  return labelled(label, `${amended(amendment, report)}${text} ${reason}`, "amendments");
}

/** A criterion by its claim, and any other part of the plan by its key. */
export function amended({ subject, before }: Amendment, { msc }: Report): string {
  const claim = /"claim":\s*"((?:[^"\\]|\\.)*)"/.exec(before)?.[1] ?? msc.find(({ id }) => id === subject)?.claim;
  return claim === undefined ? `The plan's ${subject}` : `“${claim}”`;
}

/** Which code was judged, and when. The work may not have been committed, so the commit alone does not name it. */
export function whereAndWhen({ branch, commit, at }: Report): string {
  const base = commit ? `working files at commit ${commit.slice(0, 10)}` : "before any commit";
  return listed(utc(at), branch !== null && `branch ${branch}`, base);
}

export function utc(time: string): string {
  return `${time.slice(0, 16).replace("T", " ")} UTC`;
}

export function costOf({ usage: { total, earlierAttemptsCostUsd } }: Report): string {
  if (total.ms === 0 && total.calls === 0) return "not recorded";
  const own = listed(spent(total), duration(total.ms));
  return earlierAttemptsCostUsd > 0 ? `${own} (earlier attempts: ${dollars(earlierAttemptsCostUsd)})` : own;
}
