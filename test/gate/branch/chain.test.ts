import { join } from "node:path";
import { structuredPatch } from "diff";
import { expect, it } from "vitest";
import { isUndone, searchChains, undo } from "../../../src/gate/branch/chain.ts";
import { fileCoverage, uncoveredAmong } from "../../../src/gate/branch/coverage.ts";
import { withContent } from "../../../src/git/file-versions.ts";
import { privateIndex } from "../../../src/git/private-index.ts";
import { createProject } from "../../support/project.ts";

const [PLAIN, EXECUTABLE, SYMLINK] = ["100644", "100755", "120000"];

/** Thirty numbered lines, with some replaced. */
const text = (changes = {}) =>
  Array.from({ length: 30 }, (_, index) => `${changes[index + 1] ?? `line ${index + 1}`}\n`).join("");
const file = (content, mode = PLAIN) => withContent({ mode, hash: "0".repeat(40) }, content);
const page = (changes = {}, mode = PLAIN) => file(text(changes), mode);
/** A version whose content neither git nor the caller has. */
const lost = ({ mode, hash }) => ({ mode, hash });

function link(runId, before, after) {
  const { hunks } = structuredPatch("", "", before?.content ?? "", after?.content ?? "", "", "", { context: 3 });
  return { runId, before, after, hunks: () => hunks };
}
const binary = (runId, before, after) => ({ runId, before, after, hunks: () => [] });

function repository() {
  const project = createProject({}, { commit: false });
  const gitFolder = join(project.root, ".git");
  const objectFolder = join(gitFolder, "objects");
  const files = { indexFile: join(project.outside, "index"), newObjects: objectFolder, store: objectFolder };
  return { ...project, index: privateIndex({ root: project.root, gitFolder, objectFolder }, files) };
}
const search = (start, links, goal) => searchChains(repository().index, start, links, goal);

const BASE = page();
const A = link("A", BASE, page({ 5: "a" }));
const B = link("B", A.after, page({ 5: "a", 15: "b" }));
const C = link("C", B.after, page({ 5: "a", 15: "b", 25: "c" }));
const ADD = link("add", undefined, BASE);
const REMOVE = link("remove", BASE, undefined);
const CHMOD = link("chmod", BASE, page({}, EXECUTABLE));
const TRUNK = page({ 30: "trunk" });

it.each([
  ["proofs that follow each other", BASE, [A, B, C], C.after, "A B C"],
  ["a file that was added and then changed", undefined, [ADD, A], A.after, "add A"],
  ["a file that was removed", BASE, [REMOVE], undefined, "remove"],
  ["the proofs that are left when the last is reverted", BASE, [A, B], A.after, "A"],
  ["the proofs that are left when one between is reverted", BASE, [A, B, C], page({ 5: "a", 25: "c" }), "A C"],
  ["a file whose only proof was reverted", BASE, [A], BASE, ""],
  ["proofs that were rebased", TRUNK, [A, B], page({ 5: "a", 15: "b", 30: "trunk" }), "A B"],
  ["a proof whose change the trunk has too", A.after, [A, B], B.after, "A B"],
  ["a removal that the trunk made too", undefined, [REMOVE, ADD], BASE, "remove add"],
  ["a change of mode, rebased", TRUNK, [CHMOD], page({ 30: "trunk" }, EXECUTABLE), "chmod"],
  ["a change to a file that the trunk made executable", CHMOD.after, [A], page({ 5: "a" }, EXECUTABLE), "A"],
  [
    "a change to a binary file that the trunk made executable",
    CHMOD.after,
    [binary("A", BASE, A.after)],
    page({ 5: "a" }, EXECUTABLE),
    "A",
  ],
  [
    "a rebased patch whose base is gone",
    page({ 2: "trunk" }),
    [{ ...A, before: lost(BASE), after: lost(A.after) }],
    page({ 2: "trunk", 5: "a" }),
    "A",
  ],
])("covers %s", async (_, start, links, goal, runIds) => {
  expect((await search(start, links, goal)).toGoal?.runIds.join(" ")).toBe(runIds);
});

