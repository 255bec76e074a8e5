import { rmSync } from "node:fs";
import { type ForgeRun, type ForgeState, wholeAttempt } from "../evidence/current-run.ts";
import { FORMAT_VERSION } from "../evidence/journal.ts";
import { commitsProofs, proofNamesIn } from "../evidence/proof/committed.ts";
import { provedRunOf } from "../evidence/proof/from-facts.ts";
import { parseProof, proofText } from "../evidence/proof/text.ts";
import { listProofIds, proofPath, runsInProof } from "../evidence/run-ids.ts";
import type { Project } from "../project/project.ts";
import { runsInUse } from "./branch/unmerged.ts";
import { runFacts } from "./facts.ts";
import { gateFailures } from "./gate.ts";
import { prepareProofFolder } from "../evidence/folders.ts";
import { replaceFile } from "../process/writing.ts";

/** While a merge or a rebase is under way, a committed proof may be in the working folder and not yet in HEAD. */
const COMMITS_AT_HAND = ["HEAD", "MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD"];

/**
 * Under `commitProofs`, puts the completed runs that the work rests on, and that no committed proof holds, into one proof file.
 * That takes the place of this checkout's uncommitted ones. The work is `tree`, by default the working tree, and `latest` is
 * the last verdict, which is always among the runs if it is about that tree.
 */
export async function writeMissingProofs(project: Project, tree?: string, latest?: ForgeRun): Promise<void> {
  // Nobody commits what a pull request's check proves.
  if (project.target || !commitsProofs(project)) return;
  const [replaceable, inUse] = [uncommittedProofs(project), await runsInUse(project, tree)];
  const held = replaceable.flatMap((name) => runsInProof(project, name));
  const ids = new Set([...inUse, ...(latest && latest.context.tree === tree ? [latest.id] : [])]);
  const isFree = ({ proofFile }: ForgeState): boolean =>
    proofFile === undefined || replaceable.some((name) => proofFile === proofPath(project, name));
  const runs = [...ids]
    .sort()
    .flatMap((id) => writableRun(project, id) ?? [])
    .filter(isFree);
  const name = runs.at(-1)?.id;
  if (replaceable.length <= 1 && runs.map(({ id }) => id).join() === held.join()) return;

  // The new file comes first, so that a crash leaves a run in two proofs and never in none.
  if (name) {
    const text = proofText(runs.map((run) => provedRunOf(runFacts(run))));
    // It is read back as a clone will, so that no proof is committed that could not be opened there.
    parseProof(name, Buffer.from(text));
    prepareProofFolder(project.evidenceRoot);
    replaceFile(proofPath(project, name), text);
  }
  for (const old of replaceable) if (old !== name) rmSync(proofPath(project, old));
  latest?.catchUp();
}

/** Those that can be written again, since this checkout has the whole evidence of every run in them. */
function uncommittedProofs(project: Project): string[] {
  const committed = new Set(COMMITS_AT_HAND.flatMap((commit) => proofNamesIn(project, commit)));
  const isWritable = (name: string): boolean => runsInProof(project, name).every((id) => writableRun(project, id));
  return listProofIds(project).filter((name) => !committed.has(name) && isWritable(name));
}

function writableRun(project: Project, id: string): ForgeState | undefined {
  const run = wholeAttempt(project, id);
  if (run?.status !== "COMPLETE" || run.format !== FORMAT_VERSION || run.isProofAlone) return undefined;
  return gateFailures(run).some(({ kind }) => kind === "damage") ? undefined : run;
}
