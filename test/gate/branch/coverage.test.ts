// Which files a set of runs covers. A file is twenty lines, and is written here as the lines that differ.
import { expect, it } from "vitest";
import { comparing } from "../../../src/gate/branch/comparison.ts";
import { filesOf, isCovered, runIdsBehind } from "../../../src/gate/branch/coverage.ts";
import { openRepository } from "../../support/workspace.ts";
import { page } from "./support.ts";

const [BASE, ONE, TWO, BY_HAND] = [{}, { 3: "one" }, { 3: "two" }, { 18: "by hand" }];
const LOST = { mode: "100644", hash: "1".repeat(40) };
const run = (runId, links, more = {}) => ({ runId, links, carried: [], ...more });

/** Each file that counts, in order, with whether it is covered and the runs that it rests on. */
async function standing(work, runs, sides = {}) {
  const { project, write } = await openRepository({ a: page(), b: page() });
  write(Object.fromEntries(Object.entries(work).map(([path, lines]) => [path, page(lines)])));
  return comparing(project, { base: "HEAD", ...sides }, async (comparison) => {
    const stored = async (lines) =>
      lines === undefined || lines === LOST ? lines : { ...LOST, hash: await comparison.index.storeBlob(page(lines)) };
    const linked = (links, runId) =>
      Promise.all(
        links.map(async ([path, before, after, runIds = [runId]]) => ({
          path,
          before: await stored(before),
          after: await stored(after),
          runIds,
        })),
      );
    const proofs: unknown[] = [];
    for (const one of runs)
      proofs.push({ ...one, links: await linked(one.links, one.runId), carried: await linked(one.carried) });
    const files = await filesOf(comparison, proofs);
    return files.map((file) => [file.path, isCovered(file) ? "covered" : "open", ...runIdsBehind([file])].join(" "));
  });
}

const UNDONE = { isUndone: true };
const restating = (...runIds) => run("R", [], { carried: [["a", BASE, ONE, runIds]] });

it.each([
  ["a restated change rests on its runs", { a: ONE }, [run("A", []), restating("A")], ["a covered A"]],
  ["a restated change needs every one of them", { a: ONE }, [run("A", []), restating("A", "gone")], ["a open"]],
  [
    "an undone run counts where a later one went on from it",
    { a: TWO },
    [run("A", [["a", BASE, ONE]], UNDONE), run("B", [["a", ONE, TWO]])],
    ["a covered A B"],
  ],
  [
    "an undone run is no part of what an edited file should be",
    { a: BY_HAND },
    [run("A", [["a", BASE, ONE]], UNDONE), run("B", [["a", BASE, { 10: "b" }]])],
    ["a open B"],
  ],
  [
    "nor is a change that was restated from it",
    { a: BY_HAND },
    [run("A", [], UNDONE), run("B", []), restating("A", "B")],
    ["a open"],
  ],
  [
    "a forgotten run is asked for its new files alone",
    {},
    [
      run(
        "A",
        [
          ["b", BASE, ONE],
          ["new", undefined, ONE],
        ],
        { ...UNDONE, isMissed: true },
      ),
    ],
    ["new open A"],
  ],
  [
    "a run that the work rests on is asked for its other files, from its own change on",
    { a: ONE },
    [
      run("A", [["b", BASE, { 10: "a" }]]),
      run("B", [
        ["a", BASE, ONE],
        ["b", BASE, ONE],
      ]),
    ],
    ["a covered B", "b open B"],
  ],
  [
    "so is a change that was restated from it",
    { b: ONE },
    [run("A", [["b", BASE, ONE]]), run("B", []), restating("A", "B")],
    ["b covered A", "a open A B"],
  ],
  [
    "an undone run is not asked for its other files",
    { a: TWO },
    [
      run(
        "A",
        [
          ["a", BASE, ONE],
          ["b", BASE, ONE],
        ],
        UNDONE,
      ),
      run("B", [["a", ONE, TWO]]),
    ],
    ["a covered A B"],
  ],
  [
    "a later run may put such a file back",
    { a: ONE },
    [
      run("A", [
        ["a", BASE, ONE],
        ["b", BASE, ONE],
      ]),
      run("B", [["b", ONE, BASE]]),
    ],
    ["a covered A", "b covered A B"],
  ],
])("%s", async (_, work, runs, files) => {
  expect(await standing(work, runs)).toEqual(files);
});

it("asks for a change that lost a conflict with the trunk, where git can show that there was one", async () => {
  const lostTo = async (before, after, sides = {}) =>
    (
      await standing(
        { a: ONE },
        [
          run("A", [
            ["a", BASE, ONE],
            ["b", before, after],
          ]),
        ],
        sides,
      )
    ).at(-1);
  expect(await lostTo(ONE, TWO)).toBe("b open A");
  expect([await lostTo(ONE, LOST), await lostTo(LOST, TWO)]).toEqual(["b covered", "b covered"]);
  expect(await lostTo(ONE, TWO, { asClone: true })).toBe("b covered");
});
