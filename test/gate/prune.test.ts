import { existsSync, readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { removeUnneededObjects } from "../../src/evidence/private-state.ts";
import { listRunIds } from "../../src/evidence/run-ids.ts";
import { prune, pruneWhenDue } from "../../src/gate/prune.ts";
import { git as runGit, unlessGitFails } from "../../src/git/git.ts";
import { withStore } from "../../src/git/private-index.ts";
import { byTurn, engineProject, greeting } from "../support/engine.ts";
import { openRepository } from "../support/workspace.ts";
import { FORMAT_1, saying } from "../evidence/support.ts";

const LATER = Number.POSITIVE_INFINITY;
const has = async ({ project }, id) =>
  (await unlessGitFails(runGit(withStore(project), ["cat-file", "-e", id]))) !== undefined;

function age(folder, days) {
  const then = new Date(Date.now() - days * 86_400_000);
  for (const path of readdirSync(folder, { recursive: true, encoding: "utf8" }))
    utimesSync(join(folder, path), then, then);
}

describe("local folders", () => {
  it("go only once their work is merged and pushed, and by themselves only after 30 days", async () => {
    const project = await engineProject({ files: { "a.sh": "", "b.sh": "", "c.sh": "", "d.sh": "" } });
    const { git, commit, outside } = project;
    git("init", "-q", "--bare", join(outside, "remote"));
    git("remote", "add", "origin", join(outside, "remote"));
    const proved = async (file, word) => (await saying(project, file, word)).id;
    const pushed = await proved("a.sh", "pushed");
    commit();
    git("push", "-qu", "origin", "main");
    const stashed = await proved("b.sh", "stashed");
    git("stash", "-q");
    git("checkout", "-qb", "feature");
    const unmerged = await proved("a.sh", "unmerged");
    commit();
    git("checkout", "-q", "main");
    const unpushed = await proved("c.sh", "unpushed");
    commit();
    const uncommitted = await proved("d.sh", "uncommitted");
    const current = await proved("d.sh", "current");

    age(project.project.stateRoot, 2);
    await pruneWhenDue(project.project);
    expect(listRunIds(project.project)).toContain(pushed);
    vi.useFakeTimers({ now: Date.now() + 31 * 86_400_000, toFake: ["Date"] });
    onTestFinished(() => void vi.useRealTimers());
    await pruneWhenDue(project.project);
    expect(listRunIds(project.project)).toEqual([current, uncommitted, unpushed, unmerged, stashed]);
    vi.useRealTimers();

    git("merge", "-q", "--squash", "feature");
    commit();
    git("branch", "-qD", "feature");
    git("push", "-q");
    expect((await prune(project.project)).removed).toEqual([uncommitted, unpushed, unmerged]);
    expect((await project.verify()).runId).toBe(current);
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
  await pruneWhenDue(repository.project);
  await pruneWhenDue(repository.project);
  expect(await has(repository, unneeded)).toBe(true);

  age(repository.project.stateRoot, 31);
  const fresh = await keepWith("three");
  await pruneWhenDue(repository.project);
  expect(await Promise.all([unneeded, marked, fresh].map((id) => has(repository, id)))).toEqual([false, true, true]);
  expect(existsSync(repository.at(".crucible/state/moved-aside/then"))).toBe(false);
});
