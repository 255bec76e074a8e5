// The completed runs that count for a piece of work: those that are about it, and that pass the gate.
import { applyPatch } from "diff";
import { failure, type Gap } from "../../../machines/forge/records.ts";
import type { Config } from "../../../machines/schemas/config.ts";
import type { Facts } from "../../../machines/schemas/facts.ts";
import { runIdsIn } from "../../evidence/proof/committed.ts";
import { type ForgeState, ifWhole, openAttempt, wholeAttempt } from "../../evidence/current-run.ts";
import { isFormat1, startOf } from "../../evidence/journal-start.ts";
import { DamagedEvidenceError, unlessDamaged } from "../../evidence/journal.ts";
import { hasLocalFolder, proofHolding } from "../../evidence/run-ids.ts";
import { git, resolveRevision, toRaw, toText } from "../../git/git.ts";
import { testArtifactKind } from "../../guard/testing/test-paths.ts";
import { configsAt } from "../../project/committed-config.ts";
import type { Project } from "../../project/project.ts";
import { runFacts } from "../facts.ts";
import { gateFailures } from "../gate.ts";
import type { Comparison } from "./comparison.ts";
import { type Outline, outlinesOf } from "./outlines.ts";
import { type RunOfWork, runsOfWork } from "./runs-of-work.ts";
import { readPlace } from "../../evidence/artifacts.ts";
import { PLACES } from "../../evidence/layout.ts";
import { filePatches } from "../../git/patch-rows.ts";
import type { PrivateIndex } from "../../git/private-index.ts";
import type { Link } from "./chain.ts";
import { rootCommits } from "../../git/history.ts";

const UNCHANGED_MODE = /^index \S+ (\d+)$/m;

export interface BranchProof extends RunOfWork {
  run: ForgeState;
  facts: Facts;
}

/** A run that covers nothing. One that cannot be opened has no run. */
export interface RejectedProof {
  runId: string;
  run?: ForgeState;
  status: "DAMAGED" | "STALE";
  gaps: Gap[];
  /** It came with the branch's commits, so every clone has it. */
  isShared: boolean;
}

/** What each run must satisfy, read only if there is one. */
export type Configs = () => Promise<Config[]>;

/** A task goes by the id of its first attempt. */
export function taskIdOf(run: ForgeState): string {
  return runFacts(run).report.earlierAttempts[0]?.runId ?? run.id;
}

/** Oldest first. By default they are held to the config of the base and to the present one. */
export async function proofsOf(
  comparison: Comparison,
  configs: Configs = () => configsSince(comparison.project, comparison.sides.base),
): Promise<{ proofs: BranchProof[]; rejected: RejectedProof[] }> {
  const { project, index, sides } = comparison;
  const inBase = sides.base ? runIdsIn(project, sides.base) : undefined;
  const inTip = comparison.tip ? runIdsIn(project, comparison.tip) : undefined;
  const isShared = (id: string): boolean =>
    inTip?.has(id) ||
    (!sides.commit &&
      (proofHolding(project, id) ? sides.asClone || !hasLocalFolder(project, id) : isFormat1(project, id)));

  const completed: Outline[] = [];
  const unread: string[] = [];
  for (const outline of outlinesOf(project, (id) => !inBase?.has(id) && (!sides.asClone || isShared(id)))) {
    const { runId, facts } = outline;
    const made = facts ? undefined : startOf(project, runId)?.head;
    if (!facts && (isShared(runId) || (made && (await comparison.wasMadeHere(made))))) unread.push(runId);
    if (facts?.report.overall !== "COMPLETE") continue;
    const old = facts.report.formatVersion === 1 ? wholeAttempt(project, runId) : undefined;
    completed.push({ ...outline, ...(old && { links: await format1Links(index, old) }) } as Outline);
  }
  const runs = await runsOfWork(comparison, completed, isShared);
  if (runs.length + unread.length === 0) return { proofs: [], rejected: [] };

  const [standards, roots] = await Promise.all([configs(), rootCommits(project)]);
  const proofs: BranchProof[] = [];
  const rejected: RejectedProof[] = [];
  for (const runId of [...runs.map((one) => one.runId), ...unread]) {
    const about = { runId, isShared: isShared(runId) };
    const run = unlessDamaged(() => openAttempt(project, runId));
    const found = runs.find((one) => one.runId === runId);
    if (run instanceof DamagedEvidenceError) rejected.push({ ...about, ...damage(run.message) });
    else if (found) {
      const proof = { ...found, run, facts: runFacts(run) };
      const fault = faultOf(proof, standards, roots);
      if (fault) rejected.push({ ...about, run, ...fault });
      else proofs.push(proof);
    }
  }
  return { proofs, rejected };
}

