// What a failed job says. Its reader is on a pull request's page, so each remedy is one that ends the failure there.
import type { ForgeState } from "../../evidence/current-run.ts";
import type { BranchVerification } from "../../gate/branch/verify-branch.ts";
import { runFacts } from "../../gate/facts.ts";
import type { Verification } from "../../gate/verify.ts";
import { shellWord } from "../../shell-word.ts";
import { present } from "../../text/phrases.ts";
import type { StandalonePass } from "../../workflows/checking/standalone-pass.ts";
import type { Setting } from "./base-settings.ts";

const WAYS_TO_A_KEY = {
  fork: "A fork gets no secrets. A maintainer who has read this branch can push it to the repository, and open the pull request from there.",
  dependabot: "Dependabot has secrets of its own. Add the model's key to those, and run the job again.",
  adopting:
    "The pull request that sets Crucible up gets no key. Merge what `crucible setup` wrote on its own first, and rebase the rest.",
  other: "Give the job the model's key, and run it again.",
};

export function ofCoverage({ ok, status, summary, gaps }: BranchVerification, { project }: Setting): Verification {
  if (ok) return { ok, status, gaps, summary: `Proofs cover every file that changed since ${project.target.name}.` };
  const next = status === "DAMAGED" ? undefined : "Run the job again.";
  return { ok, status, summary, gaps, next };
}

export function withoutAgent({ gaps, tasks }: BranchVerification, setting: Setting, cause: string): Verification {
  const { project, isAdopting, lacksSettings, from } = setting;
  const { config, target } = project;
  const summary = "No proof covers some of this change, and no agent can sign in here to judge it.";
  const refusal = { ok: false, status: "REFUSED", summary, gaps } as const;
  if (!config.commitProofs) {
    const way = isAdopting ? "adopting" : (from ?? "other");
    return { ...refusal, summary: way === "other" ? `${summary} ${cause}` : summary, next: WAYS_TO_A_KEY[way] };
  }
  const base = shellWord(target.name);
  const fallsShort = tasks.some(({ status }) => status === "STALE");
  const steps = present(
    lacksSettings && `This branch is older than the team's settings, so first run \`git merge ${base}\` here.`,
    fallsShort && `Take the config from ${target.name}, since a looser one counts only once it is merged.`,
    `Anyone who has Crucible can run \`crucible prove --base ${base}\` on this branch,`,
    `commit ${config.evidenceDir}/proofs/ and push.`,
  );
  return { ...refusal, next: steps.join(" ") };
}

/** For a run that was refused or halted. */
export function afterRun(run: ForgeState): Verification {
  const { id, status } = run;
  const { refusal, halt = [] } = runFacts(run).report;
  const next = refusal
    ? "Mend it and push. If it is meant to be so, say why in the description, and it is judged again."
    : "Once that is mended, push or run the job again.";
  return { ok: false, status, summary: refusal?.summary ?? halt.join(" "), runId: id, gaps: [], next };
}

export function afterFailedReplay(earlier: Verification, { results }: StandalonePass, setting: Setting): Verification {
  const hasFailed = results.some(({ status }) => status === "FAIL");
  const problem = hasFailed ? "A check fails on this code." : "One of the project's checks cannot judge this code.";
  const proving = setting.project.config.commitProofs ? ", run `crucible prove` again, commit its proof" : "";
  const next = `Mend it${proving} and push. If it fails only in CI, install what it needs in the workflow.`;
  if (earlier.ok) return { ok: false, status: "REFUSED", summary: problem, gaps: [], next };
  if (earlier.status === "HALTED") return { ok: false, status: "HALTED", summary: problem, gaps: [], next };
  return { ...earlier, summary: `${earlier.summary} ${problem}` };
}
