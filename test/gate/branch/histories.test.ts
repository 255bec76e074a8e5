// Random histories on real repositories, against a model that knows nothing of blobs or patches.
import fc from "fast-check";
import { expect, it } from "vitest";
import { git as gitIn } from "../../../src/git/git.ts";
import { withStore } from "../../../src/git/private-index.ts";
import { branchProject } from "./support.ts";

const { HISTORIES_SEED: SEED = 11, HISTORIES_RUNS: RUNS = 3 } = process.env;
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
const KINDS = "task task task hand refusal revert revert commit proveTheRest rebase rebase merge squash sideBranch";
const step = fc.record({
  kind: fc.constantFrom(...KINDS.split(" ")),
  edits: fc.array(edit, { minLength: 1, maxLength: 2 }),
});

/** So that even a short run has patches to carry. */
const IN_ONE_FILE = ["task", "rebase", "sideBranch", "hand", "revert"].map((kind, slot) => ({
  kind,
  edits: [{ file: "a.md", slot, lines: 2 }],
}));

/** Whether some of the patches, in order, lead from `slots` to `goal`. A lenient patch may find part of its work done. */
function leads(slots, patches, goal, isLenient) {
  if (patches.length === 0) return slots.join("|") === goal.join("|");
  const [patch, ...rest] = patches;
  const fits = patch.every(({ slot, from, to }) => slots[slot] === from || (isLenient && slots[slot] === to));
  const patched = slots.map((text, index) => patch.find(({ slot }) => slot === index)?.to ?? text);
  return (fits && leads(patched, rest, goal, isLenient)) || leads(slots, rest, goal, isLenient);
}

async function play(steps, seen) {
  const project = await branchProject({ files: Object.fromEntries(FILES.map((file) => [file, START])) });
  const { git, read, write, commit } = project;
  const proved = [];
  const undoable = [];
  let serial = 0;

  const edited = (edits, word) => {
    const slots = Object.fromEntries(FILES.map((file) => [file, parse(read(file))]));
    for (const { file, slot, lines } of edits) {
      undoable.push({ file, slot, text: slots[file][slot] });
      slots[file][slot] = Array.from({ length: lines }, () => `${word} ${++serial}\n`).join("");
    }
    return Object.fromEntries(FILES.map((file) => [file, render(slots[file])]));
  };
  const note = async ({ run, status }) => {
    expect(status).toBe("COMPLETE");
    for (const file of FILES) {
      const before = parse(await gitIn(withStore(project.project), ["show", `${run.context.base.tree}:${file}`]));
      const patch = parse(read(file)).flatMap((to, slot) =>
        to === before[slot] ? [] : [{ slot, from: before[slot], to }],
      );
      if (patch.length > 0) proved.push({ file, patch });
    }
  };
  const away = async (checkout, work) => {
    commit();
    git("checkout", "-q", ...checkout);
    await work();
    commit();
    git("checkout", "-q", "topic");
  };
  const moveTrunk = (edits) => away(["main"], () => write(edited(edits, "trunk")));
  const hasChanged = () => git("diff", "--name-only", git("merge-base", "main", "HEAD"), "--", ...FILES) !== "";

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
    async proveTheRest() {
      if (!hasChanged() || (await project.verifyBase()).ok) return;
      await note(await project.proveTheRest());
      expect((await project.verifyBase()).ok).toBe(true);
    },
    async rebase(edits) {
      await moveTrunk(edits);
      git("rebase", "-q", "-X", "theirs", "main");
    },
    async merge(edits) {
      await moveTrunk(edits);
      git("merge", "-q", "--no-edit", "-X", "ours", "main");
    },
    squash() {
      git("reset", "-q", "--soft", git("merge-base", "main", "HEAD"));
      commit();
    },
    async sideBranch(edits) {
      await away(["-B", "side", "main"], () => actions.task(edits));
      git("merge", "-q", "--no-edit", "-X", "ours", "side");
    },
  };

  const check = async (ref, root) => {
    if (!hasChanged()) return;
    const { ok, uncovered } = await project.verifyBase(ref, root);
    for (const file of FILES) {
      const start = parse(`${git("show", `${git("merge-base", "main", "HEAD")}:${file}`)}\n`);
      const patches = proved.filter((one) => one.file === file).map(({ patch }) => patch);
      const [must, may] = [false, true].map((isLenient) => leads(start, patches, parse(read(file)), isLenient));
      if (must || !may) expect(!uncovered.includes(file), `whether ${file} is covered`).toBe(must);
    }
    expect(ok).toBe(uncovered.length === 0);
    seen.push(ok);
  };
  for (const { kind, edits } of steps) {
    await actions[kind](edits);
    await check("main", project.root);
  }
  // A clone lacks the blobs that no commit holds, so what it cannot carry is renewed, at no call.
  commit();
  if (hasChanged() && (await project.verifyBase()).ok) expect((await project.cost(project.proveWork)).calls).toBe(0);
  else if (hasChanged()) await note(await project.proveTheRest());
  commit();
  await check("origin/main", project.freshClone());
}

it("covers a file exactly when proved patches alone lead to it, whatever git did meanwhile", async () => {
  const seen = [];
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 7, maxLength: 10 }), (steps) => play(steps, seen)),
    { seed: Number(SEED), numRuns: Number(RUNS), examples: [[IN_ONE_FILE]], unbiased: true, endOnFailure: true },
  );
  expect(new Set(seen)).toEqual(new Set([true, false]));
}, 3_000_000);
