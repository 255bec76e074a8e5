import type { Pass } from "../../../machines/forge/records.ts";
import type { Contract } from "../../../machines/schemas/plan.ts";
import type { Leftovers } from "../../../machines/schemas/results.ts";
import { type PassOptions, runPass } from "../../checks/pass.ts";
import { watchChecks } from "../../workspace/leftovers.ts";
import { Halted } from "../host.ts";
import type { ForgeJob } from "./job.ts";

const NAMED_FILES = 10;

/** Options for a pass whose captures go under `prefix` in the run's validation artifacts. */
export function passOptions({ run, artifacts, signal }: ForgeJob, contract: Contract, prefix: string): PassOptions {
  return {
    contract,
    root: run.project.root,
    timeoutSeconds: run.project.config.timeouts.check,
    signal,
    store: (name, content) => artifacts.writeVerbatim(["validation-artifacts", prefix + name], content),
  };
}

/** A pass in the user's working tree. `before` is the fingerprint of what it ran on, which it must leave as it was. */
export async function passInPlace(
  job: ForgeJob,
  options: PassOptions,
): Promise<{ pass: Pass; before: string; leftovers: Leftovers }> {
  const { project, context } = job.run;
  const {
    value: pass,
    before,
    leftovers,
    altered,
  } = await watchChecks(project, context.leftovers, () => runPass(options));
  if (altered.length === 0) return { pass, before, leftovers };
  const more = altered.length > NAMED_FILES ? ` and ${altered.length - NAMED_FILES} more` : "";
  throw new Halted(
    `The checks changed ${altered.slice(0, NAMED_FILES).join(", ")}${more}, so they did not run on the code that is here now. ` +
      "Keep that change or undo it. If such a file is only output, add it to .gitignore, and untrack it with `git rm --cached`.",
  );
}
