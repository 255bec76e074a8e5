// A pull request is judged under the settings of the branch that it would be merged into, so it cannot lower its own bar.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import type { Config } from "../../../machines/schemas/config.ts";
import { unlessThrows, UserError } from "../../errors.ts";
import { tracksProofs } from "../../evidence/proof/committed.ts";
import { fields, git, toRaw, toText, unlessGitFails } from "../../git/git.ts";
import { isConfigInGit } from "../../git/linked-config.ts";
import { CI_ARCHIVE, neededVariables } from "../../project/ci-files.ts";
import { parseCommittedConfig } from "../../project/committed-config.ts";
import { readConfig } from "../../project/config.ts";
import { CONFIG_PATH, isInFolders, ownFolders, type Repository, type Target } from "../../git/checkout.ts";
import { type Project, projectWith } from "../../project/project.ts";
import { agentKeyNames } from "../../sandbox/environment.ts";
import { findSandbox } from "../../checks/find-sandbox.ts";
import type { PullRequest } from "./pull-request.ts";
import { commitOf, mergeBase } from "../../git/history.ts";

/** In the list of commands that an archive holds. */
const HAS_THIS_COMMAND = '"id":"ci"';
const NEEDS_SANDBOX = "With a model's key in the job, the pull request's code runs only in a sandbox.";

export interface Setting extends PullRequest {
  project: Project & { target: Target };
  /** The files that the pull request changes: those that need a proof, and those in Crucible's own folders. */
  codePaths: string[];
  ownPaths: string[];
  /** It brings the first usable config, or the first Crucible that can do this job, so the base has no say in how it is judged. */
  isAdopting: boolean;
  /** The base's config has changed since the branch left it, so a proof that is made there would go by another. */
  lacksSettings: boolean;
}

/** Takes the keys out of this process where they must not be used. */
export async function settingFor(repository: Repository, pullRequest: PullRequest): Promise<Setting> {
  const { base, baseName, isInQueue } = pullRequest;
  const commit = await commitOf(repository, base);
  const start = await mergeBase(repository, baseName, commit);
  if (!start) throw new UserError(`HEAD and ${baseName} have no commit in common, so there is no change to judge.`);
  if (!(await isConfigInGit(repository))) {
    throw new UserError(`CI needs ${CONFIG_PATH} as a plain committed file, and it is a link or git ignores it.`);
  }
  const paths = fields(await git(repository, ["diff-tree", "-r", "-z", "--name-only", start, "HEAD"])).map(toText);
  if (paths.length === 0)
    throw new UserError(`No commit changes anything since ${baseName}, so there is nothing to judge.`);
  const fileAt = (revision: string, path: string): Promise<string | undefined> =>
    unlessGitFails(git(repository, ["cat-file", "blob", `${revision}:${path}`]));
  const [atTip, atStart] = await Promise.all([fileAt(commit, CONFIG_PATH), fileAt(start, CONFIG_PATH)]);
  const ofBase = parseCommittedConfig(atTip);
  const readOwn = (): Config => readConfig(repository.root);
  // A branch that brings a newer Crucible may bring keys that this one does not know.
  const own = ofBase && paths.includes(CI_ARCHIVE) ? (unlessThrows(readOwn) ?? ofBase) : readOwn();
  const bringsConfig = !ofBase && existsSync(join(repository.root, CONFIG_PATH));
  const hasCrucible = async (revision: string): Promise<boolean> => {
    const archive = Buffer.from((await fileAt(revision, CI_ARCHIVE)) ?? "", "latin1");
    return unlessThrows(() => gunzipSync(archive).includes(HAS_THIS_COMMAND)) ?? false;
  };
  const isAdopting = bringsConfig || (!(await hasCrucible(commit)) && (await hasCrucible("HEAD")));

  if (isAdopting || isInQueue) for (const name of agentKeyNames()) delete process.env[name];
  const hasKey = agentKeyNames().length > 0;
  const sandbox = hasKey ? await findSandbox() : undefined;
  if (sandbox?.kind === "none") throw new UserError(`${NEEDS_SANDBOX} ${sandbox.summary} ${sandbox.advice}`);
  // A branch may add a check, and mend one that fails on the base. The base's own then run from where it left the base,
  // so they can vouch for the branch's only while they are current.
  const lacksSettings = atTip !== atStart;
  const { checks, prepare, services } = ofBase && lacksSettings ? ofBase : own;
  const config = { ...(ofBase ?? own), checks, prepare, services };
  const commitProofs = config.commitProofs ?? tracksProofs(projectWith(repository, config), commit);
  const project = projectWith(repository, { ...config, commitProofs });
  const isOwn = (path: string): boolean => isInFolders(toRaw(path), ownFolders(project));
  return {
    ...pullRequest,
    project: { ...project, target: { name: baseName, commit, hasKey, needs: ofBase ? neededVariables(ofBase) : [] } },
    codePaths: paths.filter((path) => !isOwn(path)),
    ownPaths: paths.filter(isOwn),
    isAdopting,
    lacksSettings,
  };
}
