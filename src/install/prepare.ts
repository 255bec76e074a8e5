// Tests that load an ignored `dist/` judge whatever was built last, so they would pass on broken source.
import { textIn } from "../checks/suites/base-tests.ts";
import { linesReachedBy, scriptsOf } from "../checks/suites/runner-settings.ts";
import { fingerprint } from "../git/fingerprint.ts";
import { fields, git, toText, unlessGitFails } from "../git/git.ts";
import { withStore } from "../git/private-index.ts";
import { testArtifactKind } from "../guard/testing/test-paths.ts";
import { isIgnored, type Project } from "../project/project.ts";

const OUTPUT_FOLDERS = ["dist", "build", "lib", "out"];
const BUILDS = /\bbuild(?![\w/])|\btsc\b/;

/** The package's build, if the check `tests` loads its output and does not run it. */
export async function findPrepare(project: Project, tests: string): Promise<string | undefined> {
  const manager = /^(?:npm|pnpm|yarn|bun)\b/.exec(tests)?.[0];
  const tree = await fingerprint(project, { keep: true });
  const manifest = await textIn(project, tree, "package.json");
  const lines = linesReachedBy(tests, [manifest]).join("\n");
  if (!manager || !scriptsOf(manifest).build || BUILDS.test(lines)) return undefined;
  for (const folder of OUTPUT_FOLDERS) {
    if (!(await isIgnored(project.root, `${folder}/`))) continue;
    if (lines.includes(`${folder}/`) || (await isLoadedByTests(project, tree, folder))) return `${manager} run build`;
  }
  return undefined;
}

async function isLoadedByTests(project: Project, tree: string, folder: string): Promise<boolean> {
  const search = ["grep", "-I", "-l", "-z", "-E", `\\./${folder}[/"']`, tree];
  const found = fields(toText((await unlessGitFails(git(withStore(project), search))) ?? ""));
  return found.some((path) => testArtifactKind(path.slice(tree.length + 1)) === "test file");
}
