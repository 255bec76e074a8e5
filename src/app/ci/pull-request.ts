// What a CI job is asked to judge: from GitHub's event where there is one, and otherwise from the flags.
import { readFileSync } from "node:fs";
import * as z from "zod";
import { messageOf, UserError } from "../../errors.ts";
import { type GitPlace, resolveRevision } from "../../git/git.ts";
import { describeIssues } from "../../text/schema-errors.ts";

/** The rest of a task's 100 KB is left for the commits' messages. */
const MOST_BYTES = 70 * 1024;
/** A reviewer does not see these, so neither may a judge. Templates are full of them. */
const HTML_COMMENT = /<!--[^]*?-->/g;

const repositorySchema = z.object({ full_name: z.string() }).nullish();

const eventSchema = z.object({
  pull_request: z
    .object({
      title: z.string(),
      body: z.string().nullish(),
      user: z.object({ login: z.string() }).nullish(),
      base: z.object({ ref: z.string(), sha: z.string().optional(), repo: repositorySchema }),
      head: z.object({ repo: repositorySchema }).optional(),
    })
    .optional(),
  merge_group: z.object({ base_sha: z.string(), base_ref: z.string().optional() }).optional(),
});
type GitHubEvent = z.infer<typeof eventSchema>;

type Given = { base?: string; taskFile?: string };

export interface PullRequest {
  /** The ref that it would be merged into. */
  base: string;
  /** What the author calls that, as in `crucible prove --base origin/main`. */
  baseName: string;
  /** Its title and body. */
  description: string;
  isInQueue: boolean;
  /** GitHub gives neither of these the repository's secrets. */
  from?: "fork" | "dependabot";
}

export async function readPullRequest(place: GitPlace, { base, taskFile }: Given): Promise<PullRequest> {
  const event = readEvent();
  const { title, body, user, head, base: into } = event.pull_request ?? {};
  const text = taskFile === undefined ? `${title ?? ""}\n\n${body ?? ""}` : readText(taskFile, "The task file");
  if (Buffer.byteLength(text) > MOST_BYTES) {
    const what = taskFile ?? "The pull request's description";
    throw new UserError(`${what} is over the limit of 70 KB. Shorten it, and put the details in a file that it names.`);
  }
  const isFork = head?.repo?.full_name !== into?.repo?.full_name;
  return {
    ...(base === undefined ? await baseOf(place, event) : { base, baseName: base }),
    description: text.replace(HTML_COMMENT, "").replaceAll("\r\n", "\n").trim(),
    isInQueue: event.merge_group !== undefined,
    from: user?.login === "dependabot[bot]" ? "dependabot" : isFork ? "fork" : undefined,
  };
}

function readEvent(): GitHubEvent {
  const { GITHUB_EVENT_PATH: path, GITHUB_EVENT_NAME: name } = process.env;
  if (name === "pull_request_target") {
    throw new UserError("pull_request_target would give a fork's code this repository's secrets. Use pull_request.");
  }
  if (!path) return {};
  const text = readText(path, "GitHub's event file");
  try {
    return eventSchema.parse(JSON.parse(text));
  } catch (error) {
    const faults = error instanceof z.ZodError ? describeIssues(error, []).join("; ") : messageOf(error);
    throw new UserError(`GitHub's event file ${path} cannot be used: ${faults}`);
  }
}

function readText(path: string, what: string): string {
  try {
    return new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    throw new UserError(`${what} cannot be read: ${messageOf(error)}`);
  }
}

async function baseOf(place: GitPlace, event: GitHubEvent): Promise<Pick<PullRequest, "base" | "baseName">> {
  const { pull_request: pullRequest, merge_group: queue } = event;
  if (queue) return { base: queue.base_sha, baseName: queue.base_ref?.replace("refs/heads/", "origin/") ?? "its base" };
  if (!pullRequest) {
    throw new UserError(
      "There is no event of a pull request or a merge queue to take the base from. Name it: crucible ci --base origin/main",
    );
  }
  // In full, since a tag may be named origin/main too. The event's commit can be behind the branch.
  const { ref, sha } = pullRequest.base;
  const branch = `refs/remotes/origin/${ref}`;
  return { base: (await resolveRevision(place, branch)) ? branch : (sha ?? branch), baseName: `origin/${ref}` };
}
