import { Args } from "@oclif/core";
import { DamagedEvidenceError } from "../evidence/journal.ts";
import { whileHolding } from "../project/holder.ts";
import { standalonePassText } from "../views/standalone-pass.ts";
import { printableLine } from "../views/terminal.ts";
import { check, RefusedPlanError, validate, type Validation } from "../workflows/checking/check.ts";
import type { StandalonePass } from "../workflows/checking/standalone-pass.ts";
import { answer, command, interruptible, projectHere, valueFlag } from "./support/base.ts";

const planFlag = valueFlag(
  "FILE",
  "Run this plan's criteria in place of the current run's, and consent to its commands",
);

function refusalIn(error: Error): string | false {
  return (error instanceof RefusedPlanError || error instanceof DamagedEvidenceError) && error.message;
}

export const checkCommand = command({
  summary: "Try the current run's criteria, and record no verdict",
  description:
    "Prints the capture of each criterion that fails. It works while a run is in progress. Exits 0 when all pass, and 2 otherwise.",
  examples: ["crucible check", "crucible check MSC-1 MSC-3", "crucible check --plan plan.md"],
  strict: false,
  args: { ids: Args.string({ description: "Try only these criteria" }) },
  flags: { plan: planFlag },
  refusalIn,
  async run({ argv, flags }): Promise<StandalonePass> {
    const project = await projectHere();
    const pass = await interruptible((signal) =>
      check(project, { planFile: flags.plan, ids: argv.map(String) }, signal),
    );
    return answer(pass, standalonePassText(pass));
  },
});

export const validateCommand = command({
  summary: "Run a plan's checks on the code as it is, and keep the captures",
  description:
    "It calls no agent, changes no code and starts no run. Exits 0 when every check passes, and 2 otherwise. A pass is not a completion.",
  examples: ["crucible validate", "crucible validate --plan smoke.md"],
  flags: { plan: planFlag },
  refusalIn,
  async run({ flags }): Promise<Validation> {
    const project = await projectHere();
    const pass = await interruptible((signal) =>
      whileHolding(project, "validate", () => validate(project, flags.plan, signal)),
    );
    const caveat = "These are checks only: with no baseline and no review, they complete nothing.";
    return answer(pass, `${standalonePassText(pass)}\nEvidence: ${printableLine(pass.evidence)}/\n${caveat}`);
  },
});
