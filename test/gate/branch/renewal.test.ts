import { expect, it } from "vitest";
import { currentRun } from "../../../src/evidence/current-run.ts";
import { faultsOf } from "../../support/engine.ts";
import { expectExit } from "../../support/forge.ts";
import { branchProject, page, prints } from "./support.ts";

it("carries a proof across a rebase that changed the lines around its own, in a clone", async () => {
  const project = await branchProject();
  await project.committedTask({ "a.md": page({ 10: "one" }) });
  project.onTrunk({ "a.md": page({ 1: "top\nmore", 8: "near", 12: "near too" }) });
  project.git("rebase", "-q", "main");
  await project.committedTask({ "a.md": project.read("a.md").replace("line 14", "two") });
  project.onTrunk({ "a.md": page({ 1: "top\nmore", 8: "near", 12: "near too", 16: "again" }) });
  project.git("rebase", "-q", "main");
  expect(await project.verifyBase("origin/main", project.freshClone())).toMatchObject({ ok: true });
});

it("carries a proof in a file with a BOM, CRLF, accents and no final newline", async () => {
  const text = (changes) => ({ "é.md": `\ufeff${page(changes).replaceAll("\n", "\r\n").trimEnd()}` });
  const project = await branchProject({ files: text({}) });
  await project.committedTask(text({ 2: "première", 20: "dernière" }));
  project.onTrunk(text({ 4: "près", 18: "près aussi" }));
  project.git("rebase", "-q", "main");
  expect(await project.verifyBase("origin/main", project.freshClone())).toMatchObject({ ok: true, changed: ["é.md"] });
});

it("carries a proof to the name that the trunk gave its file", async () => {
  const project = await branchProject({ files: { "b.md": "another file\n" } });
  await project.committedTask({ "a.md": page({ 10: "one" }) });
  project.git("checkout", "-q", "main");
  for (const [from, to] of ["ac", "cd"]) {
    project.git("mv", `${from}.md`, `${to}.md`);
    project.commit();
  }
  project.git("rebase", "-q", "main", "topic");
  expect(await project.verifyBase("origin/main", project.freshClone())).toMatchObject({ ok: true, changed: ["d.md"] });
  expect((await project.cost(project.resume)).calls).toBe(0);
});

it("renews the verdict after a clean rebase with no call", async () => {
  const project = await branchProject();
  project.write({ "notes.txt": "there before the task\n" });
  await project.committedTask({ "a.md": page({ 10: "one" }) });
  project.onTrunk({ "a.md": page({ 8: "near" }), "b.md": "moved\n" });
  project.git("rebase", "-q", "main");
  expect(await project.cost(project.resume)).toMatchObject({ status: "COMPLETE", calls: 0 });
  expect(await project.verify()).toMatchObject({ ok: true, assurance: "partial" });
});

it("has one seat judge a resolved conflict, and nothing else", async () => {
  const project = await branchProject();
  await project.committedTask({ "a.md": page({ 10: "ours" }), "b.md": page({ 1: "ours" }) });
  project.onTrunk({ "a.md": page({ 10: "theirs" }) });
  project.git("rebase", "-q", "-X", "theirs", "main");
  expect((await project.verifyBase()).uncovered).toEqual(["a.md"]);
  const renewed = await project.cost(project.resume);
  expect([renewed.status, renewed.calls, renewed.run.context.scan.size.paths]).toEqual(["COMPLETE", 1, ["a.md"]]);
  expect((await project.verifyBase()).ok).toBe(true);
});

it("asks a seat when the rebase dropped the task's change to a file", async () => {
  const project = await branchProject();
  await project.committedTask({ "a.md": page({ 10: "ours" }), "b.md": page({ 1: "ours" }) });
  project.onTrunk({ "a.md": page({ 10: "theirs" }) });
  project.git("rebase", "-q", "-X", "ours", "main");
  expect((await project.cost(project.resume)).calls).toBe(1);
});

it("does not renew for free after a commit by hand on the trunk", async () => {
  const project = await branchProject({ branch: "main" });
  await project.committedTask({ "a.md": page({ 10: "one" }) });
  project.write({ "b.md": "by hand\n" });
  project.commit();
  const { run, calls } = await project.cost(project.resume);
  expect([calls, run.context.scan.size.paths]).toEqual([1, ["a.md", "b.md"]]);
});

it("does not renew for free after a task was taken to the trunk uncommitted, and edited there", async () => {
  const project = await branchProject();
  await project.task({ "a.md": page({ 10: "one" }) });
  project.git("checkout", "-q", "main");
  project.write({ "b.md": "by hand\n" });
  project.git("commit", "-qam", "work");
  project.commit();
  const { run, calls } = await project.cost(project.resume);
  expect([calls, run.context.scan.size.paths]).toEqual([1, ["a.md", "b.md"]]);
});

