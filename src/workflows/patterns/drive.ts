import { evidenceAudit } from "../../../machines/evidence-audit.ts";
import type { PatternEvent } from "../../../machines/patterns/context.ts";
import { audit, bench, build, PATTERNS, review } from "../../../machines/patterns/machines.ts";
import type { PatternRequest } from "../../../machines/patterns/request.ts";
import type { Workflow } from "../../../machines/workflow.ts";
import { conceal, reveal } from "../../evidence/concealment.ts";
import { ifWhole } from "../../evidence/current-run.ts";
import { hideEnvFiles } from "../../evidence/env-files.ts";
import { prepareEvidenceRoot } from "../../evidence/folders.ts";
import { indexRun } from "../../evidence/indexes.ts";
import { redact, redactInstructions } from "../../evidence/redaction.ts";
import { kindOfRun, newestRunId, newRunId } from "../../evidence/run-ids.ts";
import { Run } from "../../evidence/run.ts";
import { requireUsersConfig } from "../../project/executor-config.ts";
import type { Project } from "../../project/project.ts";
import { withScratchCheckout } from "../../sandbox/scratch-checkout.ts";
import type { Host } from "../host.ts";
import { drive, type Steps } from "../loop.ts";
import * as benchSteps from "./bench-steps.ts";
import * as buildSteps from "./build-steps.ts";
import { castFor, type PatternChoices, requirePatternCast } from "./cast.ts";
import { dismissConfirmed, rememberConfirmed } from "./confirmed.ts";
import type { PatternRun, Render } from "./job.ts";
import * as searchSteps from "./search-steps.ts";
import { changedSinceCapture, presentTree } from "./target.ts";
import { Vendors } from "./vendors.ts";

const WORKFLOW_OF = { review, ship: review, audit, build, bench };

const STEPS = { ...searchSteps, ...buildSteps, ...benchSteps };

/** Opens a pattern's journal. Bad input throws before anything is written there. */
export async function startPattern(
  project: Project,
  asked: Omit<PatternRequest, "cast">,
  choices: PatternChoices,
): Promise<PatternRun> {
  requireUsersConfig(project);
  const cast = castFor(project.config, asked, choices);
  requirePatternCast(cast, asked);
  prepareEvidenceRoot(project.evidenceRoot);
  await hideEnvFiles(project);
  const task = asked.task && redactInstructions(asked.task);
  const request = { ...asked, task, again: asked.again && redact(asked.again), cast: conceal(project, cast, redact) };
  const workflow = WORKFLOW_OF[asked.command];
  return Run.create(workflow, project, newRunId(project, workflow.kind), { event: { type: "run.started", request } });
}

/** Takes a run as far as it can go. */
export async function drivePattern(run: PatternRun, host: Host, render: Render): Promise<void> {
  await withTargetOnDisk(run, (root) => {
    const surroundings = { root, render, cast: reveal(run.project, run.context.request.cast), vendors: new Vendors() };
    const steps: Steps<PatternRun["context"], PatternEvent> = {};
    for (const [name, step] of Object.entries(STEPS)) steps[name] = (job) => step(Object.assign(job, surroundings));
    return drive(run, steps, host);
  });
  rememberConfirmed(run);
  await indexRun(run.project.evidenceRoot, run.id);
}

/** Readies an unfinished run to go on. `agent` takes over the roles that `--agent` fills. */
export async function reopenPattern(project: Project, id: string, agent: string | undefined): Promise<PatternRun> {
  const workflow = PATTERNS.find(({ kind }) => kind === kindOfRun(id));
  if (!workflow) throw new Error(`Run ${id} is no pattern`);
  const run = Run.open(workflow, project, id);
  const { request } = run.context;
  const cast = { ...reveal(project, request.cast) };
  if (agent !== undefined) {
    Object.assign(cast, { finder: agent, judge: agent }, !request.contest && { implementer: agent });
    requirePatternCast({ ...cast, implementer: agent }, request);
  }
  await run.append({ event: { type: "run.resumed", cast: conceal(project, cast, redact) } });
  if ((await changedSinceCapture(run)).length > 0) await run.append({ event: { type: "target.changed" } });
  return run;
}

/** Agents open files for themselves, so a staged change is judged in a checkout of it unless the working files are the same. */
async function withTargetOnDisk({ project, context }: PatternRun, use: (root: string) => Promise<void>): Promise<void> {
  const { target } = context.request;
  if (!target.staged) return use(project.root);
  const [tree, working] = await Promise.all([presentTree(project, target), presentTree(project, { staged: false })]);
  if (tree === working || tree === target.from) return use(project.root);
  return withScratchCheckout(project, { tree }, use);
}

type AbandonableEvent = { type: string; reason?: string };

const NEVER_CURRENT: Workflow<unknown, AbandonableEvent>[] = [...PATTERNS, evidenceAudit];

/**
 * The newest run, if it is a pattern or an evidence audit that has not finished. A damaged one is passed over, or it would
 * stand between the user and the forge for good.
 */
export function unfinishedPattern(project: Project): Run<unknown, AbandonableEvent> | undefined {
  const id = newestRunId(project) ?? "";
  const workflow = NEVER_CURRENT.find(({ kind }) => kind === kindOfRun(id));
  const run = workflow && ifWhole(() => Run.open(workflow, project, id));
  return run?.finished ? undefined : run;
}

/** Gives up the newest run if it is an unfinished pattern. If it is a `ship`, dismisses the confirmed findings that held it. */
export async function abandonPattern(
  project: Project,
  reason: string,
): Promise<{ runId: string; dismissed: number } | undefined> {
  const runId = newestRunId(project) ?? "";
  if (await unfinishedPattern(project)?.append({ event: { type: "run.abandoned", reason } }))
    return { runId, dismissed: 0 };
  const run = kindOfRun(runId) === review.kind ? ifWhole(() => Run.open(review, project, runId)) : undefined;
  const dismissed = run?.context.request.command === "ship" ? dismissConfirmed(run) : 0;
  return dismissed > 0 ? { runId, dismissed } : undefined;
}
