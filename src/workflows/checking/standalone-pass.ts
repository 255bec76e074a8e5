import type { Contract } from "../../../machines/schemas/plan.ts";
import type { CheckResult } from "../../../machines/schemas/results.ts";
import { type FrozenPassOptions, runFrozenPass } from "../../checks/frozen-pass.ts";
import { fingerprint } from "../../git/fingerprint.ts";
import type { Project } from "../../project/project.ts";
import { findSandbox } from "../../checks/find-sandbox.ts";
import { hideNeeds } from "../forge/plan-file.ts";

/** A pass of the checks that belongs to no journal, and so decides nothing. */
export interface StandalonePass {
  ok: boolean;
  /** The fingerprint of what the checks ran on. */
  tree: string;
  sandboxed: boolean;
  /** `output` is the capture of a check that did not pass. */
  results: (CheckResult & { claim: string; command?: string; output?: string })[];
  /** What the project's checks did not count. */
  notes?: string[];
}

/** `tree` is by default the code as it is now. Without `store`, captures are only held in memory, under bare names. */
export type StandalonePassOptions = Partial<Pick<FrozenPassOptions, "tree" | "baseTree" | "store" | "signal">>;

/** Runs a contract's criteria on a copy of the code. */
export async function runStandalonePass(
  project: Project,
  contract: Contract,
  { signal, tree: kept, baseTree, store = async (name) => name }: StandalonePassOptions,
): Promise<StandalonePass> {
  hideNeeds(contract);
  const captures = new Map<string, string>();
  // The self-test runs meanwhile, and its answer is remembered.
  const [tree] = await Promise.all([kept ?? fingerprint(project, { keep: true }), findSandbox()]);
  const pass = await runFrozenPass(project, {
    tree,
    baseTree,
    contract,
    timeoutSeconds: project.config.timeouts.check,
    signal,
    async store(name, content) {
      const path = await store(name, content);
      if (typeof content === "string") captures.set(path, content);
      return path;
    },
  });
  const results = pass.results.map((result, index) => ({
    ...result,
    claim: contract.criteria[index]?.claim ?? "",
    output: result.status === "PASS" ? undefined : captures.get(result.capture),
  }));
  return { ok: results.every(({ status }) => status === "PASS"), tree, sandboxed: pass.sandboxed, results };
}
