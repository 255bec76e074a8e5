import { type Closing, type PatternEvent, record } from "../../../machines/patterns/context.ts";
import { objections } from "../../../machines/patterns/objections.ts";
import { activationOf } from "../../evidence/activation.ts";
import { verify } from "../../gate/verify.ts";
import { changedPaths } from "../../git/diff.ts";
import { unlessGitFails } from "../../git/git.ts";
import { type PatternJob, type PatternState, reviewPlace } from "./job.ts";
import { patternReport } from "./report.ts";
import { changedSinceCapture, presentTree } from "./target.ts";

export async function conclude({ run, artifacts, render }: PatternJob): Promise<PatternEvent> {
  const needsProof = run.context.request.command === "ship" && activationOf(run.project.root) === "active";
  const closing = { changed: await changedSinceCapture(run), proof: needsProof ? await proofOf(run) : undefined };
  const event = { type: "run.concluded", closing } as const;
  const context = record(run.context, event);
  const status = objections(context).length > 0 ? "REFUSED" : "COMPLETE";
  const report = patternReport({ id: run.id, project: run.project, lines: run.lines, context, status });
  for (const [name, text] of Object.entries(render(report))) await artifacts.writeVerbatim(reviewPlace(name), text);
  return event;
}

/** A verdict is about the working files, so it does not cover another version of them that is staged, nor a part of the work. */
async function proofOf({ project, context }: PatternState): Promise<Closing["proof"]> {
  const { ok, status, summary, next, run } = await verify(project);
  const { staged, from = "" } = context.request.target;
  const tree = context.search.capture?.tree ?? "";
  if (!ok || !run || !staged) return { ok, status, summary, next };
  const { base, tree: judged } = run.context;
  const work = (await unlessGitFails(changedPaths(project, base.tree, judged))) ?? [];
  const needed = new Set([...(await changedPaths(project, from, tree)), ...work].map(({ path }) => path));
  const unstaged = await changedPaths(project, tree, await presentTree(project, { staged: false }));
  const unproven = unstaged.find(({ path }) => needed.has(path));
  if (!unproven) return { ok, status, summary };
  return {
    ok: false,
    status: "STALE",
    summary: `${unproven.path} is not staged as it was judged.`,
    next: "git add --interactive",
  };
}
