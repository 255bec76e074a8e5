import type { ForgeEvent } from "../../../machines/forge/events.ts";
import type { Controls, Gap, Refusal } from "../../../machines/forge/records.ts";
import { engineRefusal } from "../../../machines/forge/refusals.ts";
import { ABSENT, brokenControls, readControls } from "../../project/controls.ts";
import { type ForgeJob, refuse } from "../forge/job.ts";

/** Runs a step that lets other people's code loose in the project. However it ends, a change to the controls refuses. */
export async function watchingControls(
  job: ForgeJob,
  step: () => Promise<ForgeEvent>,
  expected: Controls = readControls(job.run.project.root),
): Promise<ForgeEvent> {
  const check = (): Refusal | undefined => controlsRefusal(job.run.project.root, expected, job.order.phase ?? "");
  // The step may have been killed after changing them, and must not then run again under its own settings.
  const earlier = check();
  if (earlier) return refuse(earlier);
  const [outcome] = await Promise.allSettled([step()]);
  const refusal = check();
  if (refusal) return refuse(refusal);
  if (outcome.status === "rejected") throw outcome.reason;
  return outcome.value;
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
