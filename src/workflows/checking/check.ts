import { posix, resolve } from "node:path";
import type { Contract } from "../../../machines/schemas/plan.ts";
import type { FrozenPassOptions } from "../../checks/frozen-pass.ts";
import { readPlan } from "../../checks/plan/read-plan.ts";
import { reveal } from "../../evidence/concealment.ts";
import { currentRun, type ForgeState } from "../../evidence/current-run.ts";
import { UserError } from "../../errors.ts";
import { fingerprint } from "../../git/fingerprint.ts";
import { headCommit } from "../../git/git.ts";
import { treeOfRef } from "../../git/tree-store.ts";
import type { Project } from "../../project/project.ts";
import { awaitsConsent, unconsentedCommands } from "../forge/consent.ts";
import { planScope, readPlanFile } from "../forge/plan-file.ts";
import { runStandalonePass, type StandalonePass } from "./standalone-pass.ts";
import { ArtifactWriter } from "../../evidence/artifacts.ts";
import { prepareEvidenceRoot } from "../../evidence/folders.ts";
import { indexRun } from "../../evidence/indexes.ts";
import { newRunId } from "../../evidence/run-ids.ts";

/** The file is a plan, but one that the project's rules turn down. */
export class RefusedPlanError extends UserError {}

/** Tries criteria and records nothing. It takes no hold on the project, because an executor calls it during a run. */
export async function check(
  project: Project,
  { planFile, ids }: { planFile?: string; ids: string[] },
  signal: AbortSignal,
): Promise<StandalonePass> {
  const { contract, baseTree } = await consentedContract(project, planFile);
  const known = contract.criteria.map(({ id }) => id);
  const unknown = ids.find((id) => !known.includes(id));
  if (unknown !== undefined) {
    throw new UserError(`The plan has no criterion ${JSON.stringify(unknown)}. It has ${known.join(", ")}.`);
  }
  const criteria = contract.criteria.filter(({ id }) => ids.length === 0 || ids.includes(id));
  return runStandalonePass(project, { ...contract, criteria }, { signal, baseTree });
}

type Runnable = Pick<FrozenPassOptions, "contract" | "baseTree">;

/** The plan that the user named, or else the current run's, if its commands are sandboxed or agreed to. */
async function consentedContract(project: Project, planFile: string | undefined): Promise<Runnable> {
  if (planFile !== undefined)
    return { contract: contractIn(project, planFile), baseTree: () => lastCommitted(project) };
  const run = currentRun(project);
  const plan = run?.context.plan ?? run?.context.inherited.frozen?.plan;
  if (!run || !plan) {
    throw new UserError(
      `${run ? `Run ${run.id} has no plan` : "There is no run in this project"}, so there are no criteria. Name a plan with --plan FILE.`,
    );
  }
  const contract = reveal(project, plan.contract);
  if (!(await mayRun(run, contract))) {
    const consent = `consent with: ${awaitsConsent(run) ? "crucible approve, or " : ""}--plan ${plan.path}`;
    throw new UserError(
      `A model wrote ${plan.path}, and its commands would run ${contract.network ? "with the network open" : "with no sandbox"}. ` +
        `Read it, then ${run.status === "COMPLETE" ? "run them with: crucible verify --replay" : consent}`,
    );
  }
  return { contract, baseTree: run.context.base.tree };
}

async function lastCommitted(project: Project): Promise<string> {
  const commit = await headCommit(project);
  return commit ? (await treeOfRef(project, commit)).tree : fingerprint(project, { keep: true });
}

async function mayRun({ project, status, context }: ForgeState, contract: Contract): Promise<boolean> {
  // Bubblewrap cannot start inside an agent's own sandbox, which then confines these commands as it does the agent's.
  const isExecutors =
    process.env.CRUCIBLE_ROLE === "executor" && status === "IN_PROGRESS" && context.baseline !== undefined;
  if (isExecutors && !contract.network) return true;
  return (await unconsentedCommands(project, contract)).length === 0;
}

function contractIn(project: Project, planFile: string): Contract {
  // An executor may write files and run `crucible check`, which together must not amount to a shell.
  if (process.env.CRUCIBLE_ROLE) {
    throw new UserError("Only the user can consent to a plan. Leave out --plan to try the run's own criteria.");
  }
  const reading = readPlan(readPlanFile(project, resolve(planFile)), planScope(project));
  if (reading.ok) return reading.contract;
  const message = [`${planFile} cannot be run:`, ...reading.errors].join("\n  ");
  throw reading.malformed ? new UserError(message) : new RefusedPlanError(message);
}

export interface Validation extends StandalonePass {
  id: string;
  /** The project-relative folder of the captures. */
  evidence: string;
}

/** Runs a plan's checks and keeps their captures. It opens no journal, so it can never be taken for a run. */
export async function validate(
  project: Project,
  planFile: string | undefined,
  signal: AbortSignal,
): Promise<Validation> {
  const { contract, baseTree } = await consentedContract(project, planFile);
  prepareEvidenceRoot(project.evidenceRoot);
  const id = newRunId(project, "validate");
  const artifacts = new ArtifactWriter({ id, project, artifacts: new Map() });
  const store = (name: string, content: string | Uint8Array): Promise<string> =>
    artifacts.writeVerbatim(["validation-artifacts", name], content);
  try {
    const pass = await runStandalonePass(project, contract, { signal, baseTree, store });
    const results = pass.results.map((result) => ({ ...result, output: undefined }));
    const summary = JSON.stringify({ id, ...pass, results, sha256: artifacts.hashes }, null, 2);
    const evidence = posix.dirname(await artifacts.write(["validation-artifacts", "_results.json"], `${summary}\n`));
    return { id, evidence, ...pass };
  } finally {
    await indexRun(project.evidenceRoot, id);
  }
}
