import { execa } from "execa";
import { expect, it } from "vitest";
import { commandOf } from "../../src/text/check-commands.ts";
import { runFacts } from "../../src/gate/facts.ts";
import { shortVerdict, verdictText } from "../../src/views/verdict.ts";
import { approving, engineProject, GREETS, planning } from "../support/engine.ts";
import { CRITERIA } from "../support/forge.ts";
import { scratchFolder, writeFiles } from "../support/project.ts";
import { reportsOf } from "./support.ts";

const KEEP = "Keep the defect as a test";
const SCRIPT = 'sh greet.sh > "$SCRATCH/said"\ndiff - "$SCRATCH/said" <<END\ngoodbye\nEND\necho same';

const blocking = (call) => ({
  ...approving(call),
  verdict: "BLOCK",
  blockers: [{ severity: "major", summary: "With no name it ends in a space", citation: "greet.sh:1", run: SCRIPT }],
});

async function refusedByTheJudge(config) {
  const project = await engineProject({ config, roles: { "oracle-auditor-3": blocking } });
  project.write({ "greet.sh": GREETS.right });
  const { run } = await project.prove();
  return { project, run, screen: verdictText(runFacts(run).report, "", []) };
}

it("gives a command that shows the defect until it is mended, in every view", async () => {
  const { project, run, screen } = await refusedByTheJudge({ tests: "allow" });
  const { html, markdown, status } = await reportsOf(project);
  const refusal = project.read(`evidence/completion-gate/${run.id}/REFUSAL.md`);
  for (const text of [screen, status, html, markdown, refusal]) expect(text).toContain("sh greet.sh ");
  for (const text of [screen, status, html, refusal]) expect(text.replace(/\s+/g, " ")).toContain(KEEP);
  for (const text of [screen, status, markdown]) expect(text).not.toMatch(/oracle|MSC-|BLOCKER-/);
  expect(screen.match(/ends in a space/g)).toHaveLength(1);

  const [command] = /(?<=To see it:\n)[^]*\n\)\n/.exec(screen);
  const options = { cwd: project.root, env: { TMPDIR: project.outside }, reject: false };
  expect((await execa("bash", ["-c", command], options)).exitCode).toBe(1);
  project.write({ "greet.sh": "echo goodbye $1\n" });
  expect((await execa("bash", ["-c", command], options)).exitCode).toBe(0);
});

it("asks for no test where tests are forbidden", async () => {
  expect((await refusedByTheJudge({})).screen).not.toContain(KEEP);
});

it("writes a check's folder and variables so that a shell runs nothing in them", async () => {
  const cwd = scratchFolder();
  writeFiles(cwd, { "my app/file": "found" });
  const env = { A: "it's $(echo run) `echo run` \\", B: '$WHO said "$(echo run)"' };
  const command = commandOf({ run: 'cat file; printf "|%s|%s" "$A" "$B"', cwd: "my app", env });
  const { stdout } = await execa("bash", ["-c", command], { cwd, env: { WHO: "Sam" } });
  expect(stdout).toBe(`found|${env.A}|Sam said "$(echo run)"`);
});

it("shows only a task's title outside the page, and leads to what the judge saw no check run", async () => {
  const unchecked = [{ citation: "greet.sh:1", summary: "The case of two names" }];
  const project = await engineProject({
    roles: {
      prover: () => ({ ...planning(CRITERIA)(), title: "Say goodbye" }),
      "oracle-auditor-3": (call) => ({ ...approving(call), unchecked }),
    },
  });
  project.write({ "greet.sh": GREETS.right });
  const { run } = await project.prove({ task: "My private reasons for saying goodbye" });
  const { html, markdown, junit, status } = await reportsOf(project);
  for (const text of [markdown, junit, status, shortVerdict(runFacts(run).report)]) {
    expect(text).toMatch(/Say goodbye[^]*The judge saw no check run this.*The case of two\s+names/);
    expect(text).not.toContain("private reasons");
  }
  expect(html).toMatch(/href="#unchecked"[^]*<\/header>[^]*id="unchecked"[^]*class="cited"[^>]*><code>echo goodbye/);
});

it("names a new test that passes on the old code, as a finding and no caveat", async () => {
  const project = await engineProject({ config: { checks: { tests: "true" } } });
  project.write({ "greet.sh": GREETS.right });
  const { report } = runFacts((await project.prove()).run);
  const projectChecks = [{ ...report.projectChecks[0], passOnOldCode: { count: 1, names: ["greets"] } }];
  expect(shortVerdict({ ...report, projectChecks })).toContain(
    'Finding: Guards nothing: 1 new test ("greets") passes on the old code too.',
  );
});
