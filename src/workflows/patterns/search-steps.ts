import type { PatternEvent } from "../../../machines/patterns/context.ts";
import { findingsOf, TASK_CLAIM } from "../../../machines/patterns/search.ts";
import {
  type Finding,
  finderReplySchema,
  type VerifierReply,
  verifierReplySchema,
} from "../../../machines/schemas/finding.ts";
import { FINDER_PROMPT, VERIFIER_PROMPT } from "../../agents/briefs/patterns/prompts.ts";
import { finderBrief, taskCheckBrief, verifierBrief } from "../../agents/briefs/patterns/search.ts";
import { parseCitation, resolveCitation } from "../../gate/citations.ts";
import { confirmedEarlier } from "./confirmed.ts";
import { siftClaims } from "./findings.ts";
import { askOrHalt, askOrMiss, castOf, type PatternJob } from "./job.ts";
import { Locator } from "./locator.ts";
import { captureTarget, changeOf, excerptOf, materialOf, patchesOf } from "./material.ts";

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
  const material = await materialOf(job);
  const reply = await askOrHalt(job, {
    role: "finder",
    backend: castOf(job.run).finder,
    prompt: FINDER_PROMPT,
    brief: (retry) => finderBrief(request, material, known, retry),
    schema: finderReplySchema,
  });
  const change = changeOf(job.run);
  const locator = new Locator(job.root, change);
  const standing = request.command === "ship" ? await confirmedEarlier(job.run, locator, change) : [];
  const round = siftClaims(locator, reply.findings, known, standing);
  if (request.command === "build") round.findings.unshift(TASK_NOT_DONE);
  return { type: "findings.reported", ...round };
}

export async function verify(job: PatternJob): Promise<PatternEvent> {
  const { request, search } = job.run.context;
  const { item = "" } = job.order;
  const [id, seat] = item.split("/");
  const finding = findingsOf(search).find((candidate) => candidate.id === id);
  const backend = castOf(job.run).verifiers[Number(seat)];
  if (!finding || backend === undefined) throw new Error(`${item} names no finding and verifier`);
  const brief = (retry?: string): string => {
    const patches = patchesOf(job);
    if (id === TASK_CLAIM) return taskCheckBrief(request, patches, retry);
    const own = patches.filter(({ name }) => name === finding.file);
    const material = {
      excerpt: excerptOf(job.root, finding),
      patches: own.length > 0 && !finding.earlier ? own : patches,
    };
    return verifierBrief(request, finding, material, retry);
  };
  const question = { role: "verifier", backend, prompt: VERIFIER_PROMPT, brief, schema: verifierReplySchema };
  const verdict = await askOrMiss(job, question, (reply) => faultOf(job, finding, reply));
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
