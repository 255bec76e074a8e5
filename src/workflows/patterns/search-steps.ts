import { type Closing, type PatternEvent, record } from "../../../machines/patterns/context.ts";
import { objections } from "../../../machines/patterns/objections.ts";
import { findingsOf, TASK_CLAIM } from "../../../machines/patterns/search.ts";
import type { Finding, VerifierReply } from "../../../machines/schemas/finding.ts";
import type { Section } from "../../agents/briefs/compose.ts";
import { finderBrief, taskCheckBrief, verifierBrief } from "../../agents/briefs/patterns/briefs.ts";
import { FINDER, VERIFIER } from "../../agents/briefs/patterns/roles.ts";
import { activationOf } from "../../evidence/activation.ts";
import { parseCitation, resolveCitation } from "../../gate/citations.ts";
import { verify as verifyProject } from "../../gate/verify.ts";
import { changedPaths } from "../../git/diff.ts";
import { unlessGitFails } from "../../git/git.ts";
import { confirmedEarlier } from "./confirmed.ts";
import { siftClaims } from "./findings.ts";
import { askOrHalt, askOrMiss, type PatternJob, type PatternState } from "./job.ts";
import { Locator } from "./locator.ts";
import { captureTarget, changeOf, excerptOf, materialOf, patchesOf } from "./material.ts";
import { patternReport } from "./report.ts";
import { changedSinceCapture, presentTree } from "./target.ts";

const TASK_NOT_DONE: Finding = {
  id: TASK_CLAIM,
  file: "",
  line: 0,
  code: "",
  severity: "critical",
  title: "The change does not do the task",
  detail: "",
};

export async function capture(job: PatternJob): Promise<PatternEvent> {
  return { type: "target.captured", capture: await captureTarget(job) };
}

export async function find(job: PatternJob): Promise<PatternEvent> {
  const { request, search } = job.run.context;
  const known = findingsOf(search);
  const brief = finderBrief(request, await materialOf(job), known);
  const reply = await askOrHalt(job, FINDER, job.cast.finder, brief);
  const locator = new Locator(job.root, changeOf(job.run));
  const standing = request.command === "ship" ? await confirmedEarlier(job.run, locator) : [];
  const round = siftClaims(locator, reply.findings, known, standing);
  if (request.command === "build") round.findings.unshift(TASK_NOT_DONE);
  return { type: "findings.reported", ...round };
}

export async function verify(job: PatternJob): Promise<PatternEvent> {
  const { request, search } = job.run.context;
  const { item = "" } = job.order;
  const [id, seat] = item.split("/");
  const finding = findingsOf(search).find((candidate) => candidate.id === id);
  const backend = job.cast.verifiers[Number(seat)];
  if (!finding || backend === undefined) throw new Error(`${item} names no finding and verifier`);
  const brief = (): Section[] => {
    const patches = patchesOf(job);
    if (id === TASK_CLAIM) return taskCheckBrief(request, patches);
    const own = patches.filter(({ name }) => name === finding.file);
    const shown = own.length > 0 && !finding.earlier ? own : patches;
    return verifierBrief(request, finding, { excerpt: excerptOf(job.root, finding), patches: shown });
  };
  const verdict = await askOrMiss(job, VERIFIER, backend, brief, (reply) => faultOf(job, finding, reply));
  return { type: "finding.judged", item, verdict };
}

function faultOf({ run, root }: PatternJob, { earlier }: Finding, reply: VerifierReply): string | undefined {
  if (!reply.refuted) return undefined;
  const cited = resolveCitation(root, reply.citation ?? "");
  const { path, lines } = cited.ok ? cited.citation : parseCitation(reply.citation ?? "");
  const location = lines && new Locator(root, changeOf(run)).locate({ file: path, line: lines.from });
  if (!location || "problem" in location || !(cited.ok || location.removed)) {
    const problem = reply.citation && !cited.ok ? `, and ${cited.problem}` : "";
    return `A refutation must cite real lines, as path:N or path:N-M${problem}.`;
  }
  if (!earlier || earlier.changed.includes(location.file)) return undefined;
  return "This finding was confirmed before, so a refutation must cite the fix, in a file that has changed since.";
}

export async function conclude({ run, artifacts, render }: PatternJob): Promise<PatternEvent> {
  const needsProof = run.context.request.command === "ship" && activationOf(run.project.root) === "active";
  const closing = { changed: await changedSinceCapture(run), proof: needsProof ? await proofOf(run) : undefined };
  const event = { type: "run.concluded", closing } as const;
  const context = record(run.context, event);
  const status = objections(context).length > 0 ? "REFUSED" : "COMPLETE";
  const report = patternReport({ id: run.id, project: run.project, lines: run.lines, context, status });
  for (const [name, text] of Object.entries(render(report))) await artifacts.writeVerbatim(["reviews", name], text);
  return event;
}

/** A verdict is about the working files, so it does not cover another version of them that is staged, nor a part of the work. */
async function proofOf({ project, context }: PatternState): Promise<Closing["proof"]> {
  const { ok, status, summary, next, run } = await verifyProject(project);
  const { staged, from = "" } = context.request.target;
  const tree = context.search.capture?.tree ?? "";
  if (!ok || !run || !staged) return { ok, status, summary, next };
  const { base, tree: judged } = run.context;
  const work = (await unlessGitFails(changedPaths(project, base.tree, judged))) ?? [];
  const needed = new Set([...(await changedPaths(project, from, tree)), ...work].map(({ path }) => path));
  const unstaged = await changedPaths(project, tree, await presentTree(project, { staged: false }));
  const unproven = unstaged.find(({ path }) => needed.has(path));
  if (!unproven) return { ok, status, summary };
  const why = `${unproven.path} is not staged as it was judged.`;
  return { ok: false, status: "STALE", summary: why, next: "git add --interactive" };
}
