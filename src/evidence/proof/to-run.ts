import { type ForgeContext, probeId } from "../../../machines/forge/context.ts";
import type { Pass } from "../../../machines/forge/records.ts";
import type { Facts } from "../../../machines/schemas/facts.ts";
import { ASSURANCES } from "../../../machines/schemas/roles.ts";
import type { FileVersion } from "../../git/file-versions.ts";
import { toRaw } from "../../git/git.ts";
import type { TreeChange } from "../../git/tree-changes.ts";
import { commandOf } from "../../text/check-commands.ts";
import { type RecordedFacts, type StoredRun, storedSettings } from "../formats/stored-run.ts";
import { kindOfRun } from "../run-ids.ts";
import type { ProvedRun } from "./schema.ts";

const FINAL_PANELS = ["judge", "consensus", "quorum"] as const;

/** A run of which this checkout has only the proof. */
export function runOfProof(proved: ProvedRun): StoredRun {
  const { probes, local, mostLinesForOneJudge, rootCommit } = proved;
  const changes = proved.files.map(changeOf);
  const judged = proved.judged.map(({ assurance, lines, paths = changes.map(({ path }) => path) }) => ({
    assurance,
    size: lines === undefined ? undefined : { paths, lines },
  }));
  const facts = { changes, judged, local, mostLinesForOneJudge, rootCommit };
  const recorded = { ...facts, probes: probes.map((probe) => ({ ...probe, upheld: true })), report: reportOf(proved) };
  return { status: "COMPLETE", lines: [], context: contextOf(proved, judged), recorded };
}

function reportOf(proved: ProvedRun): RecordedFacts["report"] {
  const { title, findings, unchecked, verdicts, judged, caveats } = proved;
  const outcome = { reason: "", citations: [] };
  const finalPanels = FINAL_PANELS.filter((name) => verdicts.some(({ panel }) => panel === name));
  return {
    title,
    at: proved.finished,
    assurance: ASSURANCES.find((level) => judged.some(({ assurance }) => assurance === level)) ?? "mechanical",
    // Only a renewal completes with no seat.
    finalPanels: finalPanels.length > 0 || proved.renews ? finalPanels : ["judge"],
    findings,
    unchecked,
    passes: Object.entries(proved.sandbox).map(([name, kind]) => ({
      name,
      sandboxed: kind !== "none",
      network: kind === "network",
    })),
    probes: [
      ...proved.probes.map(({ id, claim, run }) => ({
        ...outcome,
        id,
        claim,
        command: commandOf({ run }, proved.plan.services),
        status: "PASS" as const,
      })),
      ...caveats.overruled.map(({ id, claim, ...ruling }) => ({
        ...outcome,
        id,
        claim,
        ruling,
        status: "OVERRULED" as const,
      })),
    ],
    projectChecks: proved.projectChecks.map(({ name, newTestsPassingBefore: count, ...check }) => ({
      ...outcome,
      ...check,
      id: `checks.${name}`,
      claim: name,
      passOnOldCode: count === undefined ? undefined : { count, names: [] },
    })),
  };
}

/** What the run must have found, given that it completed. */
function contextOf(proved: ProvedRun, judged: Facts["judged"]): ForgeContext {
  const { title, plan: contract, caveats, verdicts, renews, tree } = proved;
  const passOf = (ids: string[], statusOf = (_id: string): "PASS" | "FAIL" | "NOT_RUN" => "PASS"): Pass => ({
    results: ids.map((id) => ({ id, status: statusOf(id), reason: "", capture: "" })),
  });
  const kinds = new Map(contract.criteria.map(({ id, kind }) => [id, kind]));
  const lostDependencies = caveats.beforeUnknown.length > 0 ? caveats.beforeUnknown : undefined;
  const statusBefore = (id: string): "PASS" | "FAIL" => (kinds.get(id) === "change" ? "FAIL" : "PASS");
  const baseline = {
    ...passOf([...kinds.keys()], renews || lostDependencies ? () => "NOT_RUN" : statusBefore),
    lostDependencies,
  };
  const amendments = caveats.amendments.map(({ dropped, ...rest }) => ({
    ...rest,
    before: "",
    after: dropped ? "null" : "",
  }));
  const plan = { title, path: "plan.md", hash: "", contract, amendments };
  const votes: ForgeContext["votes"] = {};
  for (const { panel, ...vote } of verdicts)
    (votes[panel] ??= []).push({ ...vote, summary: "", citations: [], blockers: [] });
  const hadSeats = FINAL_PANELS.some((panel) => votes[panel]);
  const probes = proved.probes.map(({ claim, run }) => ({ claim, run }));
  const cast = Object.fromEntries(verdicts.map(({ role, backend }) => [role, backend]));
  return {
    kind: kindOfRun(proved.run) === "forge" ? "forge" : "prove",
    task: title,
    mode: renews ? "renew" : "forge",
    settings: storedSettings({ tests: proved.tests }, cast, { workIsDone: true }),
    base: { tree: proved.baseTree, commit: proved.baseCommit },
    tree,
    head: { branch: proved.branch, commit: proved.commit },
    inherited: {
      history: proved.earlierAttempts.map((runId) => ({
        runId,
        status: runId === renews ? "COMPLETE" : "REFUSED",
        tree,
      })),
      frozen: { plan, baseline, votes: votes.plan ?? [] },
      renews: renews ? { runId: renews, judged: hadSeats ? judged.slice(0, -1) : judged } : undefined,
      forkPoint: proved.forkPoint,
      carried: proved.carried.map(([path, before, after, ...runIds]) => ({
        path,
        before: versionOf(before),
        after: versionOf(after),
        runIds,
      })),
      probes,
      dissent: [],
      spentUsd: 0,
    },
    leftovers: {},
    notes: {},
    discoveryGaps: [],
    drafts: 0,
    plan,
    baseline,
    scan: { changedFiles: proved.files.length, breaches: [], size: hadSeats ? judged.at(-1)?.size : undefined },
    validation: passOf([...kinds.keys()]),
    flaky: caveats.flaky,
    probes,
    probing: passOf(probes.map((_, index) => probeId(index))),
    sealed: {},
    votes,
  };
}

export function changeOf([path, from, to, raw = toRaw(path)]: ProvedRun["files"][number]): TreeChange {
  const [before, after] = [versionOf(from), versionOf(to)].map((version) => version && { ...version, path: raw });
  return { path, status: before ? (after ? "modified" : "deleted") : "added", before, after };
}

function versionOf(written: string | null): FileVersion | undefined {
  return written === null ? undefined : { mode: written.slice(0, 6), hash: written.slice(7) };
}
