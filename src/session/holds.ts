import * as z from "zod";
import { readRecord, writeRecord } from "../project/private-records.ts";
import type { Project } from "../project/project.ts";
import { workingTree } from "./marks.ts";
import { sessionFile } from "./session-files.ts";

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

/** For a refusal that reached the agent before its turn's end, which is then not to repeat it. */
export async function noteRefusal(project: Project, session: string): Promise<void> {
  const { refusals } = readHolds(project.root, session);
  writeHolds(project.root, session, { refusals: refusals + 1, tree: await workingTree(project) });
}

export function writeHolds(root: string, session: string, holds: Holds): void {
  writeRecord(sessionFile(root, session, "holds"), holds);
}
