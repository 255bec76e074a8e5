// Which files a plan would have to list under `edits` to excuse a test.
import { fields, git, gitOrEmpty, lines, toRaw, toText } from "../../git/git.ts";
import { withStore } from "../../git/private-index.ts";
import { testArtifactKind } from "../../guard/testing/test-paths.ts";
import type { Project } from "../../project/project.ts";
import type { TestResult } from "./test-result.ts";

const MOST_TITLES_SOUGHT = 2000;

export async function pathsIn(project: Project, tree: string): Promise<string[]> {
  return fields(toText(await git(withStore(project), ["ls-tree", "-r", "-z", "--name-only", tree])));
}

/** Rust keeps tests inside its source files. */
export function canHoldTests(path: string): boolean {
  return testArtifactKind(path) !== undefined || path.endsWith(".rs");
}

/** As a title stands in source: quoted, or as the name of a function. */
function spellingsOf(title: string): string[] {
  return title.includes("\n") ? [] : [`"${title}"`, `'${title}'`, `\`${title}\``, ` ${title}(`];
}

async function filesByTitle(project: Project, tree: string, titles: string[]): Promise<Map<string, Set<string>>> {
  const found = new Map<string, Set<string>>();
  const sought = [...new Set(titles)].slice(0, MOST_TITLES_SOUGHT).flatMap(spellingsOf);
  if (sought.length === 0) return found;
  const search = ["grep", "-I", "-F", "-o", "-z", "--no-line-number", "--no-column", "--no-color", "-f", "-", tree];
  const output = await gitOrEmpty(withStore(project), search, toRaw(`${sought.join("\n")}\n`));
  for (const line of lines(toText(output))) {
    const [path = "", spelling = ""] = line.slice(tree.length + 1).split("\0");
    const title = spelling.slice(1, -1);
    if (canHoldTests(path)) found.set(title, (found.get(title) ?? new Set<string>()).add(path));
  }
  return found;
}

/** Where the runner does not say, a test is in the files of `tree` that hold the most of its titles. */
export async function locateTests(
  project: Project,
  { tree, paths }: { tree: string; paths: string[] },
  tests: TestResult[],
): Promise<(test: TestResult | undefined) => string[]> {
  const named = new Map<string, string[]>();
  const reported = ({ file, titles }: TestResult): string[] => {
    const end = file ?? (titles[0]?.includes(".") ? titles[0] : undefined);
    if (end === undefined) return [];
    // A runner in a package's folder gives paths from there.
    if (!named.has(end)) named.set(end, paths.includes(end) ? [end] : paths.filter((path) => path.endsWith(`/${end}`)));
    return named.get(end) ?? [];
  };
  const unplaced = tests.filter((test) => reported(test).length === 0).flatMap(({ titles }) => titles);
  const found = await filesByTitle(project, tree, unplaced);
  return (test) => {
    if (!test) return [];
    if (reported(test).length > 0) return reported(test);
    const hits = new Map<string, number>();
    for (const title of test.titles)
      for (const path of found.get(title) ?? []) hits.set(path, (hits.get(path) ?? 0) + 1);
    const best = Math.max(...hits.values());
    const likeliest = [...hits.keys()].filter((path) => hits.get(path) === best);
    // A Rust test often has the name of the function that it tests.
    const testFiles = likeliest.filter((path) => testArtifactKind(path) !== undefined);
    return testFiles.length > 0 ? testFiles : likeliest;
  };
}
