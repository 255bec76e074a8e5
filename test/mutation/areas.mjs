const code = (folder, names) => names.split(" ").map((name) => `${folder}/${name}.ts`);
const tests = (folder, names) => names.split(" ").map((name) => `test/${folder}/${name}.test.ts`);

/**
 * What is mutated, and the in-process tests that must notice, quickest first. An area with a `sample` has too many
 * mutants to run them all by default.
 */
export const AREAS = {
  tallies: { files: code("machines", "tallies"), tests: tests("machines", "tallies") },
  session: {
    files: code("machines", "session checkout/turns checkout/works"),
    tests: tests("machines", "checkout session"),
  },
  scaled: { files: code("machines", "assurance"), tests: tests("machines", "assurance") },
  prose: { files: code("machines/forge", "prose"), tests: tests("machines", "prose") },
  rulings: { files: code("machines/forge", "rulings"), tests: tests("machines", "rulings") },
  prove: { files: code("machines/prove", "conditions"), tests: tests("machines", "prove-conditions") },
  proof: {
    files: code("src/evidence", "proof/text formats/earlier/proof formats/earlier/shared-json"),
    tests: tests("evidence", "formats/proof-records proof/text"),
  },
  // These tests only read the arguments. A mutant's sandbox may confine nothing, so none is ever started.
  sandbox: {
    files: code("src/sandbox", "bubblewrap confinement credentials linux-host"),
    tests: tests("sandbox", "bubblewrap"),
  },
  coverage: {
    files: code("src/gate/branch", "chain coverage"),
    tests: tests("gate/branch", "chain coverage local-runs"),
  },
  failures: {
    files: [
      ...code("src/checks/suites", "failures later-commands checks-to-run"),
      ...code("src/workflows/forge", "project-halts"),
    ],
    tests: [
      ...tests("checks/suites", "failures later-commands checks-to-run"),
      ...tests("workflows/forge", "project-halts"),
    ],
  },
  acceptance: {
    files: code("src/checks/suites", "project-check"),
    tests: tests("workflows/checking", "reruns project-checks failures"),
    sample: 40,
  },
  ci: { files: code("src/app/ci", "pull-request base-settings cache"), tests: tests("ci", "settings"), sample: 60 },
  citations: { files: code("src/gate", "citations"), tests: tests("gate", "citations") },
  journal: { files: code("src/evidence", "journal"), tests: tests("evidence", "journal") },
  conditions: {
    files: code("machines/forge", "conditions failures final-seats amendments"),
    tests: tests("machines", "conditions final-seats amendments"),
  },
  setup: { files: code("machines/forge", "setup"), tests: tests("machines", "forge-paths prove-paths") },
  artifacts: { files: code("src/evidence", "artifacts"), tests: tests("evidence", "artifacts") },
  gate: { files: code("src/gate", "gate votes"), tests: tests("gate", "gate votes") },
  verify: { files: code("src/gate", "verify"), tests: tests("gate", "verify") },
  guard: {
    files: code("src/guard", "testing/test-paths shell-rules control-rules diff-rules effects mcp-tools"),
    tests: tests(
      "guard",
      "control-rules near-misses labelled-calls shell-rules effects unseen-calls diff-rules shell/read-shell",
    ),
    sample: 150,
  },
  fingerprint: {
    files: code("src/git", "fingerprint working-changes private-index"),
    tests: tests("git", "snapshot fingerprint"),
    sample: 40,
  },
};

/** The first two run a program built from the files on disk, where no mutant ever is. The others are slow tests of size. */
export const LEFT_OUT = "(thirty processes|goes on past folders|a 1 MB line|one huge string|on any input never throws)";
