import type { Refusal } from "../../machines/forge/records.ts";
import type { Report } from "../../machines/schemas/report.ts";
import { lacksNetwork } from "../sandbox/network-failure.ts";
import { code, document, fenced, inline, table } from "../text/markdown.ts";
import { PROVE_COMMAND } from "./next-command.ts";

const REMEDIES: Record<Refusal["cause"], string> = {
  discovery: "Make the missing source or skills available, or lower the minimum that was set.",
  plan: "Correct the plan. Its commands must work, its criteria must cover the task, and each `change` criterion must fail before the change. If the work was there before the task began, use `crucible prove --base <ref before the work>`.",
  diff: "Undo what is listed, and make the change in the product's own code.",
  checks:
    "Change the code until the project's checks pass as they did before. A test that the task makes obsolete goes under the plan's `edits`.",
  criteria: "Change the code until these checks pass.",
  probe: "Change the code until these checks pass. They run again in the next attempt.",
  panel: "Fix what the review found. Its verdict stands for as long as the code and the criteria are the same.",
  stale: "Nothing need be redone: prove the code again as it is now.",
  controls: "Put Crucible's own settings back as they were. Every attempt is refused until then.",
  evidence: "Nothing need be redone: prove the code again, and leave the evidence folder to Crucible.",
};

const EARLIER_TASK =
  "Change the code until what earlier tasks proved holds again. If this task replaces that behaviour, name the criterion under the plan's `retire`.";
const NOT_BY_THE_DIFF = "A `change` criterion must pass because of the diff alone, and so must fail without it.";
const NO_NETWORK =
  "The checks ran in a sandbox with no network. If one needs the internet, a running database or Docker, add `network: true` to the plan.";

const KEEP_AS_TEST =
  "Keep the defect as a test in the project's own suite: one that fails now, and passes once it is mended.";

export function remedyFor(refusal: Refusal, report: Report): string {
  // A project check that fails is already such a test.
  const isShown = [...report.msc, ...report.probes, ...report.blockerChecks, ...report.earlierCriteria].some(
    ({ id, status }) => status === "FAIL" && refusal.gaps.some((gap) => gap.id === id),
  );
  const isDefect = refusal.cause !== "plan" && isShown;
  return [wayOut(refusal, report), ...(isDefect && report.tests === "allow" ? [KEEP_AS_TEST] : [])].join(" ");
}

function wayOut({ cause, gaps }: Refusal, { passes, msc, earlierCriteria }: Report): string {
  if (cause === "diff" && gaps.length === 0) return "Make the change, or give the task up with `crucible abandon`.";
  if (cause === "checks" && earlierCriteria.some(({ status }) => status === "FAIL")) return EARLIER_TASK;
  const passedBefore = msc.filter(({ kind, baselineStatus }) => kind === "change" && baselineStatus === "PASS");
  const failed = gaps.filter((gap) => !passedBefore.some(({ id }) => id === gap.id));
  if (cause === "criteria" && failed.length === 0) return NOT_BY_THE_DIFF;
  const isOverCheck =
    ["plan", "criteria", "probe"].includes(cause) &&
    failed.some(({ id, reason }) => id !== "plan" && lacksNetwork(reason));
  const wasOffline = passes.some(
    ({ name, sandboxed, network }) => sandboxed && !network && !name.startsWith("checks."),
  );
  return isOverCheck && wasOffline ? `${REMEDIES[cause]} ${NO_NETWORK}` : REMEDIES[cause];
}

export function refusalText(report: Report, refusal: Refusal, at: string): string {
  const gaps = refusal.gaps.map(({ id, status, citation, reason }) => [
    inline(id),
    status,
    citation ? code(citation) : "",
    inline(reason),
  ]);
  const blockers = refusal.blockers.map(
    ({ role, severity, summary, citation }) => `- ${role} (${severity}): ${inline(summary)} ${code(citation)}`,
  );
  const showing = refusal.gaps.flatMap(({ claim = "", command }) =>
    command ? [inline(claim), fenced(command, "sh")] : [],
  );
  const commands =
    report.next === "crucible remediate"
      ? `${report.next}\n${PROVE_COMMAND}   # instead, if you make the fix yourself`
      : report.next;
  return document(`Crucible Refusal — ${report.runId}`, [
    `**Phase:** ${refusal.phase}  \n**Triggered by:** ${refusal.triggeredBy}  \n**Timestamp:** ${at}`,
    inline(refusal.summary),
    "## Failing criteria",
    gaps.length > 0 ? table(["ID", "Status", "Citation", "Reason"], gaps) : "None.",
    ...(showing.length > 0 ? ["## To see it fail", ...showing] : []),
    "## Cited blockers (from oracles and reviewers)",
    blockers.join("\n") || "None.",
    ...(report.earlierAttempts.length > 0 ? attemptsSection(report, refusal) : []),
    "## Recommended remediation",
    remedyFor(refusal, report),
    "## How to retry",
    fenced(commands, "sh"),
    `In Claude Code, use ${code(report.next.replace("crucible ", "/crucible:"))}.`,
  ]);
}

function attemptsSection(report: Report, refusal: Refusal): string[] {
  const attempts = [...report.earlierAttempts, { runId: report.runId, refusal }];
  const left = attempts.map((attempt) => whatFailed(attempt.refusal));
  const survivors = whatFailed(refusal).filter((id) => left.every((ids) => ids.includes(id)));
  const rows = attempts.map(({ runId, refusal: refused }, index) => [
    String(index + 1),
    runId,
    refused ? `refused at ${refused.phase}` : "complete",
    inline(left[index]?.join(", ") || refused?.summary || ""),
  ]);
  return [
    "## Attempts",
    table(["Attempt", "Run", "Outcome", "Still failing"], rows),
    survivors.length > 0
      ? `Survived every attempt: ${inline(survivors.join(", "))}.`
      : "No one failure survived every attempt.",
  ];
}

function whatFailed(refusal: Refusal | undefined): string[] {
  return [
    ...new Set([...(refusal?.gaps.map(({ id }) => id) ?? []), ...(refusal?.blockers.map(({ role }) => role) ?? [])]),
  ];
}
