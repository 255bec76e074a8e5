import { gitNow } from "../git/git.ts";
import type { Project } from "../project/project.ts";

/** The runs that a commit holds: as proof files, or in format 1 as folders. */
export function runIdsIn(project: Project, commit: string): Set<string> {
  const folders = ["proofs", "runs"].map((folder) => `${project.config.evidenceDir}/${folder}/`);
  const listing = gitNow(project, ["--literal-pathspecs", "ls-tree", "-z", "--name-only", commit, "--", ...folders]);
  return new Set(listing?.split("\0").map((path) => path.slice(path.lastIndexOf("/") + 1).replace(/\.proof$/, "")));
}
