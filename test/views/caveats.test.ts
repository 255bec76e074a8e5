import { expect, it } from "vitest";
import { runFacts } from "../../src/gate/facts.ts";
import { caveatsOf } from "../../src/views/caveats.ts";
import { checkGroupsOf } from "../../src/views/check-groups.ts";
import { shortVerdict, verdictText, withFileCitations } from "../../src/views/verdict.ts";
import { approving, engineProject, GREETS, planning } from "../support/engine.ts";
import { CRITERIA, planText } from "../support/forge.ts";
import { reportsOf } from "./support.ts";

/** What a reader sees first in each view. */
async function openings(project, { run }) {
  const { html, markdown, junit, status } = await reportsOf(project);
  const report = runFacts(run).report;
  return [
    html.slice(html.indexOf("<header"), html.indexOf("</header>")),
    markdown.split("<details>")[0],
    junit.split("</testcase>")[0],
    status,
    verdictText(report, "", []),
    shortVerdict(report),
  ];
}

async function proved(options = {}, more = {}) {
  const project = await engineProject(options);
  project.write({ "greet.sh": GREETS.right, ...more });
  return { project, outcome: await project.prove() };
}

it("says that no agent reviewed a mechanical run, and counts no votes for it", async () => {
  const project = await engineProject({ config: { assurance: "mechanical", agents: { default: "builtin" } } });
  project.write({ "greet.sh": GREETS.right });
  const outcome = await project.forge({ planFile: project.planFile(planText()), base: "HEAD" });
  for (const opening of await openings(project, outcome)) expect(opening).toContain("Not reviewed");
  const { html, markdown, status } = await reportsOf(project);
  expect(html).toContain('class="card verdict warn"');
  expect(html.slice(html.indexOf("<header")) + markdown + status).not.toMatch(/in favour|unanimous|approved/i);
});

it("names the judge, the branch, the commit and the time", async () => {
  const { project, outcome } = await proved();
  const [html, , junit] = await openings(project, outcome);
  const { markdown } = await reportsOf(project);
  const commit = project.git("rev-parse", "HEAD").slice(0, 10);
  for (const opening of [html, markdown, junit]) {
    expect(opening).toMatch(/one AI agent.*s opinion: the judge \(claude\) approved the work/);
    expect(opening).toMatch(new RegExp(`\\d\\d:\\d\\d UTC, branch main, working files at commit ${commit}`));
    expect(opening).not.toMatch(/\bseat|oracle|builtin/i);
  }
});

it("opens with a probe that was ruled minor, once, as a finding", async () => {
  const rulings = [{ probe: "PROBE-1", ruling: "minor", reason: "Nobody greets an empty name" }];
  const { project, outcome } = await proved({
    roles: {
      prover: planning(CRITERIA, [], [{ claim: "It greets nobody", run: "sh greet.sh | grep hello" }]),
      "oracle-auditor-3": (call) => ({ ...approving(call), rulings }),
    },
  });
  const all = await openings(project, outcome);
  for (const opening of all) expect(opening).toMatch(/Nobody greets an empty name.*though\s+it\s+passed/s);
  expect(all.join()).not.toContain("Overruled");
});

it("names the changed file where a blocker cites the patch", async () => {
  const blocking = (call) => {
    const citation = `evidence/validation-artifacts/${call.run.id}/diff.patch:7`;
    return { ...approving(call), verdict: "BLOCK", blockers: [{ severity: "major", summary: "Rude", citation }] };
  };
  const { run } = (await proved({ roles: { "oracle-auditor-3": blocking } })).outcome;
  expect(verdictText(withFileCitations(runFacts(run).report, run), "", [])).toContain("greet.sh:1 (in the diff)");
});

it("gives each weakness of a verdict its own caveat, and a sound verdict none", async () => {
  const report = runFacts(
    (await proved({ config: { assurance: "independent", checks: { ok: "true" } } })).outcome.run,
  ).report;
  const sound = { ...report, passes: [{ name: "criteria", sandboxed: true, network: false }] };
  const [first, ...others] = sound.oracle_quorum.votes;
  const amendment = { before: "{}", after: "null", reason: "It is obsolete", attempt: 1 };
  const check = { id: "X", claim: "", status: "PASS", reason: "", citations: [] };
  const weaknesses = {
    Outvoted: { oracle_quorum: { decision: "APPROVED", votes: [{ ...first, verdict: "BLOCK" }, ...others] } },
    Amended: { amendments: [{ ...amendment, subject: "MSC-1" }] },
    Retired: { amendments: [{ ...amendment, subject: `${report.runId}/MSC-1` }] },
    Overruled: { probes: [{ ...check, status: "OVERRULED", ruling: { ruling: "wrong", reason: "A typo" } }] },
    "Not counted": { projectChecks: [{ ...check, excused: [], notes: ["One test fails on both trees"] }] },
    "No project check": { projectChecks: [] },
    "No criteria": { msc: [] },
    Flaky: { msc: [{ ...sound.msc[0], flaky: true }] },
    "Before unknown": { beforeUnknown: ["package-lock.json"] },
    "Network open": { passes: [{ name: "criteria", sandboxed: true, network: true }] },
  };
  const labels = (changes) => caveatsOf({ ...sound, ...changes }).map(({ label }) => label);
  expect([{}, ...Object.values(weaknesses)].map(labels)).toEqual([[], ...Object.keys(weaknesses).map((one) => [one])]);
  const tally = (changes) => checkGroupsOf({ ...sound, ...changes }).find(({ id }) => id === "project")?.tally;
  expect([{}, weaknesses["Not counted"]].map(tally)).toEqual([
    "1 of 1 passed",
    "1 of 1 passed, not counting some failures",
  ]);
});

it("opens with the tests that were excused, and a check that is left to the push", async () => {
  const test = (word) =>
    `sh greet.sh | grep -q ${word} && echo 'ok 1 - says ${word}' || echo 'not ok 1 - says ${word}'; echo 1..1\n`;
  const { project, outcome } = await proved(
    {
      files: { "greet.sh": GREETS.hello, "test/greet.test.sh": test("hello") },
      config: { tests: "allow", checks: { tests: "sh test/greet.test.sh", lint: { run: "echo lint", when: "push" } } },
      roles: { prover: planning(`edits: [test/greet.test.sh]\n${CRITERIA}`) },
    },
    { "test/greet.test.sh": test("goodbye") },
  );
  expect(outcome.status).toBe("COMPLETE");
  for (const opening of await openings(project, outcome)) {
    expect(opening).toMatch(/Excused.*says hello/);
    expect(opening).toMatch(/Not run.*echo lint/);
  }
});

it("opens with checks that ran outside the sandbox", async () => {
  const project = await engineProject();
  process.env.CRUCIBLE_SANDBOX = "off";
  project.write({ "greet.sh": GREETS.right });
  for (const opening of await openings(project, await project.prove())) expect(opening).toContain("No sandbox");
});
