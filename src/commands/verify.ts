import { Flags } from "@oclif/core";
import { failure } from "../../machines/forge/records.ts";
import { PROVE_COMMAND } from "../gate/next-command.ts";
import { DAMAGE_ADVICE, type Verification, verify } from "../gate/verify.ts";
import { standalonePassText } from "../views/standalone-pass.ts";
import { branchText, verificationText } from "../views/verdict.ts";
import type { StandalonePass } from "../workflows/checking/standalone-pass.ts";
import { answer, command, interruptible, print, projectHere, valueFlag } from "./support/base.ts";

/** The code that runs checks is loaded only for a replay. */
type Replay = (code: typeof import("../workflows/checking/replay.ts"), signal: AbortSignal) => Promise<StandalonePass>;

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
  async run({ flags }): Promise<Verification & { replay?: StandalonePass }> {
    const project = await projectHere();
    if (flags.base === undefined) {
      const { run, ...current } = await verify(project);
      const replay: Replay | undefined = run && (({ replayRun }, signal) => replayRun(run, signal));
      const result = flags.replay && replay ? await replaying(current, replay, DAMAGE_ADVICE.next) : current;
      return answer(result, verificationText(result));
    }
    const { verifyBranch } = await import("../gate/branch/verify-branch.ts");
    const { verification, standing } = await verifyBranch(project, flags.base);
    const replay: Replay = ({ replayBranch }, signal) => replayBranch(project, standing, signal);
    const result = flags.replay ? await replaying(verification, replay, PROVE_COMMAND) : verification;
    return answer(result, branchText(result));
  },
});

async function replaying<V extends Verification>(verification: V, replay: Replay, remedy: string): Promise<V> {
  if (!verification.ok) return verification;
  const replays = await import("../workflows/checking/replay.ts");
  const pass = await interruptible((signal) => replay(replays, signal));
  if (pass.results.length > 0) print(standalonePassText(pass));
  if (pass.ok) return { ...verification, summary: `${verification.summary} Its checks pass again.`, replay: pass };
  const gaps = pass.results.filter(({ status }) => status !== "PASS").map(({ id, reason }) => failure(id, reason));
  const summary = "The evidence is whole, but running its checks again does not bear it out.";
  return { ...verification, ok: false, status: "REFUSED", summary, gaps, next: remedy, replay: pass };
}
