import type { Amendment } from "../../machines/forge/records.ts";
import type { Report } from "../../machines/schemas/report.ts";
import { programOf } from "../../machines/schemas/roles.ts";
import { dissents } from "../../machines/tallies.ts";
import { failureOfProbe, minorFindingsOf, uncheckedOf } from "./objections.ts";
import { finalPanelsOf, isAgent, roleName, whoVoted } from "./panels.ts";
import { counted, dollars, duration, few, listed } from "./terminal.ts";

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
  return [
    ...(refusals > 0 ? [{ label: "History", text: history, section: "attempts" }] : []),
    ...minorFindingsOf(report).map(({ subject, text, citation }) => ({
      label: "Finding",
      text: `${subject}: ${text}`,
      citation,
      section: "findings",
    })),
    ...uncheckedOf(report).map(({ subject, text, citation }) => ({
      label: "Unchecked code",
      text: `${subject}: ${text}`,
      citation,
      section: "unchecked",
    })),
  ];
}

/** The attempts up to a renewed one are in that run's own report. */
export function attemptsSinceRenewal({ earlierAttempts, renews }: Report): Report["earlierAttempts"] {
  return earlierAttempts.slice(earlierAttempts.findIndex(({ runId }) => runId === renews) + 1);
}

/** The gravest kinds first. */
export function caveatsOf(report: Report): Caveat[] {
  return [
    ...reviewCaveats(report),
    ...projectCaveats(report),
    ...report.amendments.map((amendment) => amendmentCaveat(amendment, report)),
    ...probeCaveats(report),
    ...criteriaCaveats(report),
    ...sandboxCaveats(report),
  ];
}

function dissenters(report: Report): string[] {
  return finalPanelsOf(report).flatMap(({ panel, votes }) =>
    votes.filter((vote) => isAgent(vote) && dissents(panel, vote)).map(({ role }) => roleName(role, report)),
  );
}

function reviewCaveats(report: Report): Caveat[] {
  if (report.overall !== "COMPLETE") return [];
  const section = "reviews";
  if (report.assurance === "mechanical") {
    return [{ label: "Not reviewed", text: "Nobody judged whether the checks match the task.", section }];
  }
  return dissenters(report).map((who) => ({ label: "Outvoted", text: `${who} was against the work.`, section }));
}

/** A criterion of an earlier task is named by that task's run and its id. */
function amendmentCaveat(amendment: Amendment, report: Report): Caveat {
  const { subject, after, reason, attempt } = amendment;
  const [section, name] = ["amendments", amended(amendment, report)];
  if (subject.includes("/")) {
    return {
      label: "Retired",
      text: `${name}, which an earlier task proved, no longer applies. ${reason}`,
      section,
    };
  }
  const what = after === "null" ? "dropped" : "changed";
  return {
    label: "Amended",
    text: `${name} was ${what} in attempt ${attempt}, after work on it had begun. ${reason}`,
    section,
  };
}

/** A criterion by its claim, and any other part of the plan by its key. */
export function amended({ subject, before }: Amendment, { msc }: Report): string {
  const claim = /"claim":\s*"((?:[^"\\]|\\.)*)"/.exec(before)?.[1] ?? msc.find(({ id }) => id === subject)?.claim;
  return claim === undefined ? `The plan's ${subject}` : `“${claim}”`;
}

/** A probe that was ruled real but minor is a finding instead. */
function probeCaveats({ probes }: Report): Caveat[] {
  return probes
    .filter(({ status, ruling }) => status === "OVERRULED" && ruling?.ruling !== "minor")
    .map((probe) => ({
      label: "Overruled",
      text: `${failureOfProbe(probe)} The check was ruled wrong: ${probe.ruling?.reason ?? ""}`.trim(),
      section: "probes",
    }));
}

function projectCaveats({ overall, projectChecks }: Report): Caveat[] {
  const section = "project";
  const notRun = projectChecks.filter(({ status }) => status === "NOT_RUN");
  const hasNone = overall === "COMPLETE" && !projectChecks.some(({ status }) => status === "PASS");
  const none = "None of the project's own checks ran, so the rest of the project was not tried.";
  return [
    ...(hasNone ? [{ label: "No project check", text: none }] : []),
    ...projectChecks.flatMap(({ excused }) => excused.map((text) => ({ label: "Excused", text, section }))),
    ...notRun.map(({ claim, reason }) => ({ label: "Not run", text: `${claim}: ${reason}`, section })),
    ...projectChecks.flatMap(({ notes }) => notes.map((text) => ({ label: "Not counted", text, section }))),
  ];
}

function criteriaCaveats({ overall, msc, beforeUnknown }: Report): Caveat[] {
  const section = "criteria";
  const flaky = msc.filter((criterion) => criterion.flaky).map(({ claim }) => `“${claim}”`);
  return [
    overall === "COMPLETE" &&
      msc.length === 0 && { label: "No criteria", text: "Only prose changed, so the task has no checks of its own." },
    flaky.length > 0 && { label: "Flaky", text: `${named(flaky)} both failed and passed on this same code.`, section },
    beforeUnknown.length > 0 && {
      label: "Before unknown",
      text: `${named(beforeUnknown)} changed and the old dependencies are gone, so nothing shows that the criteria failed before the change.`,
      section,
    },
  ].filter((caveat) => caveat !== false);
}

function sandboxCaveats({ passes }: Report): Caveat[] {
  const outside = passes.filter(({ sandboxed }) => !sandboxed).map(({ name }) => name);
  const which = outside.length === passes.length ? "The checks" : `Some checks (${named(outside)})`;
  return [
    outside.length > 0 && {
      label: "No sandbox",
      text: `${which} ran with the user's own access to files and servers.`,
    },
    passes.some(({ sandboxed, network }) => sandboxed && network) && {
      label: "Network open",
      text: "The checks could reach servers other than their own.",
    },
  ].filter((caveat) => caveat !== false);
}

function named(names: string[]): string {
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
  const own = listed(
    counted(total.calls, "agent call"),
    total.costUsd > 0 && dollars(total.costUsd),
    duration(total.ms),
  );
  return earlierAttemptsCostUsd > 0 ? `${own} (earlier attempts: ${dollars(earlierAttemptsCostUsd)})` : own;
}
