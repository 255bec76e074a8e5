import { forge } from "../../../machines/forge/machine.ts";
import { phasesOf, type WorkOrder } from "../../../machines/workflow.ts";

/** For `Host.wants`: the orders of this phase and the earlier ones, and those of no phase, such as writing a refusal. */
export function wantsThrough(phaseKey: string): (order: WorkOrder) => boolean {
  const keys = phasesOf(forge.machine).map(({ key }) => key);
  if (!keys.includes(phaseKey)) throw new Error(`The forge has no phase ${phaseKey}. It has ${keys.join(", ")}`);
  const wanted = keys.slice(0, keys.indexOf(phaseKey) + 1);
  return ({ phase }) => phase === undefined || wanted.includes(phase);
}
