import type { ForgeEvent } from "../../../machines/forge/events.ts";
import type { Controls, Gap, Refusal } from "../../../machines/forge/records.ts";
import { engineRefusal } from "../../../machines/forge/refusals.ts";
import { ABSENT, brokenControls, readControls } from "../../project/controls.ts";
import { CONFIG_PATH } from "../../project/config.ts";
import { beginExecution, endExecution } from "../../project/executor-config.ts";
import { Deferred } from "../host.ts";
import { type ForgeJob, refuse } from "../forge/job.ts";

/** Runs a step in which an executor can write to the project. However it ends, a change to the controls refuses the run. */
export async function watchingControls(
  job: ForgeJob,
  step: () => Promise<ForgeEvent>,
  expected: Controls = readControls(job.run.project.root),
): Promise<ForgeEvent> {
  const { project } = job.run;
  const config = expected[CONFIG_PATH] ?? ABSENT;
  const check = (): Refusal | undefined => {
    endExecution(project, config);
    return controlsRefusal(project.root, expected, job.order.phase ?? "");
  };
  // The step may have been killed after changing them, and must not then run again under its own settings.
  const earlier = check();
  if (earlier) return refuse(earlier);
  beginExecution(project, config);
  const [outcome] = await Promise.allSettled([step()]);
  const refusal = check();
  if (refusal) return refuse(refusal);
  if (outcome.status === "fulfilled") return outcome.value;
  // The work was handed to a session, which is still at it.
  if (outcome.reason instanceof Deferred) beginExecution(project, config);
  throw outcome.reason;
}

export function controlsRefusal(root: string, expected: Controls, phase: string): Refusal | undefined {
  const controls = brokenControls(root, expected);
  const gaps = Object.entries(controls).map(([path, state]): Gap => {
    const reason = state === ABSENT ? "it did not exist before; remove it" : "it was changed or removed; restore it";
    return { id: "settings", status: "FAIL", citation: path, reason };
  });
  if (gaps.length === 0) return undefined;
  return {
    ...engineRefusal("controls", phase, "Crucible's own settings were changed along with the work.", gaps),
    controls,
  };
}
