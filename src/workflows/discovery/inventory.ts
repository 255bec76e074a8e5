import { ownFolders } from "../../git/checkout.ts";
import { fields, git, toText, unlessGitFails } from "../../git/git.ts";
import { listTree } from "../../git/tree-files.ts";
import type { Project } from "../../project/project.ts";
import { bullets, code, document, fenced, inline } from "../../text/markdown.ts";
import { label } from "../../text/mermaid.ts";
import { counted, few, listed } from "../../text/phrases.ts";
import { asCode, clip, describeManifest, MANIFEST } from "./manifests.ts";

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
const MOST_COUNTED = 15;
const MOST_SUBFOLDERS = 8;

type Count = [name: string, files: number];

/** Two Markdown documents of bounded size about the files of a kept tree. No source file is opened. */
export async function takeInventory(
  project: Project,
  tree: string,
): Promise<{ summary: string; architecture: string }> {
  const recent = ["log", "-z", "-10", "--no-show-signature", "--format=%h %as %s"];
  const [entries, log] = await Promise.all([listTree(project, tree), unlessGitFails(git(project, recent))]);
  const own = ownFolders(project).map((folder) => `${toText(folder)}/`);
  const paths = entries.map(({ path }) => path).filter((path) => !own.some((folder) => path.startsWith(folder)));
  const manifests = shallowestFirst(paths.filter((path) => MANIFEST.test(path)));
  const workspaces = new Set(manifests.filter((path) => path.includes("/")).map(folderOf));
  const sections = {
    Size: `${counted(paths.length, "file")} that git tracks or would add.`,
    Languages: largest(tally(languagesOf(paths)), inline),
    "Top folders": largest(foldersBelow("", paths)),
    "Likely entry points": named(shallowestFirst(paths.filter((path) => ENTRY_POINT.test(path)))),
    "Workspaces and other folders with a manifest": named([...workspaces]),
    "Test suites": largest(tally(paths.flatMap(testSuiteOf))),
    "Guides and CI": named(paths.filter((path) => GUIDE.test(path))),
    Manifests: describeManifests(project.root, manifests),
    "Recent commits": bullets(fields(toText(log ?? "")).map((commit) => inline(clip(commit)))),
  };
  const blocks = Object.entries(sections).flatMap(([title, text]) => [`## ${title}`, text || "None."]);
  return { summary: document("Repository inventory", blocks), architecture: describeArchitecture(paths) };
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
  return bullets(asCode(paths, 20));
}

function largest(counts: Count[], render = code): string {
  return bullets(few(counts, MOST_COUNTED, (count) => describe(count, render)));
}

/** Markdown: the two upper levels of folders, largest first, as a list and as a Mermaid diagram. */
export function describeArchitecture(paths: string[]): string {
  const tops = foldersBelow("", paths);
  const withChildren = (top: Count): string =>
    [describe(top), ...few(foldersBelow(top[0], paths), MOST_SUBFOLDERS, describe)].join("\n  - ");
  const rootFiles = asCode(paths.filter((path) => !path.includes("/")));
  const layout = [...few(tops, MOST_COUNTED, withChildren), `At the root: ${listed(rootFiles) || "no files"}`];
  const diagram = ["flowchart LR", node("root", ["./", paths.length])];
  for (const [row, top] of tops.slice(0, MOST_COUNTED).entries()) {
    const children = foldersBelow(top[0], paths).slice(0, MOST_SUBFOLDERS);
    diagram.push(`root --> ${node(`f${row}`, top)}`);
    diagram.push(...children.map((child, column) => `f${row} --> ${node(`f${row}_${column}`, child)}`));
  }
  const legend = "An arrow means that one folder holds another.";
  const drawn = fenced(diagram.join("\n  "), "mermaid");
  return document("Architecture", ["## Layout", bullets(layout), "## Diagram", legend, drawn]);
}

function foldersBelow(prefix: string, paths: string[]): Count[] {
  const names = paths
    .filter((path) => path.startsWith(prefix) && path.includes("/", prefix.length))
    .map((path) => path.slice(prefix.length, path.indexOf("/", prefix.length) + 1));
  return tally(names);
}

function describe([name, files]: Count, render = code): string {
  return `${render(clip(name))}: ${counted(files, "file")}`;
}

function node(id: string, [name, files]: Count): string {
  return `${id}[${label(`${clip(name)} (${files})`)}]`;
}

/** How often each value occurs, commonest first. */
function tally(values: string[]): Count[] {
  const counts = new Map<string, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort(([a, first], [b, second]) => second - first || (a < b ? -1 : 1));
}
