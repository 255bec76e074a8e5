import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { fingerprint } from "../../src/git/fingerprint.ts";
import { openProject } from "../../src/project/project.ts";
import { createProject } from "./project.ts";

/** A repository opened in this process, which has only the repository's bare environment until the test ends. */
export async function openRepository(files = {}, options = {}) {
  const repository = createProject(files, options);
  const original = { ...process.env };
  const become = (env) => {
    for (const name of Object.keys(process.env)) delete process.env[name];
    Object.assign(process.env, env);
  };
  become(repository.env);
  onTestFinished(() => become(original));
  const project = await openProject(repository.root);
  return {
    ...repository,
    project,
    commit: () => repository.commit(),
    at: (path) => join(repository.root, path),
    print: (more = {}) => fingerprint(project, more),
    keep: () => fingerprint(project, { keep: true }),
    headTree: () => repository.git("rev-parse", "HEAD^{tree}"),
    /** The present state, as the base of a task. */
    base: async () => ({
      tree: await fingerprint(project, { keep: true }),
      commit: repository.git("rev-parse", "HEAD"),
    }),
    /** Makes `path` a repository of its own, with what is in it committed. */
    nest: (path) => {
      for (const args of ["init -q", "add -A", "commit -qm nested"]) repository.git("-C", path, ...args.split(" "));
    },
    clone: (...flags) => {
      const root = join(repository.outside, "clone");
      repository.git("clone", "-q", ...flags, repository.root, root);
      return openProject(root);
    },
  };
}

/** Every name below `folder`, with the hash of each file's bytes. */
export function contentsOf(folder) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .map((entry) => {
      const path = join(entry.parentPath, entry.name);
      return entry.isFile() ? `${path} ${createHash("sha1").update(readFileSync(path)).digest("hex")}` : path;
    })
    .sort();
}
