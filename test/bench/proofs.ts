import { rmSync } from "node:fs";
import { join } from "node:path";
import { TASK } from "../support/forge.ts";
import { writeFiles } from "../support/project.ts";
import { type Bench, inNodeStarts } from "./measure.ts";
import { projectIn, sourceFiles } from "./projects.ts";

/** The whole command's time, with its two shell agents and its checks, for a one-line change. */
export function* prove({ scratch, rounds }: Bench) {
  for (const size of [1, 5000, 50_000]) {
    const project = projectIn(scratch, `prove-${size}`, {
      files: sourceFiles(size - 1),
      config: { assurance: "scaled" },
    });
    writeFiles(project.root, { "greet.sh": 'echo goodbye "$1"\n' });
    const reset = () => rmSync(join(project.root, "evidence"), { recursive: true, force: true });
    const job = project.crucible(["prove", TASK, "--yes"], { reset, prints: "COMPLETE" });
    yield { name: "Prove, instant agents", size, ...inNodeStarts(job, rounds(7)) };
    const reading = { "status --all": "In all", "report --format html": "COMPLETE" };
    for (const [line, prints] of Object.entries(reading))
      yield { name: `\`${line}\``, size, ...inNodeStarts(project.crucible(line.split(" "), { prints }), rounds(5)) };
  }
}
