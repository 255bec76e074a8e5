import { UNSTATED } from "../../../machines/forge/title.ts";
import { git, toText, unlessGitFails } from "../../git/git.ts";
import type { Project } from "../../project/project.ts";

const MOST_CHARACTERS = 8000;

/** The task of a `prove` that was given none, or only a `description`: what the work's own commit messages say. */
export async function taskFromCommits(project: Project, since: string | null, description = ""): Promise<string> {
  const log = [
    "log",
    "--no-show-signature",
    "--no-merges",
    "--first-parent",
    "--reverse",
    "--format=%B",
    `${since}..HEAD`,
  ];
  const messages = toText((since && (await unlessGitFails(git(project, [...log, "--"])))) || "").trim();
  const opening = description ? `${description}\n\n` : `${UNSTATED} `;
  return (messages ? `${opening}Its commits say:\n\n${messages.slice(0, MOST_CHARACTERS)}` : opening).trim();
}
