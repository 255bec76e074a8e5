import { gitNow } from "../../git/git.ts";
import type { Project } from "../../project/project.ts";

/** The effective value of `commitProofs`. */
export function commitsProofs(project: Pick<Project, "root" | "config">): boolean {
  return project.config.commitProofs ?? tracksProofs(project);
}

/** Whether that commit, or else the index, holds a proof. In format 1, that was a run's own folder. */
export function tracksProofs(project: Pick<Project, "root" | "config">, commit?: string): boolean {
  const folders = ["proofs", "runs"].map((folder) => `${project.config.evidenceDir}/${folder}/`);
  const list = commit === undefined ? ["ls-files", "-z"] : ["ls-tree", "-r", "-z", "--name-only", commit];
  return /(?:\.proof|\/journal\.jsonl)\0/.test(
    gitNow(project, ["--literal-pathspecs", ...list, "--", ...folders]) ?? "",
  );
}