it("does not ask for a task to be resumed once its work is undone", async () => {
  const project = await branchProject();
  await project.task({ "a.md": page({ 10: "one" }) });
  project.git("checkout", "-q", "a.md");
  expect(await project.verify()).toMatchObject({ status: "NO_RUN" });
});

it("renews on the trunk with no call after a pull", async () => {
  const project = await branchProject({ branch: "main" });
  const theirs = project.freshClone();
  await project.committedTask({ "a.md": page({ 10: "one" }) });
  project.write({ [`../${theirs.split("/").at(-1)}/a.md`]: page({ 2: "theirs" }) });
  project.git("-C", theirs, "commit", "-qam", "theirs");
  project.git("pull", "-q", "--rebase", theirs, "main");
  expect(await project.cost(project.resume)).toMatchObject({ status: "COMPLETE", calls: 0 });
});

it("judges the branch's own task after a rebase, not the trunk's newer one", async () => {
  const project = await branchProject({ files: { rate: "3\n" } });
  const own = await project.committedTask({ "c.sh": "cat rate\n" }, { plan: prints("c.sh", 3) });
  project.git("checkout", "-q", "main");
  await project.committedTask({ rate: "0\n", "d.sh": "cat rate\n" }, { plan: prints("d.sh", 0) });
  project.git("rebase", "-q", "main", "topic");
  expect(currentRun(project.project).id).toBe(own.run.id);
  expectExit(await project.crucible(["verify", "--base", "main", "--replay"]), 2, `${own.run.id}/C`);
  expect(faultsOf(await project.resume())).toEqual(["C"]);

  project.write({ "c.sh": "echo 3\n" });
  expect(await project.cost(project.resume)).toMatchObject({ status: "COMPLETE", calls: 1 });
  expect((await project.verifyBase()).ok).toBe(true);
});

it.each([
  ["one into the other", [["merge", "-q", "--no-edit", "topic"]]],
  [
    "both into the trunk",
    [
      ["checkout", "-q", "main"],
      ["merge", "-q", "topic"],
      ["merge", "-q", "--no-edit", "other"],
    ],
  ],
])("renews both tasks with no call when two proved branches are merged, %s", async (_, commands) => {
  const project = await branchProject();
  const first = await project.committedTask(
    { "c.sh": "echo 1\n", "a.md": page({ 2: "one" }) },
    { plan: prints("c.sh", 1) },
  );
  project.git("checkout", "-qb", "other", "main");
  await project.committedTask({ "a.md": page({ 18: "two" }) });
  for (const command of commands) project.git(...command);
  expect(project.git("status", "--porcelain")).toBe("");
  const { status, calls, run } = await project.cost(project.resume);
  expect([status, calls]).toEqual(["COMPLETE", 0]);
  expect(run.context.earlier).toMatchObject([{ id: `${first.run.id}/C`, status: "PASS" }]);
  expect((await project.verify()).ok).toBe(true);
});

it("judges all of the work again once a renewed verdict falls short of the config", async () => {
  const project = await branchProject();
  await project.committedTask({ "a.md": page({ 10: "one" }) });
  project.onTrunk({ "b.md": "moved\n" });
  project.git("rebase", "-q", "main");
  await project.resume();
  project.commit();
  project.onTrunk({ ".crucible/config.json": '{"assurance":"independent"}' });
  project.git("rebase", "-q", "main");
  expect(await project.cost(project.resume)).toMatchObject({ status: "COMPLETE", calls: 6 });
  expect(await project.verifyBase()).toMatchObject({ ok: true, tasks: [{ assurance: "independent" }] });
});

it("gives $BASE of a replay as the present code less the task", async () => {
  const project = await branchProject({ files: { "n.sh": "echo 1\n", rate: "3\n" } });
  const run = 'echo $(sh "$BASE/n.sh") $(sh n.sh) $(cmp rate "$BASE/rate")';
  const plan = `criteria:\n  - { id: C, claim: It doubled, kind: change, run: '${run}', expect: { stdout: { equals: "1 2" } } }\n`;
  await project.committedTask({ "n.sh": "echo 2\n" }, { plan });
  project.onTrunk({ rate: "4\n" });
  project.git("rebase", "-q", "main");
  expectExit(await project.crucible(["verify", "--base", "origin/main", "--replay"], { cwd: project.freshClone() }), 0);
  expect((await project.resume()).status).toBe("COMPLETE");
});