it.each([
  ["a change with no proof", BASE, [], A.after],
  ["an edit after the proof", BASE, [A], B.after],
  ["an edit before the proof", BASE, [B], B.after],
  ["an edit between two proofs", BASE, [A, C], C.after],
  ["a change of mode after the proof", BASE, [A], page({ 5: "a" }, EXECUTABLE)],
  ["a removal after the proof", BASE, [A], undefined],
  ["a conflict that was settled for the proof", page({ 5: "trunk" }), [A], A.after],
  ["a file that the trunk added too", TRUNK, [ADD], BASE],
  ["the removal of a file that the trunk changed", TRUNK, [REMOVE], undefined],
  ["a change to a file that the trunk removed", undefined, [A], A.after],
  ["a binary file that the trunk changed too", TRUNK, [binary("A", BASE, A.after)], page({ 5: "a", 30: "trunk" })],
  ["a change to a file that the trunk made a link", page({}, SYMLINK), [A], page({ 5: "a" }, SYMLINK)],
  ["a change to a file that cannot be read", lost(TRUNK), [A], page({ 5: "a", 30: "trunk" })],
])("does not cover %s", async (_, start, links, goal) => {
  expect((await search(start, links, goal)).toGoal).toBeUndefined();
});

/** Both sides make the change to line 5, which git merges and a patch does not. */
const BOTH = link("both", BASE, page({ 5: "a", 20: "d" }));

it("covers a proof of which the trunk has a part", async () => {
  const { toGoal } = await search(page({ 5: "a", 30: "trunk" }), [BOTH], page({ 5: "a", 20: "d", 30: "trunk" }));
  expect(toGoal?.runIds).toEqual(["both"]);
});

it("rebuilds from its patch a version that git no longer has", async () => {
  const links = [{ ...ADD, after: lost(BASE) }, { ...A, before: lost(BASE), after: lost(A.after) }, C];
  const { toGoal } = await search(undefined, links, page({ 5: "a", 25: "c" }));
  expect(toGoal?.runIds).toEqual(["add", "A", "C"]);
});

it("does not trust a patch that gives another hash than its proof names", async () => {
  const links = [{ ...A, after: lost(page({ 5: "other" })) }, C];
  expect((await search(BASE, links, page({ 5: "a", 25: "c" }))).toGoal).toBeUndefined();
});

it("ends its search when the proofs lead in a circle of lost versions", async () => {
  const [one, two] = [lost(BASE), lost(A.after)];
  const links = [{ ...link("back", A.after, BASE), before: two, after: one }, { ...A, before: one, after: two }, C];
  expect((await search(one, links, C.after)).toGoal).toBeUndefined();
});

it("gives as the longest chain the one with every proof that applies", async () => {
  const { longest } = await search(TRUNK, [A, B], page({ 1: "unproved" }));
  expect(longest).toEqual({ runIds: ["A", "B"], end: page({ 5: "a", 15: "b", 30: "trunk" }) });
});

it.each([
  ["every proof", page({ 5: "a", 15: "b", 1: "unproved" }), ["A", "B"]],
  ["the proof that was not reverted", page({ 15: "b", 1: "unproved" }), ["B"]],
  ["no proof, when all were reverted", page({ 1: "unproved" }), []],
  ["every proof, when no chain is nearer than another", undefined, ["A", "B"]],
  ["the chain that covers it", B.after, ["A", "B"]],
])("finds nearest to a file %s", async (_, goal, runIds) => {
  expect((await (await search(BASE, [A, B], goal)).nearest()).runIds).toEqual(runIds);
});

const APPEND = link("append", file("one\n"), file("one\ntwo\n"));
const TRIM = link("trim", APPEND.after, APPEND.before);

it.each([
  ["a file as it was before", A, BASE, true],
  ["a file as the proof left it", A, A.after, false],
  ["a change that was reverted beside another", A, TRUNK, true],
  ["a change that stands beside another", A, B.after, false],
  ["a change that was changed again", A, page({ 5: "other" }), false],
  ["a change that was half reverted", BOTH, A.after, false],
  ["added lines that still stand", APPEND, file("zero\none\ntwo\n"), false],
  ["removed lines that are back", TRIM, file("zero\none\ntwo\n"), true],
  ["an added file that is gone", ADD, undefined, true],
  ["an added file that was changed", ADD, TRUNK, false],
  ["a changed file that is gone", A, undefined, false],
  ["a removed file that is back with other content", REMOVE, file(`${text()}more\n`), false],
  ["a binary file that was changed again", binary("A", BASE, A.after), TRUNK, false],
  ["a file that cannot be read", A, lost(TRUNK), false],
])("knows whether to take %s for undone", async (_, change, present, answer) => {
  expect(await isUndone(repository().index, change, present)).toBe(answer);
});