/** The configs that the work since `commit` must satisfy: that commit's, and the present one. */
export async function configsSince(project: Project, commit: string | null): Promise<Config[]> {
  return [...(await configsAt(project, commit === null ? [] : [commit])), project.config];
}

type Fault = Pick<RejectedProof, "status" | "gaps">;

function damage(reason: string): Fault {
  return { status: "DAMAGED", gaps: [failure("proof", reason)] };
}

/** A shallow clone has no `roots`, and cannot tell where a run was made. */
function faultOf(proof: BranchProof, configs: Config[], roots: string[] | undefined): Fault | undefined {
  const { runId, run, facts } = proof;
  const failures = gateFailures(run, { configs });
  const gaps = failures.map(({ gap }) => gap);
  if (failures.some(({ kind }) => kind === "damage")) return { status: "DAMAGED", gaps };
  if (facts.rootCommit !== null && roots?.includes(facts.rootCommit) === false)
    return damage(`The proof of run ${runId} was made in another repository.`);
  gaps.push(...testsPolicyGaps(proof, configs));
  return gaps.length > 0 ? { status: "STALE", gaps } : undefined;
}

/** A proof made under `tests: allow` has not been asked whether its tests may be there. */
function testsPolicyGaps({ facts, links }: BranchProof, configs: Config[]): Gap[] {
  const strict = configs.find(({ tests }) => tests !== "allow");
  if (!strict || facts.tests !== "allow") return [];
  const reason = `it was proved under "tests": "allow", and the project's policy is "${strict.tests}"`;
  return links
    .flatMap(({ path, after }) => (after ? toText(path) : []))
    .filter((path) => testArtifactKind(path))
    .map((path) => failure("tests", reason, path));
}

/**
 * A run of format 1 recorded no blob ids, so they are read from the patch that its seats saw. A file is left out unless git
 * still has it as it was before, and the patch turns that into the blob that it names.
 */
async function format1Links(index: PrivateIndex, run: ForgeState): Promise<Link[]> {
  // The gate will name any damage.
  const patch = ifWhole(() => readPlace(run, PLACES.diff)) ?? "";
  const rows = patch.split("\n");
  const links: Link[] = [];
  for (const file of filePatches(patch)) {
    const text = rows.slice(file.from - 1, file.to).join("\n");
    const { before: from, after: to } = file.blobs;
    const modeOf = (words: string): string =>
      (UNCHANGED_MODE.exec(text) ?? new RegExp(`^(?:${words}) mode (\\d+)$`, "m").exec(text))?.[1] ?? "";
    const hash = from && (await resolveRevision(index, `${from}^{blob}`));
    if (file.status !== "added" && !hash) continue;

    const before = hash ? { mode: modeOf("old|deleted file"), hash } : undefined;
    const link = { path: toRaw(file.path), before, runIds: [run.id] };
    const old = hash ? await git(index, ["cat-file", "blob", hash]) : "";
    const content = applyPatch(old, toRaw(`${text}\n`), { autoConvertLineEndings: false }) || "";
    const after = { mode: modeOf("new|new file"), hash: await index.storeBlob(content) };
    if (file.status === "deleted") links.push(link);
    else if (to && after.hash.startsWith(to)) links.push({ ...link, after });
  }
  return links;
}
