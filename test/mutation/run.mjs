// npm run mutate -- [area...] [--seed text] [--all] [--only <file of keys>]
// Changes the code in one small way at a time, and fails if no test notices and accepted.json gives no reason.
import { createHash } from "node:crypto";
import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { AREAS } from "./areas.mjs";
import { mutantsOf } from "./mutants.mjs";
import { bundleTrial, runTrials } from "./trials.mjs";

const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));
const UNMUTATED_TIMEOUT = 300_000;
const ACCEPTED = JSON.parse(readFileSync(new URL("accepted.json", import.meta.url), "utf8"));

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { seed: { type: "string", default: "1" }, all: { type: "boolean" }, only: { type: "string" } },
});

function copyCheckout() {
  const copy = realpathSync(mkdtempSync(join(tmpdir(), "crucible-mutation-")));
  process.on("exit", () => rmSync(copy, { recursive: true, force: true, maxRetries: 3 }));
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));
  for (const name of ["package.json", "src", "machines", "templates", "plugin", "test"])
    cpSync(join(CHECKOUT, name), join(copy, name), { recursive: true });
  symlinkSync(join(CHECKOUT, "node_modules"), join(copy, "node_modules"));
  return copy;
}

/** The sample goes by a hash of each key, so it stays much the same as the code changes. */
function choose(mutants, sample) {
  if (options.only) {
    const lines = readFileSync(options.only, "utf8").split("\n");
    return mutants.filter(({ key }) => lines.some((line) => line.endsWith(key)));
  }
  const rank = ({ key }) => createHash("sha256").update(`${options.seed} ${key}`).digest().readUInt32BE();
  const drawn = new Set(mutants.toSorted((a, b) => rank(a) - rank(b)).slice(0, options.all ? undefined : sample));
  return mutants.filter((mutant) => drawn.has(mutant));
}

/** Throws unless the tests pass as the code stands. Returns how long a trial may take. */
async function checkUnmutated(copy, tests) {
  await bundleTrial(copy, "unmutated", tests);
  const start = performance.now();
  for await (const { failure } of runTrials(copy, ["unmutated"], UNMUTATED_TIMEOUT))
    if (failure) throw new Error(`The tests fail with no mutant: ${failure}`);
  return 3 * (performance.now() - start);
}

async function mutateArea(copy, { files, tests, sample }) {
  const generated = files.flatMap((file) => mutantsOf(file, readFileSync(join(copy, file), "utf8")));
  for (const key of Object.keys(ACCEPTED)) {
    if (files.includes(key.split(" ")[0]) && !generated.some((mutant) => mutant.key === key))
      console.log(`accepted, but no longer generated: ${key}`);
  }
  const trials = new Map(choose(generated, sample).map((mutant, index) => [String(index).padStart(5, "0"), mutant]));
  const counts = { generated: generated.length, run: trials.size, killed: 0, hung: 0, accepted: 0, survived: 0 };
  if (trials.size === 0) return counts;
  const timeout = await checkUnmutated(copy, tests);
  for (const [name, mutant] of trials) await bundleTrial(copy, name, tests, mutant);
  // The trials share a worker. Had one spoilt it, every later mutant would seem killed, and so would this.
  await bundleTrial(copy, "control", tests);
  for await (const { name, failure, hung } of runTrials(copy, [...trials.keys(), "control"], timeout)) {
    if (name === "control") {
      if (failure) throw new Error(`After the mutants, the tests fail with none: ${failure}`);
      continue;
    }
    const { key, line } = trials.get(name);
    const fate = hung ? "hung" : failure ? "killed" : key in ACCEPTED ? "accepted" : "survived";
    counts[fate] += 1;
    if (fate === "hung" || fate === "survived") console.log(`${fate}, line ${line}: ${key}`);
    if (fate === "killed" && key in ACCEPTED) console.log(`accepted, but now killed: ${key}`);
  }
  return counts;
}

const chosen = positionals.length > 0 ? positionals : Object.keys(AREAS);
const unknown = chosen.find((name) => !Object.hasOwn(AREAS, name));
if (unknown) throw new Error(`There is no area ${unknown}. Choose from ${Object.keys(AREAS).join(", ")}.`);
const copy = copyCheckout();
for (const name of chosen) {
  const counts = await mutateArea(copy, AREAS[name]);
  const figures = Object.entries(counts).map(([what, count]) => `${count} ${what}`);
  console.log(`${name}: ${figures.join(", ")}`);
  if (counts.survived > 0) process.exitCode = 1;
}
