const code = (folder, names) => names.split(" ").map((name) => `${folder}/${name}.ts`);
const tests = (folder, names) => names.split(" ").map((name) => `test/${folder}/${name}.test.ts`);

/**
 * What is mutated, and the in-process tests that must notice, quickest first. An area with a `sample` has too many
 * mutants to run them all by default.
 */
export const AREAS = {
  tallies: { files: code("machines", "tallies"), tests: tests("machines", "tallies") },
  citations: { files: code("src/gate", "citations"), tests: tests("gate", "citations") },
  journal: { files: code("src/evidence", "journal"), tests: tests("evidence", "journal") },
  conditions: {
    files: code("machines/forge", "conditions amendments"),
    tests: tests("machines", "conditions amendments"),
  },
  setup: { files: code("machines/forge", "setup"), tests: tests("machines", "forge-paths") },
  artifacts: { files: code("src/evidence", "artifacts"), tests: tests("evidence", "artifacts") },
  gate: { files: code("src/gate", "gate votes"), tests: tests("gate", "gate votes") },
  verify: { files: code("src/gate", "verify"), tests: tests("gate", "verify") },
  guard: {
    files: code("src/guard", "test-paths shell-rules control-rules diff-rules tool-calls"),
    tests: tests("guard", "near-misses labelled-calls shell-rules tool-calls diff-rules shell"),
    sample: 150,
  },
  fingerprint: {
    files: code("src/git", "fingerprint snapshot working-changes private-index"),
    tests: tests("workspace", "snapshot fingerprint leftovers"),
    sample: 40,
  },
};

/** The first builds its own program from the files on disk, where no mutant ever is. The others are slow tests of size. */
export const LEFT_OUT = "(thirty processes|a 1 MB line|one huge string|on any input never throws)";
