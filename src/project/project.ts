import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../../machines/schemas/config.ts";
import { type Checkout, findRepository, isIgnored, NotARepositoryError, type Repository } from "../git/checkout.ts";
import { readConfig } from "./config.ts";

export interface Project extends Checkout {
  /** Absolute. */
  evidenceRoot: string;
}

export async function openProject(cwd: string): Promise<Project> {
  const repository = await findRepository(cwd);
  const { root } = repository;
  // Below a repository that ignores it, such as one of dotfiles, no edit would ever change the fingerprint.
  if (cwd !== root && !existsSync(join(root, ".crucible")) && (await isIgnored(cwd, "."))) {
    throw new NotARepositoryError(
      `The repository at ${root} ignores ${cwd}. Run \`git init\` here, or run Crucible from ${root}.`,
    );
  }
  return projectWith(repository, readConfig(root));
}

export function projectWith(repository: Repository, config: Config): Project {
  const { root } = repository;
  const stateRoot = join(root, ".crucible", "state");
  return { ...repository, config, evidenceRoot: join(root, config.evidenceDir), stateRoot };
}
