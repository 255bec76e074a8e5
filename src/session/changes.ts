import { git, toText, unlessGitFails } from "../git/git.ts";
import { withStore } from "../git/private-index.ts";
import { treeChanges } from "../git/tree-changes.ts";
import type { Project } from "../project/project.ts";
import type { SessionChange } from "./conversation.ts";

/** The lines only help to tell which chat is about the change, so the start of a large one is enough. */
const LONGEST_DIFF = 200_000;

export async function filesChanged(project: Project, from: string, to: string): Promise<string[]> {
  return ((await unlessGitFails(treeChanges(withStore(project), from, to))) ?? []).map(({ path }) => path);
}

export async function changeBetween(project: Project, from: string, to: string): Promise<SessionChange> {
  let diff = "";
  const onOutput = (raw: string): void => {
    if (diff.length < LONGEST_DIFF) diff += raw;
  };
  const [files] = await Promise.all([
    filesChanged(project, from, to),
    unlessGitFails(git(withStore(project), ["diff-tree", "-r", "-p", "-U0", from, to], { onOutput })),
  ]);
  const lines = toText(diff).match(/^(?!\+{3} |-{3} )[+-].*/gm) ?? [];
  return { files, lines: lines.map((line) => line.slice(1)).join("\n") };
}
