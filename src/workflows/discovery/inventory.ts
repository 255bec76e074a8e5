import { code, inline } from "../../text/markdown.ts";
import { fields, git, notEntering, toText, unlessGitFails } from "../../git/git.ts";
import { ownFolders } from "../../git/checkout.ts";
import type { Project } from "../../project/project.ts";
import { describeArchitecture, foldersBelow } from "./architecture.ts";
import { clip, countOfFiles, some, tally } from "./lists.ts";
import { describeManifest, isManifest } from "./manifests.ts";

const EXTENSIONS = {
  TypeScript: "ts tsx mts cts",
  JavaScript: "js jsx mjs cjs",
  Python: "py pyi",
  Go: "go",
  Rust: "rs",
  Java: "java",
  Kotlin: "kt kts",
  Scala: "scala",
  Swift: "swift",
  C: "c h",
  "C++": "cc cpp cxx hpp hh",
  "C#": "cs",
  Ruby: "rb",
  PHP: "php",
  Elixir: "ex exs",
  Dart: "dart",
  Haskell: "hs",
  Lua: "lua",
  Zig: "zig",
  Shell: "sh bash zsh",
  SQL: "sql",
  Terraform: "tf",
  Vue: "vue",
  Svelte: "svelte",
  HTML: "html",
  CSS: "css scss less",
  Markdown: "md mdx",
};
const ENTRY_POINT =
  /^(?:(?:packages|apps|services|crates)\/[^/]+\/)?(?:(?:src\/|lib\/|app\/|cmd\/[^/]+\/)?(?:main|index|server|app|cli|manage|lib|Program)\.(?:[cm]?[jt]sx?|py|go|rs|rb|php|c|cpp|cs|html)|bin\/[^/]+)$|\/__main__\.py$/;
const TEST_FOLDER = /(?:^|\/)(?:tests?|__tests__|specs?|e2e)\//;
const TEST_FILE = /[._](?:test|spec)\.\w+$|(?:^|\/)test_[^/]+\.py$/;
const GUIDE = /^(?:README|CONTRIBUTING|ARCHITECTURE|CLAUDE|AGENTS)\b[^/]*$|^\.github\/workflows\/|^\.gitlab-ci\.yml$/i;
/** Once the descriptions reach this many characters, further manifests are only named. */
const ROOM_FOR_MANIFESTS = 12_000;

/** Two Markdown documents of bounded size about the files that git sees. No source file is opened. */
export async function takeInventory(project: Project): Promise<{ summary: string; architecture: string }> {
  const [paths, commits] = await Promise.all([listFiles(project), recentCommits(project)]);
  const manifests = shallowestFirst(paths.filter(isManifest));
  const workspaces = new Set(manifests.filter((path) => path.includes("/")).map(folderOf));
  const topFolders = foldersBelow("", paths).map(({ name, files }): [string, number] => [`${name}/`, files]);
  const sections = {
    Size: `${countOfFiles(paths.length)} that git tracks or would add.`,
    Languages: counted(tally(languagesOf(paths)), inline),
    "Top folders": counted(topFolders, code),
    "Likely entry points": named(shallowestFirst(paths.filter((path) => ENTRY_POINT.test(path)))),
    "Workspaces and other folders with a manifest": named([...workspaces]),
    "Test suites": counted(tally(paths.flatMap(testSuiteOf)), code),
    "Guides and CI": named(paths.filter((path) => GUIDE.test(path))),
    Manifests: describeManifests(project.root, manifests),
    "Recent commits": commits.map((commit) => `- ${inline(clip(commit))}`).join("\n"),
  };
  const body = Object.entries(sections).map(([title, text]) => `## ${title}\n\n${text || "None."}\n`);
  return { summary: ["# Repository inventory\n", ...body].join("\n"), architecture: describeArchitecture(paths) };
}

async function listFiles(project: Project): Promise<string[]> {
  const own = ownFolders(project).map((folder) => `:(exclude,literal)${toText(folder)}`);
  const list = async (...options: string[]): Promise<string[]> =>
    fields(toText(await git(project, ["ls-files", "-z", ...options, "--", ".", ...own])));
  const [known, deleted] = await Promise.all([
    list("--cached", "--others", "--exclude-standard", notEntering(project.config.evidenceDir)),
    list("--deleted"),
  ]);
  const paths = new Set(known);
  for (const path of deleted) paths.delete(path);
  return [...paths];
}

async function recentCommits(project: Project): Promise<string[]> {
  const log = await unlessGitFails(git(project, ["log", "-z", "-10", "--no-show-signature", "--format=%h %as %s"]));
  return fields(toText(log ?? ""));
}

function languagesOf(paths: string[]): string[] {
  const languages = new Map(
    Object.entries(EXTENSIONS).flatMap(([name, all]) => all.split(" ").map((extension) => [extension, name])),
  );
  return paths.flatMap((path) => languages.get(path.slice(path.lastIndexOf(".") + 1)) ?? []);
}

function testSuiteOf(path: string): string[] {
  const folder = TEST_FOLDER.exec(path);
  if (folder) return [path.slice(0, folder.index + folder[0].length)];
  return TEST_FILE.test(path) ? [folderOf(path) || "./"] : [];
}

function describeManifests(root: string, manifests: string[]): string {
  let text = "";
  for (const [index, path] of manifests.entries()) {
    if (text.length > ROOM_FOR_MANIFESTS) return `${text}### Not described\n\n${named(manifests.slice(index))}`;
    text += `### ${code(clip(path))}\n\n${describeManifest(root, path)}\n\n`;
  }
  return text.trimEnd();
}

function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/") + 1);
}

function shallowestFirst(paths: string[]): string[] {
  return paths.toSorted((a, b) => a.split("/").length - b.split("/").length || (a < b ? -1 : 1));
}

function named(paths: string[]): string {
  return bullets(some(paths, 20, (path) => code(clip(path))));
}

function counted(counts: [string, number][], render: (name: string) => string): string {
  return bullets(some(counts, 15, ([name, count]) => `${render(clip(name))}: ${countOfFiles(count)}`));
}

function bullets(lines: string[]): string {
  return lines.map((line) => `- ${line}`).join("\n");
}
