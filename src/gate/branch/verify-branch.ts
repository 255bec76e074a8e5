import { failure, type Gap } from "../../../machines/forge/records.ts";
import { UserError } from "../../errors.ts";
import { noteOnMisnamedProof } from "../../evidence/run-ids.ts";
import { readPosition } from "../../git/trunk.ts";
import type { Project } from "../../project/project.ts";
import { shellWord } from "../../shell-word.ts";
import { FIX_COMMAND, PROVE_COMMAND } from "../next-command.ts";
import type { Verification } from "../verify.ts";
import { type BranchStanding, standingAgainst } from "./standing.ts";
import { CONFIG_PATH } from "../../git/checkout.ts";

export type BranchVerification = Verification & Omit<BranchStanding, "proofs" | "tip">;

/** Whether the branch's own proofs cover every file that it changed since it left `ref`. */
export async function verifyBranch(
  project: Project,
  ref: string,
): Promise<{ verification: BranchVerification; standing: BranchStanding }> {
  const standing = await standingAgainst(project, ref);
  const { proofs: _proofs, tip: _tip, ...facts } = standing;
  if (facts.changed.length === 0) {
    throw new UserError(`Nothing has changed since this branch left ${ref}, so there is nothing to verify.`);
  }
  const verdict = verdictOn(project, standing, ref);
  const summary = verdict.summary + (verdict.ok ? "" : noteOnMisnamedProof(project));
  return { verification: { ...verdict, summary, ...facts }, standing };
}

function verdictOn(
  project: Project,
  { base, tasks, changed, uncovered, lacking, refused }: BranchStanding,
  ref: string,
): Verification {
  const gapOf = (path: string): Gap => {
    if (refused.includes(path)) return failure("refused", `${path} holds work that was refused`, path);
    const reason = lacking.includes(path)
      ? `the work was judged with a change to ${path} that this branch lacks. Commit it, or take it out of your own folder too and prove again`
      : `no proof covers the change to ${path}`;
    return { id: lacking.includes(path) ? "lacking" : "uncovered", status: "MISSING", citation: path, reason };
  };
  const gaps = uncovered.map(gapOf);
  if (tasks.some(({ status }) => status === "DAMAGED")) {
    const summary = "A proof of this branch is damaged. Restore it from git, or remove it and prove that work again.";
    return { ok: false, status: "DAMAGED", summary, gaps, next: FIX_COMMAND };
  }
  if (gaps.length === 0) {
    const covered = `This branch's proofs cover every file that it changed since it left ${ref}.`;
    const summary = tasks.length > 0 ? covered : "This branch only sets Crucible up, which needs no proof.";
    return { ok: true, status: "COMPLETE", summary, gaps };
  }
  const refusal = { ok: false, status: "REFUSED", gaps } as const;
  const summary = summaryOf(uncovered.length - lacking.length, changed.length);
  const shortfalls = tasks.flatMap((task) => task.gaps);
  // A new run seats as many agents as the base's config wants, but it cannot make up for these two settings.
  const { assurance, tests } = project.config;
  if (shortfalls.some(({ id }) => (id === "tests" ? tests === "allow" : assurance === "mechanical"))) {
    const advice = `This branch's config is looser than that of ${ref}, which binds it too. Take that setting from ${ref}, then prove the work again.`;
    return { ...refusal, summary: `${summary} ${advice}`, next: `git diff ${shellWord(ref)} -- ${CONFIG_PATH}` };
  }
  const { forkPoint } = readPosition(project);
  return {
    ...refusal,
    summary: shortfalls.length > 0 ? `${summary} The config of ${ref} binds this branch as well as its own.` : summary,
    next:
      base === forkPoint || (forkPoint && lacking.length > 0)
        ? PROVE_COMMAND
        : `${PROVE_COMMAND} --base ${shellWord(ref)}`,
  };
}

function summaryOf(unproven: number, changed: number): string {
  if (unproven === 0) return "This branch holds only a part of the work that was judged.";
  const others = changed - unproven;
  const rest =
    others === 0 ? "" : ` The other ${others} that this branch changed ${others === 1 ? "has" : "have"} one.`;
  return `${unproven} changed ${unproven === 1 ? "file has" : "files have"} no proof.${rest}`;
}
