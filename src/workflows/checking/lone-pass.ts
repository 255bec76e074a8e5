import { cpSync, lstatSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { Contract } from "../../../machines/schemas/plan.ts";
import type { CheckResult, Leftovers } from "../../../machines/schemas/results.ts";
import { type PassOptions, runPass } from "../../checks/pass.ts";
import { rememberedLeftovers, watchChecks } from "../../git/leftovers.ts";
import { ensureStateFolder, type Project } from "../../project/project.ts";
import { withScratchFolder } from "../../process/scratch-folders.ts";
import { hideNeeds } from "../forge/plan-file.ts";

/** A pass of the checks that belongs to no journal, and so decides nothing. */
export interface LonePass {
  ok: boolean;
  /** The fingerprint of what the checks ran on. */
  tree: string;
  /** `output` is the capture of a check that did not pass. */
  results: (CheckResult & { claim: string; output?: string })[];
  /** Files of the project that the checks changed, which a run would not accept. */
  altered: string[];
  /** The project-relative folder that now holds the new files that the checks left behind. */
  leftoversMovedTo?: string;
}

interface Surroundings {
  signal: AbortSignal;
  leftovers: Leftovers;
  /** Without it the captures are only held in memory, and a result's `capture` is a bare name. */
  store?: PassOptions["store"];
}

/** Runs a contract's criteria in the working tree. What they leave behind is remembered as not being code. */
export async function runLonePass(
  project: Project,
  contract: Contract,
  { signal, leftovers, store = async (name) => name }: Surroundings,
): Promise<LonePass> {
  hideNeeds(contract);
  const captures = new Map<string, string>();
  const known = { ...leftovers, ...(await rememberedLeftovers(project)) };
  const { value, before, altered } = await watchChecks(project, known, () =>
    runPass({
      contract,
      root: project.root,
      timeoutSeconds: project.config.timeouts.check,
      signal,
      async store(name, content) {
        const path = await store(name, content);
        if (typeof content === "string") captures.set(path, content);
        return path;
      },
      onResult: ({ status, capture }) => status === "PASS" && captures.delete(capture),
    }),
  );
  signal.throwIfAborted();
  const results = value.results.map((result, index) => ({
    ...result,
    claim: contract.criteria[index]?.claim ?? "",
    output: captures.get(result.capture),
  }));
  return {
    ok: altered.length === 0 && results.every(({ status }) => status === "PASS"),
    tree: before,
    results,
    altered,
  };
}

/**
 * A verdict omits only the leftovers that its own run saw, as they were then. So afterwards those are put back, and new
 * ones are moved to the state folder: not deleted, since a file that the user saved meanwhile looks just the same.
 */
export function leavingNoTrace(
  project: Project,
  leftovers: Leftovers,
  passes: () => Promise<LonePass>,
): Promise<LonePass> {
  const present = async (): Promise<string[]> =>
    Object.keys({ ...leftovers, ...(await rememberedLeftovers(project)) }).filter((path) =>
      lstatSync(join(project.root, path), { throwIfNoEntry: false }),
    );
  return withScratchFolder(async (backup) => {
    const earlier = new Set(await present());
    for (const path of earlier) copyOver(join(project.root, path), join(backup, path));
    const [outcome] = await Promise.allSettled([passes()]);
    const appeared = (await present()).filter((path) => !earlier.has(path));
    const leftoversMovedTo = moveAside(project, appeared);
    for (const path of earlier) copyOver(join(backup, path), join(project.root, path));
    if (outcome.status === "rejected") throw outcome.reason;
    return { ...outcome.value, leftoversMovedTo };
  });
}

function copyOver(from: string, to: string): void {
  rmSync(to, { recursive: true, force: true });
  cpSync(from, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
}

function moveAside(project: Project, paths: string[]): string | undefined {
  if (paths.length === 0) return undefined;
  const folder = mkdtempSync(join(ensureStateFolder(project), "left-by-checks-"));
  for (const path of paths) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    renameSync(join(project.root, path), join(folder, path));
  }
  return relative(project.root, folder);
}
