// What a local journal's first and last lines say, for choosing which runs to open. Nothing here is checked, so no verdict rests on it.
import { readFileSync } from "node:fs";
import * as z from "zod";
import type { Project } from "../project/project.ts";
import { journalPath } from "./run-ids.ts";
import { unlessThrows } from "../errors.ts";

/** As much of a journal's first line as says where the run was made, and by which session. Format 1 does not say. */
const startSchema = z.object({
  event: z.object({
    head: z.object({ branch: z.string().nullable(), commit: z.string().nullable() }),
    settings: z.object({ options: z.object({ session: z.string().optional() }) }),
    inherited: z.object({ history: z.array(z.object({ runId: z.string() })) }),
  }),
});

export function startOf(project: Project, id: string): z.infer<typeof startSchema>["event"] | undefined {
  return startSchema.safeParse(lineOf(project, id, "first")).data?.event;
}

export function isFormat1(project: Project, id: string): boolean {
  return z.object({ v: z.literal(1) }).safeParse(lineOf(project, id, "first")).success;
}

/** A journal that cannot be read is for whoever opens the run to report. */
export function lineOf(project: Project, id: string, which: "first" | "last"): unknown {
  const journal = unlessThrows(() => readFileSync(journalPath(project, id))) ?? Buffer.alloc(0);
  const start = which === "first" ? 0 : journal.lastIndexOf("\n", -2) + 1;
  return unlessThrows(() => JSON.parse(journal.toString("utf8", start, journal.indexOf("\n", start))));
}
