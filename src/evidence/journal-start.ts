// What a local journal's first line says, for choosing which runs to open. Nothing here is checked, so no verdict rests on it.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import type { Project } from "../project/project.ts";
import { JOURNAL, runFolder } from "./run-ids.ts";

/** As much of a journal's first line as says where the run was made, and by which session. Format 1 does not say. */
const startSchema = z.object({
  event: z.object({
    head: z.object({ branch: z.string().nullable(), commit: z.string().nullable() }),
    settings: z.object({ options: z.object({ session: z.string().optional() }) }),
    inherited: z.object({ history: z.array(z.object({ runId: z.string() })) }),
  }),
});

export type JournalStart = z.infer<typeof startSchema>["event"];

export function startOf(project: Project, id: string): JournalStart | undefined {
  return startSchema.safeParse(firstLine(project, id)).data?.event;
}

export function isFormat1(project: Project, id: string): boolean {
  return z.object({ v: z.literal(1) }).safeParse(firstLine(project, id)).success;
}

/** A journal that cannot be read is for whoever opens the run to report. */
function firstLine(project: Project, id: string): unknown {
  try {
    const journal = readFileSync(join(runFolder(project, id), JOURNAL));
    return JSON.parse(journal.toString("utf8", 0, journal.indexOf("\n")));
  } catch {
    return undefined;
  }
}
