import { createHash } from "node:crypto";
import { expect, it } from "vitest";
import { follow, leadsByIds } from "../../../src/gate/branch/chain.ts";
import { comparing } from "../../../src/gate/branch/comparison.ts";
import { isSameVersion } from "../../../src/git/file-versions.ts";
import { openRepository } from "../../support/workspace.ts";

const [PLAIN, EXECUTABLE, SYMLINK] = ["100644", "100755", "120000"];

const file = (content, mode = PLAIN) => ({
  mode,
  content,
  hash: createHash("sha1").update(`blob ${content.length}\0${content}`).digest("hex"),
});
/** Thirty numbered lines, with some replaced. */
const page = (changes = {}, mode = PLAIN) =>
  file(Array.from({ length: 30 }, (_, index) => `${changes[index + 1] ?? `line ${index + 1}`}\n`).join(""), mode);
/** A version that git does not have. */
const lost = ({ mode, hash }) => ({ mode, hash });
const link = (runId, before, after) => ({ path: "file", runIds: [runId], before, after });

/** The runs that lead to the goal, or undefined if none do, and where they lead. */
async function search(start, links, goal) {
  const { project } = await openRepository({ other: "x" });
  return comparing(project, { base: null }, async ({ index, apply }) => {
    for (const version of [start, goal, ...links.flatMap(({ before, after }) => [before, after])]) {
      if (version?.content !== undefined) await index.storeBlob(version.content);
    }
    const chain = await follow(apply, start, links, goal);
    const runIds = chain.links.flatMap((one) => one.runIds).join(" ");
    return { covering: isSameVersion(chain.end, goal) ? runIds : undefined, end: chain.end?.hash };
  });
}

const BASE = page();
const A = link("A", BASE, page({ 5: "a" }));
const B = link("B", A.after, page({ 5: "a", 15: "b" }));
const C = link("C", B.after, page({ 5: "a", 15: "b", 25: "c" }));
const ADD = link("add", undefined, BASE);
const REMOVE = link("remove", BASE, undefined);
const CHMOD = link("chmod", BASE, page({}, EXECUTABLE));
const TRUNK = page({ 30: "trunk" });
/** As a clone has them after a rebase and a squash. */
const SQUASHED = [
  { ...A, after: lost(A.after) },
  { ...B, before: lost(B.before), after: lost(B.after) },
];
const binary = (changes) => file(`\0${page(changes).content}`);

it.each([
  ["runs that follow each other", BASE, [A, B, C], C.after, "A B C"],
  ["a file that was added and then changed", undefined, [ADD, A], A.after, "add A"],
  ["a file that was removed", BASE, [REMOVE], undefined, "remove"],
  ["runs with one left out between them", BASE, [A, C], page({ 5: "a", 25: "c" }), "A C"],
  ["runs that were rebased", TRUNK, [A, B], page({ 5: "a", 15: "b", 30: "trunk" }), "A B"],
  ["rebased runs whose blobs are gone", TRUNK, SQUASHED, page({ 5: "a", 15: "b", 30: "trunk" }), "A B"],
  ["a run whose change the trunk has too", A.after, [A, B], B.after, "B"],
  ["two runs from one version", BASE, [A, link("X", BASE, page({ 20: "x" }))], page({ 5: "a", 20: "x" }), "A X"],
  [
    "two runs that go on from a third, one of them over its lines",
    BASE,
    [A, link("Y", A.after, page({ 5: "y" })), B],
    page({ 5: "y", 15: "b" }),
    "A Y B",
  ],
  ["a file that was judged again whole", BASE, [A, link("again", BASE, page({ 9: "z" }))], page({ 9: "z" }), "again"],
  ["a file that went back to an earlier verdict", BASE, [A, link("other", BASE, page({ 5: "z" }))], A.after, "A"],
  [
    "a run beside a later one that fits nowhere",
    BASE,
    [A, link("X", page({ 5: "x" }), page({ 5: "y" }))],
    A.after,
    "A",
  ],
  ["a change of mode, rebased", TRUNK, [CHMOD], page({ 30: "trunk" }, EXECUTABLE), "chmod"],
  ["a change to a file that the trunk made executable", CHMOD.after, [A], page({ 5: "a" }, EXECUTABLE), "A"],
])("covers %s", async (_, start, links, goal, runIds) => {
  expect((await search(start, links, goal)).covering).toBe(runIds);
});

it.each([
  ["a change with no run", BASE, [], A.after],
  ["an edit after the run", BASE, [A], B.after],
  ["an edit before the run", BASE, [B], B.after],
  ["an edit between two runs", BASE, [A, C], C.after],
  ["a change of mode after the run", BASE, [A], page({ 5: "a" }, EXECUTABLE)],
  ["a removal after the run", BASE, [A], undefined],
  ["a conflict that was settled for the run", page({ 5: "trunk" }), [A], A.after],
  ["a merge that threw the trunk's change away, though it merges back", TRUNK, SQUASHED, B.after],
  ["an edit beside rebased runs whose blobs are gone", TRUNK, SQUASHED, page({ 1: "x", 5: "a", 15: "b", 30: "trunk" })],
  ["the same edit in another place", TRUNK, SQUASHED, page({ 5: "a", 16: "b", 30: "trunk" })],
  ["a file that the trunk added too", TRUNK, [ADD], BASE],
  ["the removal of a file that the trunk changed", TRUNK, [REMOVE], undefined],
  ["a change to a file that the trunk removed", undefined, [A], A.after],
  [
    "a binary file that the trunk changed too",
    binary({ 30: "trunk" }),
    [link("A", binary({}), binary({ 5: "a" }))],
    binary({ 5: "a", 30: "trunk" }),
  ],
  ["a change to a file that the trunk made a link", page({}, SYMLINK), [A], page({ 5: "a" }, SYMLINK)],
  ["a rebased run whose base is gone", TRUNK, [{ ...A, before: lost(BASE) }], page({ 5: "a", 30: "trunk" })],
])("does not cover %s", async (_, start, links, goal) => {
  expect((await search(start, links, goal)).covering).toBeUndefined();
});

it("leads past a run that conflicts with the trunk, so that only the conflict is left to judge", async () => {
  const { end } = await search(page({ 15: "trunk" }), [A, B, C], page({ 5: "a", 15: "both", 25: "c" }));
  expect(end).toBe(page({ 5: "a", 15: "trunk", 25: "c" }).hash);
});

it("leads along the later of two runs that conflict, so that only an edit after it is left to judge", async () => {
  const again = link("again", BASE, page({ 5: "z" }));
  expect((await search(BASE, [A, again], page({ 5: "z", 20: "by hand" }))).end).toBe(again.after.hash);
});

it("knows when a clone needs no blob", () => {
  const rebased = page({ 5: "a", 30: "trunk" });
  expect([
    leadsByIds(BASE, [A, B], B.after),
    leadsByIds(BASE, [A, B], A.after),
    leadsByIds(TRUNK, [A], rebased),
    leadsByIds(TRUNK, [A], A.after),
    leadsByIds(undefined, [], undefined),
  ]).toEqual([true, false, false, false, false]);
});

it("merges once for a row of runs, however long", async () => {
  const merged: unknown[] = [];
  const apply = async (_, { before, after }) => (merged.push([before, after]), { version: TRUNK });
  await follow(apply, page({ 1: "other" }), [A, B, C], TRUNK);
  expect(merged).toEqual([[A.before, C.after]]);
});
