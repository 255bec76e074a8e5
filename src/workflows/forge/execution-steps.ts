import type { ForgeEvent } from "../../../machines/forge/events.ts";
import { executorReplySchema } from "../../../machines/schemas/replies.ts";
import { BUILTIN } from "../../../machines/schemas/roles.ts";
import { briefFor, promptFor } from "../../agents/briefs/forge.ts";
import { ABSENT, brokenControls, readControls } from "../../project/controls.ts";
import { hideEnvFiles } from "../../evidence/env-files.ts";
import { PLACES } from "../../evidence/layout.ts";
import { redact } from "../../evidence/redaction.ts";
import { runProcess } from "../../process/processes.ts";
import { callFor, haltIfSpent } from "../ask.ts";
import { Deferred, Halted, NoData } from "../host.ts";
import { EXEC_PREFIX } from "./cast.ts";
import { backendOf, type ForgeJob, haltIfOverBudget, refuse } from "./job.ts";
import { beginExecution, endExecution } from "../../project/executor-config.ts";
import { type Controls, failure } from "../../../machines/forge/records.ts";
import { engineRefusal } from "../../../machines/forge/refusals.ts";
import { CONFIG_PATH } from "../../git/checkout.ts";

const QUOTED_CHARACTERS = 500;
const HANDOVER_CHARACTERS = 3000;
const RESUME_WITH_A_LINE = "crucible resume --exec '<shell line>'";
const IF_DONE_BY_HAND = "If you make the change yourself, go on with `crucible resume --exec true`.";

export async function startWork({ run }: ForgeJob): Promise<ForgeEvent> {
  return { type: "work.started", controls: readControls(run.project.root) };
}

/** An executor can write to the project. However its work ends, a change to the controls refuses the run. */
export async function execute(job: ForgeJob): Promise<ForgeEvent> {
  const { project, context } = job.run;
  const { controls = {}, settings } = context;
  const config = controls[CONFIG_PATH] ?? ABSENT;
  // In a session the user is at hand, and may switch the hooks off at any moment; the guard keeps the agent from it.
  const watched = settings.options.session === undefined ? controls : { [CONFIG_PATH]: config };
  const check = (): ForgeEvent | undefined => {
    endExecution(project, config);
    return refusalOver(brokenControls(project.root, watched), job.order.phase ?? "");
  };
  // The step may have been killed after changing them, and must not then run again under its own settings.
  const earlier = check();
  if (earlier) return earlier;
  beginExecution(project, config);
  const [outcome] = await Promise.allSettled([work(job)]);
  const refusal = check();
  if (refusal) return refusal;
  if (outcome.status === "fulfilled") return outcome.value;
  // The work was handed to a session, which is still at it.
  if (outcome.reason instanceof Deferred) beginExecution(project, config);
  throw outcome.reason;
}

function refusalOver(controls: Controls, phase: string): ForgeEvent | undefined {
  const gaps = Object.entries(controls).map(([path, state]) => {
    const reason = state === ABSENT ? "it did not exist before; remove it" : "it was changed or removed; restore it";
    return failure("settings", reason, path);
  });
  const summary = "Crucible's own settings were changed along with the work.";
  return gaps.length > 0 ? refuse({ ...engineRefusal("controls", phase, summary, gaps), controls }) : undefined;
}

async function work(job: ForgeJob): Promise<ForgeEvent> {
  haltIfSpent(job);
  const backend = backendOf(job.run, "executor");
  if (backend === BUILTIN)
    throw new Halted(`The builtin backend cannot execute. ${IF_DONE_BY_HAND}`, RESUME_WITH_A_LINE);
  const isShellLine = backend.startsWith(EXEC_PREFIX);
  const log = await (isShellLine ? runShellLine(job, backend.slice(EXEC_PREFIX.length)) : askExecutor(job, backend));
  // The executor may have written a new .env file, and printed one of its values.
  await hideEnvFiles(job.run.project);
  await job.artifacts.write(PLACES.executionLog, log);
  const handover = isShellLine ? undefined : redact(log).trim().slice(0, HANDOVER_CHARACTERS);
  return { type: "work.finished", handover };
}

/** What the executor says counts for nothing with the gate, so a reply in prose is as good as one in the format. */
async function askExecutor(job: ForgeJob, backend: string): Promise<string> {
  const { run } = job;
  const { evidenceDir, executorTools } = run.project.config;
  haltIfOverBudget(run);
  const answer = await callFor(job, {
    role: "executor",
    backend,
    prompt: promptFor("executor"),
    brief: briefFor(run, { role: "executor" }),
    schema: executorReplySchema,
    access: "edit",
    hidden: [`${evidenceDir}/runs/**`, ".crucible/**"],
    extraTools: executorTools,
  });
  if (!answer.ok && answer.failure.kind === "malformed") return `${answer.failure.text ?? ""}\n`;
  if (!answer.ok) throw new NoData("executor", answer.failure.message, true);
  if (answer.reply.status === "cannot")
    throw new NoData("executor", `the task cannot be done: ${answer.reply.summary}\n${IF_DONE_BY_HAND}`, true);
  return `${answer.reply.summary}\n`;
}

async function runShellLine({ run, signal }: ForgeJob, line: string): Promise<string> {
  const seconds = run.project.config.timeouts.agent;
  const { exitCode, timedOut, stdout, stderr } = await runProcess({
    command: "bash",
    args: ["-c", line],
    cwd: run.project.root,
    env: { CRUCIBLE_ROLE: "executor" },
    input: briefFor(run, { role: "executor" }),
    timeoutMs: seconds * 1000,
    signal,
  });
  if (exitCode === 0) return `$ ${line}\n--- stdout\n${stdout}\n--- stderr\n${stderr}\n`;
  const outcome = timedOut ? `did not finish within ${seconds} s` : `exited with ${exitCode ?? "a signal"}`;
  const said = redact(stderr || stdout)
    .trim()
    .slice(-QUOTED_CHARACTERS);
  const ways = `\`crucible resume\` runs it again, and \`${RESUME_WITH_A_LINE}\` runs another. ${IF_DONE_BY_HAND}`;
  throw new Halted(`The --exec line ${outcome}. ${said}\n${ways}`);
}
