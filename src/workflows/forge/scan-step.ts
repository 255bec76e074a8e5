import { relative, resolve } from "node:path";

import type { ForgeEvent } from "../../../machines/forge/events.ts";
import type { Gap } from "../../../machines/forge/records.ts";
import { PLACES } from "../../evidence/layout.ts";
import { code, document, inline, listSection } from "../../text/markdown.ts";
import { redact } from "../../evidence/redaction.ts";
import { type Breach, scanDiff as findBreaches } from "../../guard/diff-rules.ts";
import { testArtifactKind } from "../../guard/test-paths.ts";
import { CONFIG_PATH } from "../../project/config.ts";
import { changedPaths, diffTrees, explainIgnored, hiddenNewPaths, type TreeDiff } from "../../git/diff.ts";
import { fingerprint } from "../../git/fingerprint.ts";
import { unlessGitFails } from "../../git/git.ts";
import { sizeOfChange } from "./change-size.ts";
import { hasTree } from "../../git/tree-store.ts";
import type { ForgeJob } from "./job.ts";
import { mergedPaths } from "../task/merged-paths.ts";
import { protectedPaths } from "./protected-paths.ts";
import { hiddenTests, strayFiles } from "./unseen-work.ts";

const MOST_BREACHES = 100;
const NOT_THIS_TASKS =
  'If it came with a commit that is not part of this task, keep it and run: crucible forge "<task>" --base <that commit>';

type OwnFiles = TreeDiff["files"];

export async function scanDiff(job: ForgeJob): Promise<ForgeEvent> {
  const { project, context } = job.run;
  const tree = await fingerprint(project, { keep: true });
  const [{ diff, own, brought }, ignored] = await Promise.all([
    readChange(job, tree),
    explainIgnored(project),
    recordChangeSinceLastAttempt(job, tree),
  ]);
  const changes = document("What changed since the base tree", [
    ...listSection(
      "Changed files",
      diff.files.map(({ path, status }) => `${status} ${code(path)}`),
    ),
    ...listSection(
      "Left out of diff.patch",
      diff.leftOut.map(({ path, reason }) => `${code(path)}: ${inline(reason)}`),
    ),
    ...listSection(
      "Tests, mocks and fixtures among them",
      own.filter(({ path }) => testArtifactKind(path)).map(({ path, status }) => `${status} ${code(path)}`),
    ),
    ...listSection("Brought by a merge, and not this task's work", [...brought].map(code)),

    ...listSection("Hidden from git by rules outside the tree", hiddenNewPaths(ignored).map(code)),
  ]);
  await Promise.all([job.artifacts.write(PLACES.diff, patchOf(diff)), job.artifacts.write(PLACES.changes, changes)]);
  const found = [
    ...(await breachesOfRules(job, own, diff)),
    ...hiddenTests(job.run, ignored, own),
    ...strayFiles(job.run),
  ];
  const breaches = await asGaps(job, found.slice(0, MOST_BREACHES));
  const changedFiles = own.filter(({ path }) => path !== planPathOf(job)).length;
  // The config is no part of the work, but a change to it is sensitive.
  const measured = diff.files.filter(({ path }) => path === CONFIG_PATH || own.some((file) => file.path === path));
  const size = await sizeOfChange(project, [context.base.tree, tree], measured);
  return { type: "diff.scanned", tree, changedFiles, breaches, size };
}

/** For a prove, whose plan comes after the first scan. */
export async function rescanDiff(job: ForgeJob): Promise<ForgeEvent> {
  const { diff, own } = await readChange(job, job.run.context.tree);
  const found = await breachesOfRules(job, own, diff);
  return { type: "diff.rescanned", breaches: await asGaps(job, found.slice(0, MOST_BREACHES)) };
}

async function readChange(
  job: ForgeJob,
  tree: string,
): Promise<{ diff: TreeDiff; own: OwnFiles; brought: Set<string> }> {
  const { project, context } = job.run;
  const [diff, whole, brought] = await Promise.all([
    diffTrees(project, context.base.tree, tree),
    diffTrees(project, context.base.tree, tree, { wholeFiles: true }),
    mergedPaths(job.run, tree),
  ]);
  // The rules must see the test or comment that a line stands in. Reviewers get the usual three lines of context.
  const own = diff.files
    .map((file, index) => ({ ...file, patch: whole.files[index]?.patch ?? file.patch }))
    .filter(({ path }) => !brought.has(path) && path !== CONFIG_PATH)
    .filter(({ path, status }) => !(status === "added" && path === planPathOf(job)));
  return { diff, own, brought };
}

/** Without a plan, only what no plan could excuse. */
async function breachesOfRules({ run }: ForgeJob, files: OwnFiles, { nested }: TreeDiff): Promise<Breach[]> {
  const { project, context } = run;
  const contract = context.plan?.contract ?? { protect: [], edits: files.map(({ path }) => path) };
  const protect = await protectedPaths(project, contract.protect, context.base.tree);
  return findBreaches({ files, nested, tests: project.config.tests, protect, edits: contract.edits });
}

function planPathOf({ run: { project, context } }: ForgeJob): string | undefined {
  const { planFile } = context.settings.options;
  return planFile && relative(project.root, resolve(project.root, planFile));
}

/** A breach in a commit may be the user's own work, which they must not merely be told to delete. */
async function asGaps({ run }: ForgeJob, breaches: Breach[]): Promise<Gap[]> {
  const { commit } = run.context.base;
  const changes = commit && breaches.length > 0 && (await unlessGitFails(changedPaths(run.project, commit, "HEAD")));
  const committed = new Set((changes || []).map(({ path }) => path));
  return breaches.map(({ path, line, reason }) => ({
    id: "diff",
    status: "FAIL",
    citation: line ? `${path}:${line}` : path,
    reason: redact(committed.has(path) ? `${reason} ${NOT_THIS_TASKS}` : reason),
  }));
}

async function recordChangeSinceLastAttempt({ run, artifacts }: ForgeJob, tree: string): Promise<void> {
  const last = run.context.inherited.history.at(-1)?.tree;
  if (last === undefined || last === tree || last === run.context.base.tree || !(await hasTree(run.project, last)))
    return;
  await artifacts.write(PLACES.sinceLastAttempt, patchOf(await diffTrees(run.project, last, tree)));
}

function patchOf({ files }: TreeDiff): string {
  return files.map(({ patch = "" }) => patch).join("");
}
