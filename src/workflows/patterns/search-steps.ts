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
import { resolveCitation } from "../../gate/citations.ts";
import { siftClaims } from "./findings.ts";
import { askOrHalt, askOrMiss, castOf, type PatternJob } from "./job.ts";
import { captureTarget, excerptOf, materialOf, patchesOf } from "./material.ts";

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
  const round = siftClaims(job.root, reply.findings, known);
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
    const material = { excerpt: excerptOf(job.root, finding), patches: own.length > 0 ? own : patches };
    return verifierBrief(request, finding, material, retry);
  };
  const question = { role: "verifier", backend, prompt: VERIFIER_PROMPT, brief, schema: verifierReplySchema };
  return { type: "finding.judged", item, verdict: await askOrMiss(job, question, (reply) => faultOf(job.root, reply)) };
}

function faultOf(root: string, { refuted, citation }: VerifierReply): string | undefined {
  if (!refuted) return undefined;
  const cited = citation ? resolveCitation(root, citation) : undefined;
  if (cited?.ok && cited.citation.lines) return undefined;
  return `A refutation must cite real lines, as path:N or path:N-M${cited?.ok === false ? `, and ${cited.problem}` : ""}.`;
}