it.each([
  ["keeps a later change elsewhere", A, B.after, page({ 15: "b" })],
  ["goes back to before it when a later change is in the way", A, page({ 5: "other" }), BASE],
  ["removes a file that it added", ADD, A.after, undefined],
  ["brings back a file that it removed", REMOVE, undefined, BASE],
  ["goes back to the binary file from before it", binary("A", BASE, A.after), B.after, BASE],
  ["goes back to before it when the file cannot be read", A, lost(B.after), BASE],
  ["leaves the file when the version from before is gone", binary("A", lost(BASE), A.after), B.after, B.after],
])("undoing a change %s", async (_, change, present, expected) => {
  expect(await undo(repository().index, change, present)).toEqual(expected);
});

it("names the changed files that no proof covers", async () => {
  const { index, git, write } = repository();
  const treeOf = (files) => {
    write(files);
    git("add", "-A");
    return git("write-tree");
  };
  const from = treeOf({ proved: text(), unproved: text(), same: text() });
  const to = treeOf({ proved: A.after.content, unproved: A.after.content });
  const files = await fileCoverage(index, from, to, [{ links: new Map([["proved", A]]) }]);
  expect(uncoveredAmong(files)).toMatchObject([{ path: "unproved", present: lost(A.after) }]);
});

/** Proofs from another history that each apply here, in more combinations than the search keeps. */
const MANY = [1, 4, 7, 10, 13, 16, 19, 22].map((line) => link(`L${line}`, TRUNK, page({ 30: "trunk", [line]: "x" })));

it("finds no proof nearest to a file in which many were all reverted", async () => {
  expect((await (await search(BASE, [...MANY, A], BASE)).nearest()).runIds).toEqual([]);
});

it("covers by their hashes the proofs that follow many reverted ones", async () => {
  const [x, y] = [page({ 27: "x" }), page({ 27: "y" })];
  const { toGoal } = await search(BASE, [...MANY, link("X", BASE, x), link("Y", x, y)], y);
  expect(toGoal?.runIds).toEqual(["X", "Y"]);
});

it("does not let a change that was proved many times crowd out other chains", async () => {
  const links = [...Array.from({ length: 8 }, () => A), C];
  expect((await search(BASE, links, page({ 25: "c" }))).toGoal?.runIds).toEqual(["C"]);
});

it("carries on from a version that it worked out after finding it lost", async () => {
  const reverted = { ...C, before: lost(page({ 2: "trunk", 5: "a" })), after: lost(C.after) };
  const { toGoal } = await search(page({ 2: "trunk" }), [reverted, A, B], page({ 2: "trunk", 5: "a", 15: "b" }));
  expect(toGoal?.runIds).toEqual(["A", "B"]);
});

it("reads from git the file that a proof was rebased on", async () => {
  const { index, git, write } = repository();
  write({ page: TRUNK.content });
  git("add", "page");
  const { toGoal } = await searchChains(index, lost(TRUNK), [A], page({ 5: "a", 30: "trunk" }));
  expect(toGoal?.runIds).toEqual(["A"]);
});

it("goes by the patch alone when a rebased proof's result cannot be rebuilt", async () => {
  const { toGoal } = await search(TRUNK, [{ ...A, after: lost(B.after) }], page({ 5: "a", 30: "trunk" }));
  expect(toGoal?.runIds).toEqual(["A"]);
});

it.each([
  ["a file that became a link", TRUNK, link("L", BASE, page({}, SYMLINK))],
  ["a link that became a file", TRUNK, link("L", page({}, SYMLINK), BASE)],
  ["a binary file", TRUNK, binary("A", BASE, A.after)],
  ["a file whose line ends the trunk changed", file(text().replaceAll("\n", "\r\n")), A],
])("does not carry the proof of %s over to other content", async (_, start, change) => {
  expect((await search(start, [change], undefined)).longest.runIds).toEqual([]);
});

it("takes a change for undone though its new line stands elsewhere in the file", async () => {
  expect(await isUndone(repository().index, A, page({ 30: "a" }))).toBe(true);
});

it("does not take the removal of one of many equal lines for undone", async () => {
  const change = link("one", file("same\n".repeat(10)), file("same\n".repeat(9)));
  expect(await isUndone(repository().index, change, change.after)).toBe(false);
});
