import { expect, it } from "vitest";
import { branchProject, page, prints } from "../../gate/branch/support.ts";
import { approving, byTurn, faultsOf, objecting, planning } from "../../support/engine.ts";

const JUDGE = "oracle-auditor-3";
const brief = ({ status, calls, attempt }) => [status, calls, attempt];

async function working(edits, plan, options = {}) {
  const project = await branchProject({ config: { commitProofs: false }, ...options });
  project.write(edits);
  project.roles.prover = planning(plan);
  return { ...project, next: (request) => project.cost(() => project.proveWork(request)) };
}

it("begins, retries, stands, renews and then has nothing to do", async () => {
  const project = await working({ "c.sh": "echo 0\n" }, prints("c.sh", 1));
  const first = await project.next({ task: "Print 1" });
  expect([...brief(first), first.note]).toEqual(["REFUSED", 1, 1, expect.stringMatching(/does not track.*c\.sh/)]);
  expect(brief(await project.next({ isAutomatic: true }))).toEqual(["REFUSED", 0, 1]);
  project.write({ "c.sh": "echo 1\n" });
  expect(brief(await project.next({ task: "Print 1" }))).toEqual(["COMPLETE", 1, 2]);
  project.commit();
  expect(await project.next()).toMatchObject({
    attempt: 2,
    calls: 0,
    note: expect.stringContaining("Nothing has changed"),
  });

  project.onTrunk({ "a.md": "moved\n" });
  project.git("rebase", "-q", "main");
  expect(brief(await project.next())).toEqual(["COMPLETE", 0, 3]);
  expect((await project.verify()).ok).toBe(true);
});

it("continues a halted proof of the same files, and gives up one of other files", async () => {
  const project = await working({ "c.sh": "echo 1\n" }, prints("c.sh", 1));
  project.roles[JUDGE] = () => undefined;
  const halted = await project.next({ task: "Print 1" });
  project.write({ "c.sh": "echo 1 # edited\n" });
  const second = await project.next({ task: "Print 1" });
  halted.run.catchUp();
  expect([halted.status, halted.run.status, second.status]).toEqual(["HALTED", "ABANDONED", "HALTED"]);
  project.roles[JUDGE] = approving;
  expect(await project.next()).toMatchObject({ status: "COMPLETE", calls: 1, run: { id: second.run.id } });
});

it("lets the prover amend a check on the same files, but only once the user has spoken", async () => {
  const project = await working({ "c.sh": "echo 0\n" }, prints("c.sh", 1));
  await project.next({ task: "Print a number" });
  project.roles.prover = planning(prints("c.sh", 0), [{ subject: "C", reason: "The user meant 0" }]);
  expect(brief(await project.next({ task: "Zero is right", hasSpoken: false, isAutomatic: true }))).toEqual([
    "REFUSED",
    0,
    1,
  ]);
  const amended = await project.next({ task: "Zero is right", hasSpoken: true });
  expect(brief(amended)).toEqual(["COMPLETE", 2, 2]);
  expect(project.callsTo(JUDGE).at(-1).brief).toContain("The user meant 0");
});

it("asks the judge again about the same files once the user has spoken, and not before", async () => {
  const project = await working({ "a.md": page({ 3: "odd" }) });
  project.roles[JUDGE] = byTurn(objecting(), approving);
  await project.next({ task: "Reword it" });
  expect(brief(await project.next())).toEqual(["REFUSED", 0, 2]);
  expect(brief(await project.next({ task: "That is intended" }))).toEqual(["COMPLETE", 1, 3]);
});

it("judges the tree that it is given, from the mark that it is given", async () => {
  const project = await working({ "b.md": "before the mark\n" });
  const mark = await project.base();
  project.write({ "a.md": page({ 3: "the work" }) });
  const tree = await project.keep();
  project.write({ "a.md": "later\n" });
  const { run } = await project.next({ mark, tree });
  expect([run.status, run.context.tree, run.context.scan.size.paths]).toEqual(["COMPLETE", tree, ["a.md"]]);
  expect((await project.next({ mark, tree })).calls).toBe(0);
});

it("has one seat judge a resolved conflict", async () => {
  const project = await working({ "a.md": page({ 3: "ours" }), "c.sh": "echo 1\n" }, prints("c.sh", 1));
  await project.next();
  project.commit();
  project.onTrunk({ "a.md": page({ 3: "theirs" }) });
  project.git("rebase", "-q", "-X", "theirs", "main");
  expect(brief(await project.next())).toEqual(["COMPLETE", 1, 2]);
  expect((await project.verifyBase()).ok).toBe(true);
});

it("refuses at no call where the trunk broke a task, and lets the user's word amend it", async () => {
  const project = await working({ "c.sh": "cat rate\n" }, prints("c.sh", 3), { files: { rate: "3\n" } });
  await project.next({ task: "Print the rate" });
  project.commit();
  project.onTrunk({ rate: "4\n" });
  project.git("rebase", "-q", "main");
  const refused = await project.next({ isAutomatic: true });
  expect([faultsOf(refused), refused.calls]).toEqual([["C"], 0]);
  project.roles.prover = planning(prints("c.sh", 4), [{ subject: "C", reason: "The rate is 4 now" }]);
  expect(brief(await project.next({ task: "The rate is 4 now" }))).toEqual(["COMPLETE", 2, 3]);
});

it("renews at no call what a clone could not carry", async () => {
  const project = await branchProject({ config: { commitProofs: true } });
  for (const changes of [{ 3: "one" }, { 3: "one", 9: "two" }, { 3: "one", 9: "two", 15: "three" }]) {
    await project.committedTask({ "a.md": page(changes) });
  }
  project.write({ "a.md": page({ 3: "one", 15: "three" }) });
  project.git("reset", "-q", "--soft", "main");
  project.commit();
  const inClone = async () => (await project.verifyBase("origin/main", project.freshClone())).ok;
  expect([(await project.verifyBase()).ok, await inClone()]).toEqual([true, false]);
  expect(await project.cost(project.proveWork)).toMatchObject({ status: "COMPLETE", calls: 0 });
  project.commit();
  expect(await inClone()).toBe(true);
});
