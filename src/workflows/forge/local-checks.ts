// A committed proof is replayed in fresh clones, which lack the author's variables and git-ignored files.
import type { Pass } from "../../../machines/forge/records.ts";
import type { Contract } from "../../../machines/schemas/plan.ts";
import { homePathIn } from "../../checks/plan/portability.ts";
import { commitsProofs } from "../../evidence/proof/committed.ts";
import { ignoredEntries, isInEveryCloneOf } from "../../sandbox/ignored-files.ts";
import type { ForgeJob } from "./job.ts";
import { passAsInClone } from "./passes.ts";
import { EnvironmentError } from "../../errors.ts";

/** The same pass, naming those of its checks that passed here and could not in a clone. */
export async function withLocalChecks(job: ForgeJob, contract: Contract, pass: Pass): Promise<Pass> {
  const { project } = job.run;
  const passed = idsPassedIn(pass);
  if (passed.length === 0 || project.target || !commitsProofs(project)) return pass;
  if (contract.needs.length > 0) return { ...pass, local: passed };
  const atHome = contract.criteria.flatMap((check) => ("run" in check && homePathIn(check.run) ? check.id : []));
  if ((await ignoredEntries(project)).every(isInEveryCloneOf(project))) return { ...pass, local: atHome };
  const portable = await passAsInClone(job, contract).then(idsPassedIn, (error: unknown): string[] => {
    if (error instanceof EnvironmentError) return [];
    throw error;
  });
  return { ...pass, local: passed.filter((id) => atHome.includes(id) || !portable.includes(id)) };
}

function idsPassedIn({ results }: Pass): string[] {
  return results.flatMap(({ id, status }) => (status === "PASS" ? id : []));
}
