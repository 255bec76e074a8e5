import { Flags } from "@oclif/core";
import type { Gap } from "../../machines/forge/records.ts";
import { PROVE_COMMAND } from "../gate/next-command.ts";
import { DAMAGE_ADVICE, type Verification, verify } from "../gate/verify.ts";
import type { Project } from "../project/project.ts";
import { standalonePassText } from "../views/standalone-pass.ts";
import { branchText, verificationText } from "../views/verdict.ts";
import type { StandalonePass } from "../workflows/checking/standalone-pass.ts";
import { answer, command, interruptible, print, projectHere, valueFlag } from "./support/base.ts";

type VerifyResult = Verification & { replay?: StandalonePass };

export const verifyCommand = command({
  summary: "Check that the current run, or a whole branch, is proven on this very code",
  description:
    "Checks the journal's chain, the hashes, citations, tallies, assurance and fingerprint, and that no refused work remains. " +
    "With --base, checks instead that completed runs cover every file that the branch changed, and that it lacks none that they judged. " +
    "It needs no model or network, and where proofs are committed it works in a fresh clone. Exits 0 or 2, and 1 if the branch changed nothing.",
  examples: ["crucible verify", "crucible verify --json", "crucible verify --base origin/main --replay"],
  flags: {
    base: valueFlag("REF", "Verify the branch's whole change since it left this ref"),
    replay: Flags.boolean({
      description: "Also run the criteria and the project's checks again. Giving it is consent to their commands",
    }),
  },
  async run({ flags }): Promise<VerifyResult> {
    const project = await projectHere();
    return flags.base === undefined ? ofCurrentRun(project, flags.replay) : ofBranch(project, flags.base, flags.replay);
  },
});

async function ofCurrentRun(project: Project, replays: boolean): Promise<VerifyResult> {
  const { run, ...verification } = await verify(project);
  if (!replays || !run || !verification.ok) return answer(verification, verificationText(verification));
  const { replayRun } = await import("../workflows/checking/replay.ts");
  const replayed = await replaying(verification, (signal) => replayRun(run, signal), DAMAGE_ADVICE.next);
  return answer(replayed, verificationText(replayed));
}

async function ofBranch(project: Project, ref: string, replays: boolean): Promise<VerifyResult> {
  const { verifyBranch } = await import("../gate/branch/verify-branch.ts");
  const { verification, standing } = await verifyBranch(project, ref);
  if (!replays || !verification.ok) return answer(verification, branchText(verification));
  const { replayBranch } = await import("../workflows/checking/replay.ts");
  const replayed = await replaying(verification, (signal) => replayBranch(project, standing, signal), PROVE_COMMAND);
  return answer(replayed, branchText(replayed));
}

async function replaying<V extends Verification>(
  verification: V,
  replay: (signal: AbortSignal) => Promise<StandalonePass>,
  remedy: string,
): Promise<V & VerifyResult> {
  const pass = await interruptible(replay);
  if (pass.results.length > 0) print(standalonePassText(pass));
  if (pass.ok) return { ...verification, summary: `${verification.summary} Its checks pass again.`, replay: pass };
  const gaps = pass.results
    .filter(({ status }) => status !== "PASS")
    .map(({ id, reason }): Gap => ({ id, status: "FAIL", citation: "", reason }));
  const summary = "The evidence is whole, but running its checks again does not bear it out.";
  return { ...verification, ok: false, status: "REFUSED", summary, gaps, next: remedy, replay: pass };
}
