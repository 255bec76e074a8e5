import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { UserError } from "../../errors.ts";
import { git, unlessGitFails } from "../../git/git.ts";
import { isInside, throughLinks } from "../../project/paths.ts";
import { isIgnored } from "../../git/checkout.ts";
import type { Project } from "../../project/project.ts";

/** Writes anywhere but over a tracked file or among Crucible's or git's records. Says whether the file now counts as part of the code. */
export async function writeReportFile(project: Project, out: string, content: string): Promise<{ isCode: boolean }> {
  const path = throughLinks(resolve(out));
  const records = [project.evidenceRoot, join(project.root, ".crucible"), project.gitFolder].map(throughLinks);
  const taken = records.find((folder) => isInside(folder, path));
  if (taken) throw new UserError(`${out} is inside ${taken}, which is no place for a report. Name a file elsewhere.`);
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UserError(`${out} is a folder. Name a file, such as ${join(out, "report.html")}.`);
  }
  // Asked of whichever repository holds it, which may be a submodule or another project.
  const listing = ["ls-files", "--", `:(literal,icase)${basename(path)}`];
  if (existsSync(path) && (await unlessGitFails(git({ root: dirname(path) }, listing)))) {
    throw new UserError(`Git tracks ${out}, so it was not overwritten. Name a file that git does not track.`);
  }
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(out, content);
  return { isCode: isInside(project.root, path) && !(await isIgnored(project.root, path)) };
}
