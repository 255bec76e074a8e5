import { join } from "node:path";
import * as z from "zod";
import type { ForgeEvent } from "../../../machines/forge/events.ts";
import type { EarlierResult } from "../../../machines/forge/records.ts";
import { checksToRun } from "../../checks/suites/checks-to-run.ts";
import { redact } from "../../evidence/redaction.ts";
import { earlierCriteria, type TaskCriteria } from "../../gate/branch/earlier-criteria.ts";
import { commandOf } from "../../text/check-commands.ts";
import { runEarlierTasks } from "../checking/earlier-tasks.ts";
import { runProjectChecks } from "../checking/project-checks.ts";
import { requireConsent } from "./consent.ts";
import type { ForgeJob } from "./job.ts";
import { startOfWork } from "./passes.ts";
import { haltForObstacles, requireConsentToBaseChecks } from "./project-halts.ts";
import { readRecord, writeRecord } from "../../project/private-records.ts";
import { ensureStateFolder } from "../../git/checkout.ts";

/** What no plan can leave out: the project's own checks, and the criteria of the branch's earlier proofs. */
export async function checkProject(job: ForgeJob): Promise<ForgeEvent> {
  const { run, signal, artifacts } = job;
  const { project, context } = run;
  const tasks = await earlierCriteria(run);
  await requireConsent(job, ...tasks.map(({ contract }) => contract));
  const wanted = await checksToRun(project, context.base.tree, project.target ? "all" : "run");
  await requireConsentToBaseChecks(run, wanted.replaced);
  const checked = await runProjectChecks(project, wanted, {
    around: (name, check) => announcing(job, name, check),
    unattended: context.settings.options.consented,
    triesNewTests: true,
    baseTree: context.base.tree,
    tree: context.tree,
    sinceMs: startOfWork(run),
    signal,
    store: (name, content) => artifacts.writeVerbatim(["validation-artifacts", `checks/${name}`], content),
  });
  job.announce(undefined);
  haltForObstacles(run, checked);
  return { type: "project.checked", projectChecks: checked.projectChecks, earlier: await runEarlier(job, tasks) };
}

async function runEarlier({ run, signal, artifacts }: ForgeJob, tasks: TaskCriteria[]): Promise<EarlierResult[]> {
  const { results } = await runEarlierTasks(run.project, tasks, {
    tree: run.context.tree,
    signal,
    store: (name, content) => artifacts.writeVerbatim(["validation-artifacts", `earlier/${name}`], content),
  });
  const commands = new Map(
    tasks.flatMap(({ runId, contract }) =>
      contract.criteria.map((check) => [`${runId}/${check.id}`, redact(commandOf(check, contract.services))]),
    ),
  );
  return results.map((one) => ({ ...one, output: undefined, claim: redact(one.claim), command: commands.get(one.id) }));
}

const timesSchema = z.record(z.string(), z.number());

/** Tells the host which of the project's checks the step is at, and how long that one took in the last run. */
async function announcing<T>({ run, announce }: ForgeJob, name: string, check: () => Promise<T>): Promise<T> {
  const file = join(ensureStateFolder(run.project), "check-times.json");
  const times = new Map(Object.entries(readRecord(file, timesSchema) ?? {}));
  announce({ name, lastMs: times.get(name) });
  const began = performance.now();
  const result = await check();
  times.set(name, Math.round(performance.now() - began));
  writeRecord(file, Object.fromEntries(times));
  return result;
}
