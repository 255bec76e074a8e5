import { gitNow } from "../git/git.ts";
import type { Project } from "../project/project.ts";
import { runsListedIn } from "./run-ids.ts";

/** The runs that a commit holds: in proof files, or in format 1 as folders. */
export function runIdsIn(project: Project, commit: string): Pick<ReadonlySet<string>, "has"> {
  const [proofs = "", runs = ""] = ["proofs", "runs"].map((folder) => `${project.config.evidenceDir}/${folder}/`);
  const ask = (...args: string[]): string => gitNow(project, ["--literal-pathspecs", ...args]) ?? "";
  const paths = ask("ls-tree", "-z", "--name-only", commit, "--", proofs, runs).split("\0");
  const names = new Set(paths.map((path) => path.slice(path.lastIndexOf("/") + 1).replace(/\.proof$/, "")));
  const newest = [...names].sort().at(-1) ?? "";
  // A trunk may hold thousands of proofs, and a run that is newer than them all is in none.
  let listed: Set<string> | undefined;
  const grep = ["grep", "-h", "--text", "--no-color", "--no-line-number", "--no-column", "-G", "-e", "^- run: "];
  return {
    has: (id) =>
      names.has(id) || (id < newest && (listed ??= new Set(runsListedIn(ask(...grep, commit, "--", proofs)))).has(id)),
  };
}
