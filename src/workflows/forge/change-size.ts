import { isLockfile } from "../../sandbox/lockfiles.ts";
import { MOST_LINES_FOR_ONE_JUDGE } from "../../../machines/assurance.ts";
import type { TreeDiff } from "../../git/diff.ts";
import { asFields, fields, git, toRaw, toText } from "../../git/git.ts";
import { withPrivateIndex, withStore } from "../../git/private-index.ts";
import type { Project } from "../../project/project.ts";
import type { ChangeSize } from "../../../machines/forge/records.ts";

/** The size of `files`, which are among the changes between two kept trees. */
export async function sizeOfChange(
  project: Project,
  trees: [base: string, work: string],
  files: TreeDiff["files"],
): Promise<ChangeSize> {
  const counted = files.filter(({ path }) => !isLockfile(path));
  const byGit = counted.some(({ patch }) => patch === undefined) ? await linesByGit(project, trees) : undefined;
  const lines = new Map(
    counted.map(({ path, patch }) => [path, patch === undefined ? (byGit?.get(path) ?? 0) : changedLinesIn(patch)]),
  );
  const total = (): number => [...lines.values()].reduce((sum, count) => sum + count, 0);
  if (total() > MOST_LINES_FOR_ONE_JUDGE) {
    for (const path of await generatedAmong(project, trees[0], [...lines.keys()])) lines.delete(path);
  }
  return { paths: files.map(({ path }) => path), lines: total() };
}

function changedLinesIn(patch: string): number {
  const firstHunk = patch.indexOf("\n@@");
  return firstHunk < 0 ? 0 : (patch.slice(firstHunk).match(/\n[+-]/g)?.length ?? 0);
}

/** For files whose patch is too large to keep. A binary file has no lines. */
async function linesByGit(project: Project, trees: string[]): Promise<Map<string, number>> {
  const rows = fields(await git(withStore(project), ["diff-tree", "-r", "-z", "--numstat", "--no-renames", ...trees]));
  return new Map(
    rows.map((row) => {
      const [added, removed, ...path] = row.split("\t");
      return [toText(path.join("\t")), Number(added) + Number(removed) || 0];
    }),
  );
}

/** By the base tree's attributes, so that a change cannot declare itself generated. */
function generatedAmong(project: Project, baseTree: string, paths: string[]): Promise<string[]> {
  return withPrivateIndex(project, {}, async (index) => {
    await index.run(["read-tree", baseTree]);
    const query = [
      "-c",
      "core.attributesFile=/dev/null",
      "check-attr",
      "--cached",
      "-z",
      "--stdin",
      "linguist-generated",
    ];
    const answers = fields(await index.run(query, asFields(paths.map(toRaw))));
    return paths.filter((_, position) => ["set", "true"].includes(answers[3 * position + 2] ?? ""));
  });
}
