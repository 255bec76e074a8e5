// A branch cannot lower its own bar, so the config of what it will be merged into binds it too.
import { type Config, configSchema } from "../../machines/schemas/config.ts";
import { git, unlessGitFails } from "../git/git.ts";
import { isConfigInGit } from "../git/linked-config.ts";
import { withStore } from "../git/private-index.ts";
import { readPosition } from "../git/trunk.ts";
import type { Project } from "./project.ts";
import { unlessThrows } from "../errors.ts";
import { CONFIG_PATH } from "../git/checkout.ts";

const EVERY_PATH = "**";

/** The config in each of these revisions that has one. A revision from before Crucible was set up imposes nothing. */
export async function configsAt(project: Project, revisions: string[]): Promise<Config[]> {
  if (revisions.length === 0 || !(await isConfigInGit(project))) return [];
  const read = (revision: string): Promise<string | undefined> =>
    unlessGitFails(git(withStore(project), ["cat-file", "blob", `${revision}:${CONFIG_PATH}`]));
  const found = (await Promise.all(revisions.map(read))).filter((raw) => raw !== undefined);
  // The branch may be the one that repairs an invalid config.
  return found.map((raw) => parseCommittedConfig(raw) ?? configSchema.parse({}));
}

/** The config in a kept tree. Where git does not hold the project's config, that is the present one. */
export async function configInTree(project: Project, tree: string): Promise<Config> {
  if (!(await isConfigInGit(project))) return project.config;
  return (await configsAt(project, [tree]))[0] ?? configSchema.parse({});
}

/**
 * The project as a run on a branch must see it: whatever the trunk's config wants six seats for is sensitive. Otherwise
 * the run would make a proof that `verify --base` does not count. A `mechanical` project may have no agents to seat.
 */
export async function underTrunkConfig(project: Project): Promise<Project> {
  const { config } = project;
  if (config.assurance !== "scaled" && config.assurance !== "partial") return project;
  const { trunk, forkPoint } = readPosition(project);
  const ofTrunk = await configsAt(project, trunk && forkPoint ? trunk.refs : []);
  const strict = [config, ...ofTrunk].filter(({ assurance }) => assurance === "scaled" || assurance === "independent");
  if (strict.every((one) => one === config)) return project;
  const globs = strict.flatMap(({ assurance, sensitive }) => (assurance === "scaled" ? sensitive : EVERY_PATH));
  return { ...project, config: { ...config, assurance: "scaled", sensitive: [...new Set(globs)] } };
}

/** Undefined where there is none, or it cannot be used. */
export function parseCommittedConfig(raw = ""): Config | undefined {
  return unlessThrows(() => configSchema.parse(JSON.parse(new TextDecoder().decode(Buffer.from(raw, "latin1")))));
}
