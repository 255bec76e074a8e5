import { code } from "../../text/markdown.ts";
import { label } from "../../text/mermaid-label.ts";
import { clip, countOfFiles, some, tally } from "./lists.ts";

const MOST_TOP_FOLDERS = 15;
const MOST_SUBFOLDERS = 8;

interface FolderSize {
  name: string;
  files: number;
}

/** Markdown: the two upper levels of folders, largest first, as a list and as a Mermaid diagram. */
export function describeArchitecture(paths: string[]): string {
  const tops = foldersBelow("", paths);
  const shown = tops.slice(0, MOST_TOP_FOLDERS).map((top) => ({ top, children: foldersBelow(`${top.name}/`, paths) }));
  const rootFiles = paths.filter((path) => !path.includes("/"));
  const layout = [
    ...shown.flatMap(({ top, children }) => [
      `- ${describe(top)}`,
      ...some(children, MOST_SUBFOLDERS, describe).map((line) => `  - ${line}`),
    ]),
    ...(tops.length > shown.length ? [`- and ${tops.length - shown.length} more`] : []),
    `- At the root: ${some(rootFiles, 30, (name) => code(clip(name))).join(", ") || "no files"}`,
  ];
  const diagram = [
    "flowchart LR",
    node("root", { name: ".", files: paths.length }),
    ...shown.flatMap(({ top, children }, row) => [
      `root --> ${node(`f${row}`, top)}`,
      ...children.slice(0, MOST_SUBFOLDERS).map((child, column) => `f${row} --> ${node(`f${row}_${column}`, child)}`),
    ]),
  ];
  return `# Architecture

## Layout

${layout.join("\n")}

## Diagram

An arrow means that one folder holds another.

\`\`\`mermaid
${diagram.join("\n  ")}
\`\`\`
`;
}

export function foldersBelow(prefix: string, paths: string[]): FolderSize[] {
  const names = paths
    .filter((path) => path.startsWith(prefix) && path.includes("/", prefix.length))
    .map((path) => path.slice(prefix.length, path.indexOf("/", prefix.length)));
  return tally(names).map(([name, files]) => ({ name, files }));
}

function describe({ name, files }: FolderSize): string {
  return `${code(`${clip(name)}/`)}: ${countOfFiles(files)}`;
}

function node(id: string, { name, files }: FolderSize): string {
  return `${id}[${label(`${clip(name)}/ (${files})`)}]`;
}
