import type { RunStatus } from "../../../machines/workflow.ts";

/** What the reader of an earlier format makes of a journal, in the shape that today's gate and views take. */
export interface Facts<Context = object, Event = { type: string }> {
  status: RunStatus;
  context: Context;
  /** One for each line that was read. Fewer than the journal has when the next could not have happened there. */
  events: Event[];
}
