import type { Amendment } from "../../machines/forge/records.ts";
import type { Report } from "../../machines/schemas/report.ts";
import { programOf } from "../../machines/schemas/roles.ts";
import { dissents } from "../../machines/tallies.ts";
import { failureOfProbe, minorFindingsOf, type Objection, uncheckedOf } from "./objections.ts";
import { finalPanelsOf, isAgent, roleName, whoVoted } from "./panels.ts";
import { counted, dollars, duration, few, listed, spent } from "./terminal.ts";

const MOST_NAMED = 5;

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
  const panels = finalPanelsOf(report);
  if (panels.length === 0)
    return `Nothing differs from what run ${report.renews} had reviewed, so only the checks ran again.`;
  if (panels.every(({ votes }) => votes.length === 0))
    return "Nobody has reviewed the work: the run did not get that far.";
  const work = report.renews ? `what changed since run ${report.renews}` : "the work";
  const agents = panels.flatMap(({ votes }) => votes.filter(isAgent));
  const against = dissenters(report).length;
  if (agents.length === 0) return `No agent reviewed ${work}. Only the checks ran.`;
  // Nothing says what a shell line runs.
  const noun = agents.some(({ backend }) => programOf(backend) === "cmd") ? "agent" : "AI agent";
  const start = report.passes.length > 0 ? "Crucible ran the checks itself. The review is" : "The review is";
  if (agents[0] && agents.length === 1) {
    const who = `${roleName(agents[0].role, report).replace("Judge", "the judge")} (${whoVoted(agents)})`;
    return `${start} one ${noun}'s opinion: ${who} ${against > 0 ? "refused" : "approved"} ${work}.`;
  }
  const outcome = against === 0 ? "who all approved" : `of whom ${against} refused`;
  return `${start} the separate opinions of ${counted(agents.length, noun)} (${whoVoted(agents)}), ${outcome} ${work}.`;
}

/** What a reader should also know, though it leaves the verdict as strong as its word. */
export function remarksOf(report: Report): Caveat[] {
  const refusals = attemptsSinceRenewal(report).filter(({ status }) => status === "REFUSED").length;
  const outcome = report.overall === "COMPLETE" ? " before this one passed" : "";
  const history = `${counted(refusals, "earlier attempt")} ${refusals === 1 ? "was" : "were"} refused${outcome}.`;
  const cited = (label: string, section: string, objections: Objection[]): Caveat[] =>
    objections.map(({ subject, text, citation }) => ({ label, text: `${subject}: ${text}`, citation, section }));
  return [
    ...under("attempts", { History: refusals > 0 && history }),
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
  const outvoted = isComplete && !isUnreviewed ? dissenters(report) : [];
  const hasNoProjectCheck = isComplete && !projectChecks.some(({ status }) => status === "PASS");
  const notRun = projectChecks.filter(({ status }) => status === "NOT_RUN");
  // A probe that was ruled real but minor is a finding instead.
  const overruled = probes.filter(({ status, ruling }) => status === "OVERRULED" && ruling?.ruling !== "minor");
  const flaky = named(msc.filter((criterion) => criterion.flaky).map(({ claim }) => `“${claim}”`));
  const changed = named(beforeUnknown);
  const outside = passes.filter(({ sandboxed }) => !sandboxed).map(({ name }) => name);
  const unconfined = outside.length === passes.length ? "The checks" : `Some checks (${named(outside)})`;
  const hadNetwork = passes.some(({ sandboxed, network }) => sandboxed && network);
  return [
    ...under("reviews", {
      "Not reviewed": isUnreviewed && "Nobody judged whether the checks match the task.",
      Outvoted: outvoted.map((who) => `${who} was against the work.`),
    }),
    ...under(undefined, {
      "No project check":
        hasNoProjectCheck && "None of the project's own checks ran, so the rest of the project was not tried.",
    }),
    ...under("project", {
      Excused: projectChecks.flatMap(({ excused }) => excused),
      "Not run": notRun.map(({ claim, reason }) => `${claim}: ${reason}`),
      "Not counted": projectChecks.flatMap(({ notes }) => notes),
    }),
    ...amendments.flatMap((amendment) => under("amendments", amendmentText(amendment, report))),
    ...under("probes", {
      Overruled: overruled.map((probe) =>
        `${failureOfProbe(probe)} The check was ruled wrong: ${probe.ruling?.reason ?? ""}`.trim(),
      ),
    }),
    ...under(undefined, {
      "No criteria": isComplete && msc.length === 0 && "Only prose changed, so the task has no checks of its own.",
    }),
    ...under("criteria", {
      Flaky: flaky && `${flaky} both failed and passed on this same code.`,
      "Before unknown":
        changed &&
        `${changed} changed and the old dependencies are gone, so nothing shows that the criteria failed before the change.`,
    }),
    ...under(undefined, {
      "No sandbox": outside.length > 0 && `${unconfined} ran with the user's own access to files and servers.`,
      "Network open": hadNetwork && "The checks could reach servers other than their own.",
    }),
  ];
}

/** A caveat for each text that there is, by its label. */
export function under(section: string | undefined, texts: Record<string, string[] | string | false>): Caveat[] {
  return Object.entries(texts).flatMap(([label, all]) => [all || []].flat().map((text) => ({ label, text, section })));
}

/** A criterion of an earlier task is named by that task's run and its id. */
function amendmentText(amendment: Amendment, report: Report): Record<string, string> {
  const { subject, after, reason, attempt } = amendment;
  const name = amended(amendment, report);
  if (subject.includes("/")) return { Retired: `${name}, which an earlier task proved, no longer applies. ${reason}` };
  const what = after === "null" ? "dropped" : "changed";
  return { Amended: `${name} was ${what} in attempt ${attempt}, after work on it had begun. ${reason}` };
}

function dissenters(report: Report): string[] {
  return finalPanelsOf(report).flatMap(({ panel, votes }) =>
    votes.filter((vote) => isAgent(vote) && dissents(panel, vote)).map(({ role }) => roleName(role, report)),
  );
}

/** A criterion by its claim, and any other part of the plan by its key. */
export function amended({ subject, before }: Amendment, { msc }: Report): string {
  const claim = /"claim":\s*"((?:[^"\\]|\\.)*)"/.exec(before)?.[1] ?? msc.find(({ id }) => id === subject)?.claim;
  return claim === undefined ? `The plan's ${subject}` : `“${claim}”`;
}

export function named(names: string[]): string {
  return few(names, MOST_NAMED).join(", ");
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
