import { isDeepStrictEqual } from "node:util";
import type * as z from "zod";
import type { Facts } from "../../../machines/schemas/facts.ts";
import type { Report } from "../../../machines/schemas/report.ts";
import { programOf } from "../../../machines/schemas/roles.ts";
import type { FileVersion } from "../../git/file-versions.ts";
import { toRaw } from "../../git/git.ts";
import { rawPathOf } from "../../git/tree-changes.ts";
import type { provedRunSchema } from "./schema.ts";

type Written = z.input<typeof provedRunSchema>;

const EXCUSED = "tests that passed before no longer do, which the plan's edits excuses";

/** Each field is picked by name, so that nothing which is added to the facts reaches git unasked. */
export function provedRunOf(facts: Facts): Written {
  const { report, changes = [], carried = [], contract = { criteria: [] } } = facts;
  const paths = changes.map(({ path }) => path);
  const { criteria, ...rest } = contract;
  return lessEmpty({
    run: report.runId,
    title: report.title,
    plan: { ...lessEmpty(rest, (key) => key !== "absent" && key !== "retire"), criteria },
    probes: facts.probes.filter(({ upheld }) => upheld).map(({ id, claim, run }) => ({ id, claim, run })),
    local: facts.local,
    projectChecks: report.projectChecks.map(projectCheckOf),
    verdicts: verdictsOf(facts),
    findings: report.findings.map(({ role, severity, summary, citation }) => ({ role, severity, summary, citation })),
    unchecked: report.unchecked.map(({ role, summary, citation }) => ({ role, summary, citation })),
    caveats: caveatsOf(report),
    sandbox: Object.fromEntries(
      report.passes.map(({ name, sandboxed, network }) => [
        name,
        sandboxed ? (network ? "network" : "closed") : "none",
      ]),
    ),
    files: changes.map((change) => {
      const sides = [change.path, versionOf(change.before), versionOf(change.after)] as const;
      return rawPathOf(change) === toRaw(change.path) ? [...sides] : [...sides, rawPathOf(change)];
    }),
    carried: carried.map(({ path, before, after, runIds }) => [path, versionOf(before), versionOf(after), ...runIds]),
    judged: facts.judged.map(({ assurance, size }) => ({
      assurance,
      lines: size?.lines,
      paths: isDeepStrictEqual(size?.paths, paths) ? undefined : size?.paths,
    })),
    mostLinesForOneJudge: facts.mostLinesForOneJudge,
    tests: facts.tests,
    earlierAttempts: report.earlierAttempts.map(({ runId }) => runId),
    renews: report.renews,
    finished: report.at,
    branch: report.branch,
    commit: report.commit,
    tree: facts.tree,
    baseCommit: facts.base.commit,
    baseTree: facts.base.tree,
    forkPoint: facts.forkPoint,
    rootCommit: facts.rootCommit,
  } satisfies Written);
}

/** The names of tests are something that a check printed, so only their numbers are kept. */
function projectCheckOf(check: Report["projectChecks"][number]): NonNullable<Written["projectChecks"]>[number] {
  const name = check.id.replace(/^checks\./, "");
  return lessEmpty({
    name,
    status: check.status === "PASS" ? "PASS" : "NOT_RUN",
    reason: check.reason || undefined,
    testsPassed: check.testsPassed,
    newTestsPassingBefore: check.passOnOldCode?.count,
    excused: check.excused.length > 0 ? [`${name}: ${EXCUSED}`] : [],
    notes: check.notes.map((note) => note.replace(/ \(".*\)/s, "")),
  } as const);
}

/** A seat's summary may retell the conversation, and a shell line may name this machine's paths. */
function verdictsOf({ report, appeal = [] }: Facts): Written["verdicts"] {
  const panels = [
    ["plan", report.plan_review.votes],
    ["appeal", appeal],
    ["consensus", report.reviewer_consensus.votes],
    [report.finalPanels.includes("judge") ? "judge" : "quorum", report.oracle_quorum.votes],
  ] as const;
  return panels.flatMap(([panel, votes]) =>
    votes.map(({ role, backend, verdict }) => ({
      panel,
      role,
      backend: programOf(backend) === "cmd" ? "cmd:" : backend,
      verdict,
    })),
  );
}

function caveatsOf({ amendments, probes, msc, beforeUnknown }: Report): Written["caveats"] {
  return lessEmpty({
    amendments: amendments.map(({ subject, after, attempt, reason }) => ({
      subject,
      dropped: after === "null",
      attempt,
      reason,
    })),
    overruled: probes.flatMap(({ id, claim, ruling }) =>
      ruling && ruling.ruling !== "defect" ? { id, claim, ruling: ruling.ruling, reason: ruling.reason } : [],
    ),
    flaky: msc.filter(({ flaky }) => flaky).map(({ id }) => id),
    beforeUnknown,
  });
}

function versionOf(version: FileVersion | undefined): string | null {
  return version ? `${version.mode} ${version.hash}` : null;
}

/** Leaves out the keys that say nothing, which the reader fills in again. */
function lessEmpty<T extends object>(value: T, hasDefault = (_key: string) => true): T {
  const isEmpty = (item: unknown): boolean => item === false || ["[]", "{}"].includes(JSON.stringify(item));
  return Object.fromEntries(Object.entries(value).filter(([key, item]) => !(hasDefault(key) && isEmpty(item)))) as T;
}
