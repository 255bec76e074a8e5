import { isLockfile } from "../../sandbox/lockfiles.ts";
import { MOST_LINES_FOR_ONE_JUDGE } from "../../../machines/assurance.ts";
import type { FileDiff } from "../../guard/diff-rules.ts";
import { asFields, fields, git, toRaw, toText } from "../../git/git.ts";
import { withPrivateIndex, withStore } from "../../git/private-index.ts";
import type { Project } from "../../project/project.ts";
import type { ChangeSize } from "../../../machines/forge/records.ts";

type Trees = [base: string, work: string];

/** The size of `files`, which are among the changes between two kept trees. */
export async function sizeOfChange(project: Project, trees: Trees, files: FileDiff[]): Promise<ChangeSize> {
  const counted = files.filter(({ path }) => !isLockfile(path));
  const byGit = counted.some(({ patch }) => patch === undefined) ? await linesByGit(project, trees) : undefined;
  const linesOf = ({ path, patch }: FileDiff): number =>
    patch === undefined ? (byGit?.get(path) ?? 0) : changedLinesIn(patch);
  const total = (some: FileDiff[]): number => some.reduce((sum, file) => sum + linesOf(file), 0);
  const written = total(counted) > MOST_LINES_FOR_ONE_JUDGE ? await lessGenerated(project, trees[0], counted) : counted;
  return { paths: files.map(({ path }) => path), lines: total(written) };
}

function changedLinesIn(patch: string): number {
  const firstHunk = patch.indexOf("\n@@");
  return firstHunk < 0 ? 0 : (patch.slice(firstHunk).match(/\n[+-]/g)?.length ?? 0);
}

/** For files whose patch is too large to keep. A binary file has no lines. */
async function linesByGit(project: Project, trees: Trees): Promise<Map<string, number>> {
  const rows = fields(await git(withStore(project), ["diff-tree", "-r", "-z", "--numstat", "--no-renames", ...trees]));
  const cells = rows.map((row) => toText(row).split("\t"));
  return new Map(cells.map(([added, removed, ...path]) => [path.join("\t"), Number(added) + Number(removed) || 0]));
}

/** By the base tree's attributes, so that a change cannot declare itself generated. */
function lessGenerated(project: Project, baseTree: string, files: FileDiff[]): Promise<FileDiff[]> {
  return withPrivateIndex(project, {}, async (index) => {
    await index.run(["read-tree", baseTree]);
    const query = ["check-attr", "--cached", "-z", "--stdin", "linguist-generated"];
    const paths = asFields(files.map(({ path }) => toRaw(path)));
    const answers = fields(await index.run(["-c", "core.attributesFile=/dev/null", ...query], paths));
    return files.filter((_, position) => !["set", "true"].includes(answers[3 * position + 2] ?? ""));
  });
}
