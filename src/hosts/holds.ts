import * as z from "zod";
import { readRecord, writeRecord } from "../project/private-records.ts";
import { sessionFile } from "../session/session-places.ts";

/** Kept apart from the session's record, so that a hold is counted even where that cannot be made. */
const holdsSchema = z.object({
  refusals: z.int(),
  /** The tree on which the turn was last held. */
  tree: z.string().optional(),
  /** The gate could not run, and the agent was told. */
  hasCrashed: z.boolean().optional(),
});

export type Holds = z.infer<typeof holdsSchema>;

/** How the agent has been held since the user last typed. */
export function readHolds(root: string, session: string): Holds {
  return readRecord(sessionFile(root, session, "holds"), holdsSchema) ?? { refusals: 0 };
}

export function writeHolds(root: string, session: string, holds: Holds): void {
  writeRecord(sessionFile(root, session, "holds"), holds);
}
