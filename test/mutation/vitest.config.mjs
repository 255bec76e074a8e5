import { writeSync } from "node:fs";
import { basename } from "node:path";
import { BaseSequencer } from "vitest/node";

class ByName extends BaseSequencer {
  sort(files) {
    return files.toSorted((a, b) => (a.moduleId < b.moduleId ? -1 : 1));
  }
}

/** One line for each trial, on the pipe that the runner reads. */
function onTestModuleEnd(trial) {
  const [failed] = trial.children.allTests("failed");
  const [passed] = trial.children.allTests("passed");
  const named = failed && `${failed.fullName}: ${failed.result().errors[0]?.message}`;
  const failure = named ?? trial.errors()[0]?.message ?? (passed ? undefined : "no test ran");
  writeSync(3, `${JSON.stringify({ name: basename(trial.moduleId, ".mjs"), failure })}\n`);
}

export default {
  cacheDir: "tmp/vite",
  test: {
    include: ["test/trials/*.mjs"],
    server: { deps: { external: [/\/test\/trials\//] } },
    isolate: false,
    maxWorkers: 1,
    testTimeout: 0,
    sequence: { sequencer: ByName },
    reporters: [{ onTestModuleEnd }],
  },
};
