import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { PatternEvent } from "../../../machines/patterns/context.ts";
import { isMiss, type MissedCall } from "../../../machines/patterns/request.ts";
import {
  type BuildCandidate,
  type CandidateName,
  judgeReplySchema,
  usableCandidates,
} from "../../../machines/patterns/work.ts";
import { patchExhibits } from "../../agents/briefs/patch.ts";
import { judgeBrief } from "../../agents/briefs/patterns/build.ts";
import { JUDGE_PROMPT } from "../../agents/briefs/patterns/prompts.ts";
import { readArtifact } from "../../evidence/artifacts.ts";
import { redact } from "../../evidence/redaction.ts";
import { GitError } from "../../git/git.ts";
import { ensureStateFolder } from "../../git/checkout.ts";
import { withScratchCheckout } from "../../sandbox/scratch-checkout.ts";
import { exactPatch, applyChange, treeOfCheckout } from "../../git/apply-change.ts";
import { Halted } from "../host.ts";
import { askImplementer } from "./implementer.ts";
import { askOrHalt, castOf, haltOver, missOf, type PatternJob, reviewPlace } from "./job.ts";

const BINARY_CONTENT = /(?<=\nGIT binary patch\n)[\s\S]*/;

export async function compete(job: PatternJob): Promise<PatternEvent> {
  const { project, context } = job.run;
  const item = judgeReplySchema.shape.winner.parse(job.order.item);
  const base = { tree: context.request.target.from ?? "" };
  const candidate = await withScratchCheckout(project, base, async (root): Promise<BuildCandidate | MissedCall> => {
    const account = await askImplementer(job, root);
    if (isMiss(account)) return account;
    const tree = await treeOfCheckout(project, base.tree, root);
    if (tree === base.tree) return missOf(castOf(job.run).implementer, "it changed nothing.");
    return { ...account, tree, ...(await keepPatch(job, item, await exactPatch(project, base.tree, tree))) };
  });
  return { type: "candidate.finished", item, candidate };
}

/** The judge sees the two patches, and neither their authors nor their accounts. */
export async function judge(job: PatternJob): Promise<PatternEvent> {
  const { request, work } = job.run.context;
  const usable = usableCandidates(work);
  const [first, second] = usable;
  if (!first) throw haltOver("Neither implementation could be used.", work.candidates);
  if (!second || second.tree === first.tree) {
    const reason = second ? "The two implementations are the same." : "It is the only implementation.";
    return { type: "winner.chosen", choice: { winner: first.name, reason } };
  }
  const candidates = usable.map(({ name, patch }) => ({
    name,
    patches: patchExhibits(patch, readArtifact(job.run, patch).toString()).map((exhibit) => ({
      ...exhibit,
      read: () => exhibit.read().replace(BINARY_CONTENT, ""),
    })),
  }));
  const { winner, reason } = await askOrHalt(job, {
    role: "judge",
    backend: castOf(job.run).judge,
    prompt: JUDGE_PROMPT,
    brief: (retry) => judgeBrief(request.task, candidates, retry),
    schema: judgeReplySchema,
  });
  return { type: "winner.chosen", choice: { winner, reason: redact(reason) } };
}

export async function apply({ run }: PatternJob): Promise<PatternEvent> {
  const { request, work } = run.context;
  const winner = usableCandidates(work).find(({ name }) => name === work.choice?.winner);
  if (!winner) throw new Error("The chosen implementation does not exist");
  try {
    return { type: "winner.applied", onto: await applyChange(run.project, request.target.from ?? "", winner.tree) };
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    throw new Halted(
      `Implementation ${winner.name} conflicts with your files as they are now, so none of it was applied.\n` +
        `${error.message}\nMove those edits aside and resume. Or merge ${winner.exactPatch ?? winner.patch} by hand, ` +
        "and end the run with `crucible abandon`.",
    );
  }
}

/** Evidence holds no secret, and a patch with one masked no longer applies. The exact one then stays in this checkout. */
async function keepPatch(
  { run, artifacts }: PatternJob,
  name: CandidateName,
  raw: string,
): Promise<Pick<BuildCandidate, "patch" | "exactPatch">> {
  const file = `candidate-${name}.patch`;
  const exact = Buffer.from(raw, "latin1");
  const masked = redact(exact.toString());
  if (masked === exact.toString()) return { patch: await artifacts.writeVerbatim(reviewPlace(file), exact) };
  const copy = join(ensureStateFolder(run.project), "patches", run.id, file);
  mkdirSync(dirname(copy), { recursive: true });
  writeFileSync(copy, exact, { mode: 0o600, flush: true });
  return {
    patch: await artifacts.writeVerbatim(reviewPlace(file), masked),
    exactPatch: relative(run.project.root, copy),
  };
}
