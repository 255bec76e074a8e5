import pLimit from "p-limit";
import type { Contract } from "../../machines/schemas/plan.ts";
import { hideEnvFiles } from "../evidence/env-files.ts";
import type { Project } from "../project/project.ts";
import type { SandboxKind } from "../sandbox/confinement.ts";
import { type Contents, contentsOf, withIgnored } from "../sandbox/contents.ts";
import { LAUNCHERS, suitsOverlay, withPassLocation } from "../sandbox/pass-location.ts";
import { findSandbox } from "./find-sandbox.ts";
import { withoutSigning } from "../sandbox/environment.ts";
import { changedUnder } from "../sandbox/ignored-files.ts";
import { keepOffLiveCode } from "../sandbox/live-code.ts";
import { relocatePlan } from "../sandbox/relocation.ts";
import { shellScriptsOf, usesBase, wordsOf } from "./plan-scripts.ts";
import { runInWorker, type WorkerOutcome } from "./worker/client.ts";
import { keepWholeOutput } from "./output/whole-output.ts";
import { EnvironmentError } from "../errors.ts";
import type { PassResults } from "./pass.ts";
import type { PassOptions } from "./pass-context.ts";

export interface FrozenPassOptions extends Omit<PassOptions, "root" | "scratch" | "env" | "keepOutput"> {
  /** The stored tree that the checks run on. */
  tree: string;
  /** The stored tree whose copy is `$BASE`, or how to get it if it is needed. By default it is `tree`. */
  baseTree?: string | (() => Promise<string>) | undefined;
  /** Which of the outermost git-ignored paths the copy has. By default it has all. */
  keepsIgnored?: ((path: string) => boolean) | undefined;
}

export interface FrozenPass extends PassResults {
  /** Whether the sandbox confined the pass. One with `network: true` is confined in all but its connections. */
  sandboxed: boolean;
}

const MOST_TRIES = 3;
const OVERLAY_LIMIT = /\bEXDEV\b|cross-device link|\bEOVERFLOW\b|value too large for (?:defined )?data type/i;
/** Side by side on the machine's network, two passes would meet on one port or in one database. */
const takeTurn = pLimit(1);

/** One pass of the checks on a copy of `tree`, with the git-ignored files as they are now. If it fails while they change, it runs again. */
export async function runFrozenPass(project: Project, given: FrozenPassOptions): Promise<FrozenPass> {
  const { keepsIgnored, ...options } = given;
  const prepare = bothPrepares(project.config.prepare, options.contract.prepare);
  const contract = { ...withinReach(project, options), prepare };
  // Only criteria on the work halt for it: the base tree may lack a script that the work adds.
  const isOnWork = !options.readsTests && options.tree !== (options.baseTree ?? options.tree);
  const haltsForPrepare = isOnWork && prepare?.trim() === project.config.prepare?.trim();
  const seenChanging = new Set<string>();
  for (let tries = 1; ; tries++) {
    const began = Date.now();
    const [{ kind }, contents] = await Promise.all([findSandbox(), contentsOf(project, options.tree)]);
    const kept = keepsIgnored ? withIgnored(contents, [...contents.ignored].filter(keepsIgnored)) : contents;
    const run = (): Promise<FrozenPass> => runOnCopy(project, kind, kept, { ...options, contract, haltsForPrepare });
    const hasOwnNetwork = (kind === "overlay" || kind === "bind") && !contract.network;
    const pass = hasOwnNetwork ? run() : takeTurn(run);
    const isSound = await pass.then(
      ({ results }) => results.every(({ status }) => status === "PASS"),
      () => false,
    );
    if (isSound || tries === MOST_TRIES || options.signal?.aborted) return pass;
    // An install may have pulled the floor away. A file that changes during every try, such as a log, is not to blame.
    const changed = changedUnder(project, contents, began);
    if (changed.every((path) => seenChanging.has(path))) return pass;
    for (const path of changed) seenChanging.add(path);
  }
}

/** In CI a pass gets only the credentials that the base names, and beside a key only the project's own checks a network. */
function withinReach({ target }: Project, { contract, readsTests }: FrozenPassOptions): Contract {
  if (!target) return contract;
  const needs = contract.needs.filter((name) => target.needs?.includes(name));
  return { ...contract, needs, network: contract.network && (readsTests === true || !target.hasKey) };
}

function bothPrepares(first: string | undefined, second: string | undefined): string | undefined {
  if (first === undefined || second === undefined || first.trim() === second.trim()) return second ?? first;
  return `(\n${first}\n)\n${second}`;
}

async function runOnCopy(
  project: Project,
  best: SandboxKind,
  contents: Contents,
  { tree, baseTree = tree, ...options }: FrozenPassOptions,
): Promise<FrozenPass> {
  await hideEnvFiles(project, contents.listed);
  const { contract, signal } = options;
  const plan = { contract, root: project.root, files: contents.files };
  const baseContents = usesBase(plan)
    ? await contentsOf(project, typeof baseTree === "string" ? baseTree : await baseTree())
    : undefined;
  const variables = await keepOffLiveCode(project, {
    contents,
    words: wordsOf(contract),
    scripts: () => shellScriptsOf(plan),
    isMoved: LAUNCHERS[best].form === "moved",
    usesBase: baseContents !== undefined,
  });
  const env = { ...variables, ...(await withoutSigning(project.root)) };
  let hasMetLimit = false;
  // A project check is written for CI, where `git status` shows only what the check itself has changed.
  const request = { contents, baseContents, isCommitted: options.readsTests, network: contract.network, signal };
  const attempt = (kind: SandboxKind): Promise<WorkerOutcome> =>
    withPassLocation(project, { ...request, kind }, (place) =>
      runInWorker(place, {
        ...options,
        // A command may name the project by its absolute path.
        ...relocatePlan({ contract, env }, { from: project.root, to: place.copy.root }),
        root: place.copy.root,
        scratch: place.scratch,
        base: place.base?.root,
        store: (name, content) => {
          hasMetLimit ||= typeof content === "string" && OVERLAY_LIMIT.test(content);
          return options.store(name, content);
        },
        keepOutput: (name, text) => keepWholeOutput(project, name, text),
      }),
    );
  if (best === "overlay" && suitsOverlay(project, contents)) {
    const outcome = await attempt("overlay");
    // An overlay keeps what is written in memory. It cannot rename a folder that was there before, or write below one of
    // another owner or group. A pass that met such a limit is run again on disk.
    if (outcome.type === "done" && !outcome.isDiskFull && !hasMetLimit) return { ...outcome.pass, sandboxed: true };
  }
  const outcome = await attempt(best === "overlay" ? "bind" : best);
  if (outcome.type === "done") return { ...outcome.pass, sandboxed: best !== "none" };
  throw new EnvironmentError(`The checks could not be started: ${outcome.message}`);
}
