// A program that appends its name to a run's journal a few times, once its input has ended.
import { text } from "node:stream/consumers";
import { createMachine } from "xstate";
import * as z from "zod";
import { Run } from "../../src/evidence/run.ts";

const [evidenceRoot, id, name, times] = process.argv.slice(2);
const workflow = {
  kind: "notes",
  machine: createMachine({ on: { note: { actions: () => {} } } }),
  events: z.object({ type: z.literal("note"), text: z.string() }),
};

const run = Run.open(workflow, { evidenceRoot } as never, id);
console.log("ready");
await text(process.stdin);
for (let turn = 0; turn < Number(times); turn += 1)
  await run.append({ event: { type: "note", text: `${name}.${turn}` } });
