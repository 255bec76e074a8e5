import { existsSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import type { PatternEvent } from "../../../machines/patterns/context.ts";
import { isMiss, type MissedCall } from "../../../machines/patterns/request.ts";
import { type BuildCandidate, judgeReplySchema, usableCandidates } from "../../../machines/patterns/work.ts";
import { patchExhibits } from "../../agents/briefs/patch.ts";
import { implementerBrief, judgeBrief, selectorBrief } from "../../agents/briefs/patterns/briefs.ts";
import { IMPLEMENTER, JUDGE, SELECTOR } from "../../agents/briefs/patterns/roles.ts";
import { isInstalled } from "../../agents/call.ts";
import { activationOf } from "../../evidence/activation.ts";
import { readArtifact } from "../../evidence/artifacts.ts";
import { redact } from "../../evidence/redaction.ts";
import { applyChange, exactPatch, treeOfCheckout } from "../../git/apply-change.ts";
import { ensureStateFolder } from "../../git/checkout.ts";
import { GitError } from "../../git/git.ts";
import { writeWithFolders } from "../../process/writing.ts";
import { withScratchCheckout } from "../../sandbox/scratch-checkout.ts";
import { installedSkills, type Skill } from "../../skills/installed.ts";
import { findSkills, localPath, portablePath } from "../../skills/search.ts";
import { callFor, haltIfSpent } from "../ask.ts";
import { Halted, NoData } from "../host.ts";
import { askOrHalt, askOrMiss, haltOver, missOf, type PatternJob } from "./job.ts";

const MOST_RANKED_SKILLS = 3;

export async function chooseSkills(job: PatternJob): Promise<PatternEvent> {
  const { project, context } = job.run;
  const { candidates } = await findSkills(context.request.task ?? "", project.root);
  const picked = isInstalled("agy") ? await askAgy(job, candidates) : undefined;
  const named = (skills: Skill[]): Pick<Skill, "name" | "path">[] =>
    skills.map(({ name, path }) => ({ name, path: portablePath(project.root, path) }));
  return {
    type: "skills.chosen",
    skills: Array.isArray(picked)
      ? { by: "agy", chosen: named(picked) }
      : { by: "ranking", chosen: named(candidates.slice(0, MOST_RANKED_SKILLS)), miss: picked },
  };
}

export async function implement(job: PatternJob): Promise<PatternEvent> {
  haltIfSpent(job);
  const account = await askImplementer(job, job.root);
  if (isMiss(account)) throw new NoData("implementer", account.error, true);
  return { type: "task.implemented", ...account };
}

/** It may choose any installed skill. The ranked ones are listed first, in case the list is cut. */
async function askAgy(job: PatternJob, ranked: Skill[]): Promise<Skill[] | MissedCall | undefined> {
  const { project, context } = job.run;
  const { skills: installed } = installedSkills(project.root);
  const skills = [...ranked, ...installed.filter(({ path }) => !ranked.some((skill) => skill.path === path))];
  if (skills.length === 0) return undefined;
  const reply = await askOrMiss(job, SELECTOR, "agy", () => selectorBrief(context.request, skills));
  if (isMiss(reply)) return reply;
  const names = new Set(reply.skills.map(({ name }) => name));
  return [...names].flatMap((name) => skills.find((skill) => skill.name === name) ?? []);
}

const BINARY_CONTENT = /(?<=\nGIT binary patch\n)[\s\S]*/;

export async function compete(job: PatternJob): Promise<PatternEvent> {
  const { project, context } = job.run;
  const item = judgeReplySchema.shape.winner.parse(job.order.item);
  const base = { tree: context.request.target.from ?? "" };
  const candidate = await withScratchCheckout(project, base, async (root): Promise<BuildCandidate | MissedCall> => {
    const account = await askImplementer(job, root);
    if (isMiss(account)) return account;
    const tree = await treeOfCheckout(project, base.tree, root);
    if (tree === base.tree) return missOf(job.cast.implementer, "it changed nothing.");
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
  const { winner, reason } = await askOrHalt(job, JUDGE, job.cast.judge, judgeBrief(request, candidates));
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
  name: string,
  raw: string,
): Promise<Pick<BuildCandidate, "patch" | "exactPatch">> {
  const file = `candidate-${name}.patch`;
  const exact = Buffer.from(raw, "latin1");
  const masked = redact(exact.toString());
  const isExact = masked === exact.toString();
  const patch = await artifacts.writeVerbatim(["reviews", file], isExact ? exact : masked);
  if (isExact) return { patch };
  const copy = join(ensureStateFolder(run.project), "patches", run.id, file);
  writeWithFolders(copy, exact, { mode: 0o600, flush: true });
  return { patch, exactPatch: relative(run.project.root, copy) };
}

/** Has the task carried out in `root`. Only the files count, so an account in prose is as good as one in the format. */
async function askImplementer(job: PatternJob, root: string): Promise<{ summary: string } | MissedCall> {
  const { project, context } = job.run;
  const { evidenceDir, executorTools, tests } = project.config;
  const backend = job.cast.implementer;
  const skills = (context.work.skills?.chosen ?? [])
    .map(({ name, path }) => ({ name, path: localPath(project.root, path) }))
    .filter(({ path }) => existsSync(path))
    .map((skill) => ({ ...skill, read: () => readFileSync(skill.path, "utf8") }));
  const rules = { evidenceDir, tests: activationOf(project.root) === "active" ? tests : undefined };
  const answer = await callFor(job, {
    ...IMPLEMENTER,
    backend,
    brief: IMPLEMENTER.brief(implementerBrief(context.request, skills, rules)),
    access: "edit",
    cwd: root,
    hidden: [`${evidenceDir}/runs/**`, ".crucible/**"],
    extraTools: executorTools,
  });
  if (!answer.ok) {
    const { kind, text = "", message } = answer.failure;
    return kind === "malformed" ? { summary: text.trim() } : missOf(backend, message);
  }
  const { status, summary } = answer.reply;
  return status === "done" ? { summary: redact(summary) } : missOf(backend, `the task cannot be done: ${summary}`);
}
