import { appendFileSync, existsSync, readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { removeUnneededObjects } from "../../src/evidence/kept-objects.ts";
import { pruneStateWhenDue } from "../../src/evidence/private-state.ts";
import { listRunIds } from "../../src/evidence/run-ids.ts";
import { prune } from "../../src/gate/prune.ts";
import { git as runGit, unlessGitFails } from "../../src/git/git.ts";
import { withStore } from "../../src/git/private-index.ts";
import { byTurn, engineProject, greeting } from "../support/engine.ts";
import { contentsOf, openRepository } from "../support/workspace.ts";
import { FORMAT_1, provedProject } from "../evidence/support.ts";

const LATER = Number.POSITIVE_INFINITY;
const has = async ({ project }, id) =>
  (await unlessGitFails(runGit(withStore(project), ["cat-file", "-e", id]))) !== undefined;

function age(folder, days) {
  const then = new Date(Date.now() - days * 86_400_000);
  for (const path of readdirSync(folder, { recursive: true, encoding: "utf8" }))
    utimesSync(join(folder, path), then, then);
}

describe("local folders", () => {
  it("of every attempt that a proof holds go, and the verdict stands", async () => {
    const project = await provedProject();
    expect((await prune(project.project)).removed).toEqual([project.run.id, project.refused.id]);
    expect(contentsOf(project.at("evidence")).filter((path) => /\dZ\//.test(path))).toEqual([]);
    expect((await project.verify()).status).toBe("COMPLETE");
  });

  it("that differ from their proof stay", async () => {
    const project = await provedProject();
    appendFileSync(project.at(`evidence/prd/${project.run.id}/task.txt`), "my note");
    expect(await prune(project.project)).toMatchObject({ removed: [], damaged: [project.run.id] });
  });

  it("stay while a refused attempt relies on them, and it can go on", async () => {
    const project = await engineProject();
    await project.forge();
    project.write({ "greet.sh": "echo farewell\n" });
    expect((await project.resume()).status).toBe("REFUSED");
    expect((await prune(project.project)).removed).toEqual([]);
    expect((await project.remediate()).status).toBe("COMPLETE");
  });

  it("of format 1 stay", async () => {
    const { project, root } = await openRepository();
    FORMAT_1.copyInto(root);
    await prune(project);
    expect(listRunIds(project)).toHaveLength(4);
  });
});

describe("kept trees", () => {
  it("go with the files that only they held", async () => {
    const repository = await openRepository({ "a.txt": "a\n" });
    repository.write({ "deep/key.pem": "private\n", "deep/notes.txt": "notes\n" });
    const [key, notes] = ["key.pem", "notes.txt"].map((name) => repository.git("hash-object", `deep/${name}`));
    const unneeded = await repository.keep();
    repository.git("clean", "-fq", "deep/key.pem");
    const needed = await repository.keep();
    expect(await removeUnneededObjects(repository.project, [needed], LATER)).toBeGreaterThan(0);
    const left = await Promise.all([unneeded, key, needed, notes].map((id) => has(repository, id)));
    expect(left).toEqual([false, false, true, true]);
  });

  it("keep what is uncommitted in a nested repository", async () => {
    const repository = await openRepository();
    repository.write({ "inner/a.txt": "a\n" });
    repository.nest("inner");
    repository.write({ "inner/a.txt": "edited\n" });
    await removeUnneededObjects(repository.project, [await repository.keep()], LATER);
    expect(await has(repository, repository.git("hash-object", "inner/a.txt"))).toBe(true);
  });

  it("keep a staged file that git has dropped since, until nothing needs it", async () => {
    const repository = await openRepository();
    repository.write({ "staged.txt": "staged\n" });
    repository.git("add", "staged.txt");
    const [blob, tree] = [repository.git("hash-object", "staged.txt"), await repository.keep()];
    repository.git("reset", "-q", "--hard");
    repository.git("prune", "--expire=now");
    await removeUnneededObjects(repository.project, [tree], LATER);
    expect(await has(repository, blob)).toBe(true);
    await removeUnneededObjects(repository.project, [], LATER);
    expect(await has(repository, blob)).toBe(false);
  });

  it("stay for a refused task that began on uncommitted work", async () => {
    const project = await engineProject({ roles: { executor: byTurn(greeting("wrong"), greeting("right")) } });
    project.write({ "notes.txt": "mine\n" });
    const { base } = (await project.forge()).run.context;
    age(project.at("evidence"), 60);
    await prune(project.project);
    expect((await project.remediate()).run.context.base).toEqual(base);
  });
});

it("private state prunes itself once a day, of all that is old and that no record names", async () => {
  const repository = await openRepository();
  const [unneeded, marked] = [await keepWith("one"), await keepWith("two")];
  async function keepWith(text) {
    repository.write({ "draft.txt": text });
    return repository.keep();
  }
  repository.write({
    ".crucible/state/sessions/a.json": JSON.stringify({ mark: { tree: marked } }),
    ".crucible/state/moved-aside/then/file.txt": "",
  });
  age(repository.project.stateRoot, 31);
  await pruneStateWhenDue(repository.project);
  await pruneStateWhenDue(repository.project);
  expect(await has(repository, unneeded)).toBe(true);

  age(repository.project.stateRoot, 31);
  const fresh = await keepWith("three");
  await pruneStateWhenDue(repository.project);
  expect(await Promise.all([unneeded, marked, fresh].map((id) => has(repository, id)))).toEqual([false, true, true]);
  expect(existsSync(repository.at(".crucible/state/moved-aside/then"))).toBe(false);
});
