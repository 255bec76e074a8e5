import { relative, resolve } from "node:path";
import { needsExecution } from "../../../machines/forge/conditions.ts";
import type { ForgeEvent } from "../../../machines/forge/events.ts";
import { failure, type Gap } from "../../../machines/forge/records.ts";
import { PLACES } from "../../evidence/layout.ts";
import { redact } from "../../evidence/redaction.ts";
import { changedPaths, diffTrees, explainIgnored, hiddenNewPaths, type TreeDiff } from "../../git/diff.ts";
import { fingerprint } from "../../git/fingerprint.ts";
import { unlessGitFails } from "../../git/git.ts";
import { productFilesAmong } from "../../git/product-files.ts";
import { hasTree } from "../../git/tree-store.ts";
import { type Breach, type FileDiff, findBreaches } from "../../guard/diff-rules.ts";
import { isSource, testArtifactKind } from "../../guard/testing/test-paths.ts";
import { code, document, inline, listSection } from "../../text/markdown.ts";
import { mergedPaths } from "../task/merged-paths.ts";
import { sizeOfChange } from "./change-size.ts";
import { hiddenTests } from "./hidden-tests.ts";
import type { ForgeJob } from "./job.ts";
import { protectedPaths } from "./protected-paths.ts";
import { CONFIG_PATH } from "../../git/checkout.ts";

const MOST_BREACHES = 100;
const EVERY_PATH = ["."];
const NOT_THIS_TASKS =
  'If it came with a commit that is not part of this task, keep it and run: crucible prove "<task>" --base <that commit>';

/** The diff from the base tree, read once for the rules and the seats alike. */
interface Work {
  diff: TreeDiff;
  /** The files that the rules hold against this task. */
  own: FileDiff[];
  brought: Set<string>;
  /** Those of its own that are product code, though named like tests. */
  product: string[];
}

/** A prove scans twice. Only a run that was resumed in between reads its diff again. */
const scanned = new WeakMap<ForgeJob["run"], Work>();

export async function scanDiff(job: ForgeJob): Promise<ForgeEvent> {
  const { run, artifacts } = job;
  const { project, context } = run;
  const tree = needsExecution(context) ? await fingerprint(project, { keep: true }) : context.tree;
  const [work, ignored] = await Promise.all([
    readWork(job, tree),
    explainIgnored(project),
    recordChangeSinceLastAttempt(job, tree),
  ]);
  scanned.set(run, work);
  const { diff, own } = work;
  await artifacts.write(PLACES.diff, patchOf(diff));
  await artifacts.write(PLACES.changes, describeWork(job, work, hiddenNewPaths(ignored)));
  const found = [...(await breachesOfPlan(job, work)), ...(await hiddenTests(run, ignored, own))];
  // No rule is about the config, but a change to it is sensitive, and a prove may be about nothing else.
  const measured = [...own, ...diff.files.filter(({ path }) => path === CONFIG_PATH)];
  const changed = (context.kind === "prove" ? measured : own).filter(({ path }) => path !== planPathOf(job));
  // A project's first config has no bar to lower.
  const weighed = measured.filter(({ path, status }) => path !== CONFIG_PATH || status !== "added");
  const size = await sizeOfChange(project, [context.base.tree, tree], weighed);
  return { type: "diff.scanned", tree, changedFiles: changed.length, breaches: await asGaps(job, found), size };
}

/** For a prove, whose plan comes after the first scan. */
export async function rescanDiff(job: ForgeJob): Promise<ForgeEvent> {
  const work = scanned.get(job.run) ?? (await readWork(job, job.run.context.tree));
  return { type: "diff.rescanned", breaches: await asGaps(job, await breachesOfPlan(job, work)) };
}

async function readWork(job: ForgeJob, tree: string): Promise<Work> {
  const { project, context } = job.run;
  const [diff, brought] = await Promise.all([
    // The rules must see the test or comment that a changed line stands in.
    diffTrees(project, context.base.tree, tree, { withText: (path) => isSource(path) || !!testArtifactKind(path) }),
    // A renewal's base already holds what the merge brought.
    context.mode === "renew" ? new Set<string>() : mergedPaths(job.run, tree),
  ]);
  const own = diff.files
    .filter(({ path }) => !brought.has(path) && path !== CONFIG_PATH)
    .filter(({ path, status }) => !(status === "added" && path === planPathOf(job)));
  const paths = own.map(({ path }) => path);
  return { diff, own, brought, product: await productFilesAmong(project, context.base.tree, paths) };
}

/** Without a plan, only what no plan could excuse. */
async function breachesOfPlan(job: ForgeJob, work: Work): Promise<Breach[]> {
  const { project, context } = job.run;
  const { protect, absent = [], edits } = context.plan?.contract ?? { protect: [], edits: EVERY_PATH };
  return breachesOf(job, work, edits, await protectedPaths(project, [...protect, ...absent], context.base.tree));
}

function breachesOf({ run }: ForgeJob, { own, diff, product }: Work, edits: string[], protect: string[]): Breach[] {
  return findBreaches({ files: own, nested: diff.nested, product, tests: run.project.config.tests, protect, edits });
}

/** Every brief has this, so it names each file once. */
function describeWork(job: ForgeJob, work: Work, hidden: string[]): string {
  const { diff, brought, product } = work;
  const pathsBreaching = (edits: string[]): Set<string> =>
    new Set(breachesOf(job, work, edits, []).map(({ path }) => path));
  const [unlisted, listed] = [pathsBreaching([]), pathsBreaching(EVERY_PATH)];
  const noteOn = (path: string): string | undefined => {
    if (brought.has(path)) return "brought by a merge, and not this task's work";
    if (unlisted.has(path) && !listed.has(path))
      return "alters an existing test, so the plan must list it under `edits`";
    return product.includes(path) ? "product code, despite its name" : testArtifactKind(path);
  };
  const files = diff.files.map(({ path, status }) => [`${status} ${code(path)}`, noteOn(path) ?? []].flat().join(": "));
  const leftOut = diff.leftOut.map(({ path, reason }) => `${code(path)}: ${inline(reason)}`);
  return document("What changed since the base tree", [
    ...listSection("Changed files", files),
    ...listSection("Left out of diff.patch", leftOut),
    ...listSection("Hidden from git by rules outside the tree", hidden.map(code)),
  ]);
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
  return breaches.slice(0, MOST_BREACHES).map(({ path, line, reason }) => {
    const advised = committed.has(path) ? `${reason} ${NOT_THIS_TASKS}` : reason;
    return failure("diff", redact(advised), line ? `${path}:${line}` : path);
  });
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
