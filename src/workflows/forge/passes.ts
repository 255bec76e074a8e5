import type { Pass, Refusal } from "../../../machines/forge/records.ts";
import { engineRefusal } from "../../../machines/forge/refusals.ts";
import type { Contract } from "../../../machines/schemas/plan.ts";
import type { Leftovers } from "../../../machines/schemas/results.ts";
import { type PassOptions, runPass } from "../../checks/pass.ts";
import type { ForgeState } from "../../evidence/current-run.ts";
import { watchChecks } from "../../git/leftovers.ts";
import { Halted } from "../host.ts";
import { type ForgeJob, Refused } from "./job.ts";

const NAMED_FILES = 10;
const ALTERED = "The checks changed";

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
  const problem = `${ALTERED} ${altered.slice(0, NAMED_FILES).join(", ")}${more}, so they did not run on the code that is here now.`;
  if (wasAlteredBefore(job.run, altered)) throw new Refused(alterationRefusal(job, problem));
  throw new Halted(
    `${problem} Keep that change or undo it. If such a file is only output, add it to .gitignore, and untrack it with \`git rm --cached\`.`,
  );
}

/** Whether the user has been here already, and undid the change or kept it. Halting again would go on for ever. */
function wasAlteredBefore({ lines, context }: ForgeState, altered: string[]): boolean {
  const refusal = context.inherited.history.at(-1)?.refusal;
  return (
    lines.some(
      ({ event }) => event.type === "run.halted" && event.halt.reasons.some((text) => text.startsWith(ALTERED)),
    ) ||
    (refusal?.cause === "stale" && refusal.gaps.some(({ citation }) => altered.includes(citation)))
  );
}

/** A criterion can be amended, and the next attempt's validator proposes probes of its own. */
function alterationRefusal({ run, order }: ForgeJob, problem: string): Refusal {
  const summary = `${problem} A check must leave the project's files as they are, and can write under $SCRATCH.`;
  return engineRefusal(run.context.probes ? "stale" : "plan", order.phase ?? "", summary);
}
