// Random histories on real repositories, against a model that knows nothing of blobs or patches.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { refusedWork } from "../../../src/gate/branch/refused-work.ts";
import { git as gitIn } from "../../../src/git/git.ts";
import { withStore } from "../../../src/git/private-index.ts";
import { branchProject } from "./support.ts";

const { HISTORIES_SEED: SEED = 11, HISTORIES_RUNS: RUNS = 1 } = process.env;
const FILES = ["a.md", "b.md"];
const SLOTS = 5;

// A file is a row of slots with one fixed line between them, so each slot is in its neighbours' context and only a change
// to the same slot conflicts. A slot holds one to three lines, which moves the others.
const render = (slots) => slots.map((slot, index) => `# ${index}\n${slot}`).join("") + `# ${SLOTS}\n`;
const parse = (text) => text.split(/^# \d\n/m).slice(1, -1);
const START = render(Array.from({ length: SLOTS }, (_, index) => `start ${index}\n`));

const edit = fc.record({
  file: fc.constantFrom(...FILES),
  slot: fc.nat(SLOTS - 1),
  lines: fc.integer({ min: 1, max: 3 }),
});
const KINDS = "task task task hand refusal revert revert commit prove prove rebase rebase merge squash colleague stack";
const step = fc.record({
  kind: fc.constantFrom(...KINDS.split(" ")),
  edits: fc.array(edit, { minLength: 1, maxLength: 2 }),
});

/** So that even a short run has patches to carry. */
const IN_ONE_FILE = ["task", "rebase", "task", "colleague", "prove", "squash", "rebase"].map((kind, at) => ({
  kind,
  edits: [{ file: "a.md", slot: at % SLOTS, lines: 2 }],
}));

/** Whether some of the patches, in order, lead from `slots` to `goal`. A patch may find part of its work done. */
function leads(slots, patches, goal) {
  if (patches.length === 0) return slots.join("|") === goal.join("|");
  const [patch, ...rest] = patches;
  const fits = patch.every(({ slot, from, to }) => slots[slot] === from || slots[slot] === to);
  const patched = slots.map((text, index) => patch.find(({ slot }) => slot === index)?.to ?? text);
  return (fits && leads(patched, rest, goal)) || leads(slots, rest, goal);
}

async function play(steps, commitProofs, seen) {
  const files = Object.fromEntries(FILES.map((file) => [file, START]));
  const project = await branchProject({ files, config: { commitProofs } });
  const { git, read, write, commit } = project;
  const proved = [];
  const undoable = [];
  let serial = 0;

  const edited = (edits, word, root = project.root) => {
    const slots = Object.fromEntries(FILES.map((file) => [file, parse(readFileSync(join(root, file), "utf8"))]));
    for (const { file, slot, lines } of edits) {
      undoable.push({ file, slot, text: slots[file][slot] });
      slots[file][slot] = Array.from({ length: lines }, () => `${word} ${++serial}\n`).join("");
    }
    return Object.fromEntries(FILES.map((file) => [file, render(slots[file])]));
  };
  const note = async (outcome) => {
    if (!outcome) return;
    const { project: place, context, status } = outcome.run;
    expect(status).toBe("COMPLETE");
    for (const file of FILES) {
      const slotsIn = async (tree) => parse(await gitIn(withStore(place), ["show", `${tree}:${file}`]));
      const [before, after] = [await slotsIn(context.base.tree), await slotsIn(context.tree)];
      const patch = after.flatMap((to, slot) => (to === before[slot] ? [] : [{ slot, from: before[slot], to }]));
      if (patch.length > 0) proved.push({ file, patch });
    }
  };
  const hasChanged = () => git("diff", "--name-only", git("merge-base", "main", "HEAD"), "--", ...FILES) !== "";
  const isCovered = async () => hasChanged() && (await project.verifyBase()).ok;
  const inClone = () => project.verifyBase("origin/main", project.freshClone());

  /** Moves the trunk, and brings that in. Without a conflict, what was covered stays so, and costs no call. */
  const follow = async (moveTrunk, [command, ...args], side) => {
    const wasCovered = await isCovered();
    commit();
    git("checkout", "-q", "main");
    moveTrunk();
    commit();
    git("checkout", "-q", "topic");
    try {
      git(command, "-q", ...args);
    } catch {
      git(command, "--abort");
      return git(command, "-q", "-X", side, ...args);
    }
    if (wasCovered && hasChanged()) expect(await isCovered(), `covered after a clean ${command}`).toBe(true);
  };

  const actions = {
    task: async (edits) => note(await project.task(edited(edits, "proved"))),
    hand: (edits) => write(edited(edits, "hand")),
    refusal: (edits) => project.task(edited(edits, "refused"), { refuse: true }),
    revert(edits) {
      for (const { file, slot, text } of undoable.splice(-edits.length).reverse()) {
        write({ [file]: render(parse(read(file)).map((present, index) => (index === slot ? text : present))) });
      }
    },
    commit,
    async prove() {
      const isFree = (await isCovered()) && (await refusedWork(project.project)).length === 0;
      const { calls, ...outcome } = await project.cost(() => project.proveWork({ task: `Task ${++serial}` }));
      await note(outcome.run && outcome);
      if (isFree) expect(calls, "calls for covered work").toBe(0);
      if (!hasChanged()) return;
      expect(await isCovered(), "covered after prove").toBe(true);
      if (!commitProofs) return;
      commit();
      expect((await inClone()).gaps, "in a clone after prove").toEqual([]);
    },
    rebase: (edits) => follow(() => write(edited(edits, "trunk")), ["rebase", "main"], "theirs"),
    merge: (edits) => follow(() => write(edited(edits, "trunk")), ["merge", "--no-edit", "main"], "ours"),
    squash() {
      git("reset", "-q", "--soft", git("merge-base", "main", "HEAD"));
      commit();
    },
    /** The branch so far is squashed into the trunk, from under a further task. */
    async stack(edits) {
      await actions.rebase([]);
      const bottom = git("rev-parse", "HEAD");
      await actions.task(edits);
      await follow(() => git("merge", "-q", "--squash", bottom), ["rebase", "--onto", "main", bottom], "theirs");
    },
    /** Each of two people proves a task on the branch, and one pulls the other's. */
    async colleague([theirs, ours]) {
      commit();
      const root = project.freshClone();
      for (const [file, text] of Object.entries(edited([theirs], "theirs", root)))
        writeFileSync(join(root, file), text);
      const outcome = await project.proveWork({ base: "HEAD" }, root);
      if (commitProofs) await note(outcome);
      git("-C", root, "add", "-A");
      git("-C", root, "commit", "-qm", "theirs");
      if (ours) await actions.task([ours]);
      commit();
      git("pull", "-q", "--no-rebase", "--no-edit", "-X", "ours", root, "topic");
    },
  };

  const expectNoUnprovedPass = ({ ok, status, uncovered }) => {
    for (const file of FILES.filter((one) => !uncovered.includes(one))) {
      const start = parse(`${git("show", `${git("merge-base", "main", "HEAD")}:${file}`)}\n`);
      const patches = proved.filter((one) => one.file === file).map(({ patch }) => patch);
      expect(leads(start, patches, parse(read(file))), `whether proved patches lead to ${file}`).toBe(true);
    }
    expect([ok, status === "DAMAGED"]).toEqual([uncovered.length === 0, false]);
    seen.push(ok);
  };
  for (const { kind, edits } of steps) {
    await actions[kind](edits);
    if (hasChanged()) expectNoUnprovedPass(await project.verifyBase());
  }
  commit();
  if (commitProofs && hasChanged()) expectNoUnprovedPass(await inClone());
  await actions.prove();
  expect(git("log", "--all", "-m", "--no-renames", "--diff-filter=M", "--format=%s", "--", "*.proof")).toBe("");
}

it.each([
  ["local runs", false],
  ["committed proofs", true],
])(
  "with %s, passes no unproved byte and asks no call for a clean rebase, whatever git did",
  async (_, commitProofs) => {
    const seen = [];
    await fc.assert(
      fc.asyncProperty(fc.array(step, { minLength: 7, maxLength: 10 }), (steps) => play(steps, commitProofs, seen)),
      { seed: Number(SEED), numRuns: Number(RUNS) + 1, examples: [[IN_ONE_FILE]], unbiased: true, endOnFailure: true },
    );
    expect(new Set(seen)).toEqual(new Set([true, false]));
  },
  3_000_000,
);
