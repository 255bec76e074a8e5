import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { AttemptKind } from "../../machines/forge/events.ts";
import type { Project } from "../project/project.ts";
import { EVIDENCE_FOLDERS, isStrayFile, PROOF_FOLDER } from "./folders.ts";
import { ifPresent } from "../process/if-readable.ts";

export const JOURNAL = "journal.jsonl";
export const PROOF_SUFFIX = ".proof";

/** The time, and for any workflow but the forge, its kind: the current run can be found from names alone. */
const RUN_ID = /^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d\.\d{3})Z(?:-([a-z]+))?$/;

/** Named here so that finding a run loads no machine. */
const ATTEMPT_KINDS: string[] = ["forge", "prove"] satisfies AttemptKind[];

const MOST_LISTED_BYTES = 256 * 1024 * 1024;
const listedRuns = new Map<string, string[]>();

export function runFolder(project: Project, runId: string): string {
  return join(project.evidenceRoot, "runs", runId);
}

export function journalPath(project: Project, runId: string): string {
  return join(runFolder(project, runId), JOURNAL);
}

export function kindOfRun(runId: string): string {
  return RUN_ID.exec(runId)?.[7] ?? "forge";
}

/** Whether the run is an attempt at a task, and so can be the current run. */
export function isAttempt(runId: string): boolean {
  return ATTEMPT_KINDS.includes(kindOfRun(runId));
}

export function isAttemptId(name: string): boolean {
  return RUN_ID.test(name) && isAttempt(name);
}

/** A proof file is named for the newest run that it holds. */
export function proofPath(project: Project, name: string): string {
  return join(project.evidenceRoot, PROOF_FOLDER, name + PROOF_SUFFIX);
}

/** The name of the proof file that holds this run in this checkout. */
export function proofHolding(project: Project, runId: string): string | undefined {
  return listProofIds(project).findLast((name) => name >= runId && runsInProof(project, name).includes(runId));
}

/** By what the file says of itself. Whether it is whole is for whoever opens one of these runs to find. */
export function runsInProof(project: Project, name: string): string[] {
  const path = proofPath(project, name);
  const stats = statSync(path, { throwIfNoEntry: false });
  const key = `${stats?.ino} ${stats?.ctimeMs} ${path}`;
  const isListable = stats?.isFile() && stats.size < MOST_LISTED_BYTES;
  const ids = listedRuns.get(key) ?? runsListedIn(isListable ? readFileSync(path, "latin1") : "");
  listedRuns.set(key, ids);
  return [...ids.filter((id) => id < name), name];
}

export function runsListedIn(proofText: string): string[] {
  return [...proofText.matchAll(/^- run: (\S+)\r?$/gm)].map(([, id = ""]) => id).filter(isAttemptId);
}

/** The names of this checkout's proof files, newest first. */
export function listProofIds(project: Project): string[] {
  return proofNames(project).filter(isAttemptId).sort().reverse();
}

/** A sentence to add to a failure, where a file that may have been its proof is named for no run. */
export function noteOnMisnamedProof(project: Project): string {
  const name = proofNames(project).find((one) => !isAttemptId(one));
  if (name === undefined) return "";
  return ` ${JSON.stringify(name + PROOF_SUFFIX)} does not count: a proof must keep the name of the last run in it.`;
}

function proofNames(project: Project): string[] {
  return (ifPresent(() => readdirSync(join(project.evidenceRoot, PROOF_FOLDER))) ?? [])
    .filter((name) => name.endsWith(PROOF_SUFFIX))
    .map((name) => name.slice(0, -PROOF_SUFFIX.length));
}

/** Absolute. A run has a folder of its own in some of the sixteen. */
export function localFolders(project: Project, runId: string): string[] {
  return Object.keys(EVIDENCE_FOLDERS)
    .map((folder) => join(project.evidenceRoot, folder, runId))
    .filter((path) => existsSync(path));
}

/** The run in whose folder a project-relative path lies. A proof may come from anyone, so no step may lead out of it. */
export function runOfArtifact({ config }: Project, path: string): string | undefined {
  const [folder = "", runId = "", ...names] = path.slice(config.evidenceDir.length + 1).split("/");
  const isPlain = names.length > 0 && names.every((name) => !/^\.{0,2}$|^\.git$|\0/i.test(name));
  const isInEvidence = path.startsWith(`${config.evidenceDir}/`) && Object.hasOwn(EVIDENCE_FOLDERS, folder);
  return isInEvidence && RUN_ID.test(runId) && isPlain ? runId : undefined;
}

export function hasLocalFolder(project: Project, runId: string): boolean {
  return existsSync(runFolder(project, runId)) || localFolders(project, runId).length > 0;
}

/** Local runs and proofs, newest first. A run's folder or a proof is looked into only when it is reached. */
export function* eachRunId(project: Project): Generator<string> {
  const proofs = new Set(listProofIds(project));
  const proved = new Set(proofs);
  const folder = runFolder(project, "");
  const seen = new Set([...proofs, ...(ifPresent(() => readdirSync(folder)) ?? [])]);
  const names = [...seen].sort();
  for (let name = names.pop(); name !== undefined; name = names.pop()) {
    if (proved.has(name) || (RUN_ID.test(name) && !holdsOnlyLitter(join(folder, name)))) yield name;
    for (const id of proofs.has(name) ? runsInProof(project, name) : []) {
      if (!seen.has(id)) names.splice(names.findLastIndex((older) => older < id) + 1, 0, id);
      seen.add(id);
      proved.add(id);
    }
  }
}

/** Newest first. */
export function listRunIds(project: Project): string[] {
  return [...eachRunId(project)];
}

export function newestRunId(project: Project): string | undefined {
  return eachRunId(project).next().value;
}

/** What git leaves of another branch's format 1 run when an ignored file keeps the folder there. */
function holdsOnlyLitter(folder: string): boolean {
  if (existsSync(join(folder, JOURNAL)) || !statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return false;
  const entries = readdirSync(folder, { withFileTypes: true });
  return entries.length > 0 && entries.every(isStrayFile);
}

export function timeOfRun(runId: string): number {
  return Date.parse(runId.replace(RUN_ID, "$1-$2-$3T$4:$5:$6Z"));
}

/** Sorts after every existing id, even when the clock has gone back. */
export function newRunId(project: Project, kind: string): string {
  const newest = timeOfRun(newestRunId(project) ?? "") || 0;
  const time = new Date(Math.max(Date.now(), newest + 1)).toISOString().replace(/[-:]/g, "");
  return kind === "forge" ? time : `${time}-${kind}`;
}
