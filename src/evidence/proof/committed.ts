import { basename } from "node:path";
import { fields, gitNow } from "../../git/git.ts";
import type { Project } from "../../project/project.ts";
import { PROOF_SUFFIX, runsListedIn } from "../run-ids.ts";

/** The effective value of `commitProofs`. */
export function commitsProofs(project: Pick<Project, "root" | "config">): boolean {
  return project.config.commitProofs ?? tracksProofs(project);
}

/** Whether that commit, or else the index, holds a proof. In format 1, that was a run's own folder. */
export function tracksProofs(project: Pick<Project, "root" | "config">, commit?: string): boolean {
  const list = commit === undefined ? ["ls-files", "-z"] : ["ls-tree", "-r", "-z", "--name-only", commit];
  return /(?:\.proof|\/journal\.jsonl)\0/.test(askAbout(project, ["proofs", "runs"], list));
}

/** The names of the proofs that a commit holds, and of format 1's runs, which it holds as folders. */
export function proofNamesIn(project: Project, commit: string): string[] {
  const paths = fields(askAbout(project, ["proofs", "runs"], ["ls-tree", "-z", "--name-only", commit]));
  return paths.map((path) => basename(path, PROOF_SUFFIX));
}

/** The runs that a commit holds, under their own names or inside a proof. */
export function runIdsIn(project: Project, commit: string): Pick<ReadonlySet<string>, "has"> {
  const names = new Set(proofNamesIn(project, commit));
  const newest = [...names].sort().at(-1) ?? "";
  const grep = ["grep", "-h", "--text", "--no-color", "--no-line-number", "--no-column", "-G", "-e", "^- run: "];
  let listed: Set<string> | undefined;
  const inside = (): Set<string> =>
    (listed ??= new Set(runsListedIn(askAbout(project, ["proofs"], [...grep, commit]))));
  // A trunk may hold thousands of proofs, and a run that is newer than them all is in none.
  return { has: (id) => names.has(id) || (id < newest && inside().has(id)) };
}

function askAbout(project: Pick<Project, "root" | "config">, folders: string[], question: string[]): string {
  const paths = folders.map((folder) => `${project.config.evidenceDir}/${folder}/`);
  return gitNow(project, ["--literal-pathspecs", ...question, "--", ...paths]) ?? "";
}
