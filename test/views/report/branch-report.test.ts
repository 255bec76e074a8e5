import { expect, it } from "vitest";
import { byTurn, engineProject, GREETS, planning } from "../../support/engine.ts";
import { CRITERIA, TASK } from "../../support/forge.ts";
import { reportsOf, tamper } from "../support.ts";

const WAVES = "criteria:\n  - { id: WAVE, claim: It waves, kind: change, run: sh wave.sh, expect: { stdout: wave } }\n";

async function branchOfTwoTasks() {
  const project = await engineProject({
    config: { commitProofs: true },
    roles: { prover: byTurn(planning(CRITERIA), planning(WAVES)) },
  });
  project.git("checkout", "-qb", "topic");
  project.write({ "greet.sh": GREETS.right });
  const first = await project.prove();
  project.commit();
  project.write({ "wave.sh": "echo wave\n" });
  await project.prove({ task: "Add a wave" });
  project.commit();
  return { project, first };
}

it("covers every task of a branch in a clone, and one with --run-id", async () => {
  const { project, first } = await branchOfTwoTasks();
  const clone = await project.clone();
  const { html, markdown, junit } = await reportsOf(clone, { base: "origin/main" });
  for (const text of [html, markdown, junit]) expect(text).toMatch(new RegExp(`${TASK}[^]*Add a wave`));
  expect(html).toMatch(/<h1>2 tasks on topic[^]*\+echo goodbye[^]*\+echo wave/);
  expect(junit).toMatch(/<testsuites [^>]*failures="0"/);
  expect((await reportsOf(clone, { runId: first.run.id })).markdown).not.toContain("Add a wave");
});

it("names the files that no proof covers, and with a base fails for them", async () => {
  const { project } = await branchOfTwoTasks();
  project.write({ "unproven.sh": "echo\n" });
  const { markdown, junit } = await reportsOf(project, { base: "main" });
  expect(markdown).toMatch(/^## ❌ Crucible: REFUSED[^]*Not proven.*unproven\.sh/);
  expect(junit).toMatch(/<testsuites [^>]*failures="1"/);
});

it("shows only the lines that no proof covers, and links the warning to them", async () => {
  const { project } = await branchOfTwoTasks();
  project.write({ "wave.sh": "echo wave\necho unproved\n", "logo.bin": "\0" });
  const { html } = await reportsOf(project);
  const [, header, section] = /<header(.*?)<\/header>.*?id="uncovered"(.*?)<\/section>/s.exec(html);
  expect(header).toMatch(/class="warnings".*href="#uncovered"/);
  expect(section.match(/(?<=class="added"[^>]*><code>)[^<]*/g)).toEqual(["+echo unproved"]);
  expect(section).toContain("logo.bin");
});

it("warns of an earlier task's damaged proof", async () => {
  const { project, first } = await branchOfTwoTasks();
  tamper(project, `evidence/proofs/${first.run.id}.proof`);
  expect((await reportsOf(project)).markdown).toContain(`> The proof of run ${first.run.id} is DAMAGED`);
});

it("keeps a task's review and diff when its verdict is renewed after a rebase", async () => {
  const project = await engineProject();
  project.git("checkout", "-qb", "topic");
  project.write({ "greet.sh": GREETS.right });
  const { run } = await project.prove();
  project.commit();
  project.git("checkout", "-q", "main");
  project.write({ "other.sh": "echo\n" });
  project.commit();
  project.git("rebase", "-q", "main", "topic");
  await project.resume();
  const { html } = await reportsOf(project);
  expect(html).toMatch(
    new RegExp(`one AI agent[^]*Nothing differs from what run ${run.id} had reviewed[^]*\\+echo goodbye`),
  );
  expect(html).not.toContain("Nobody has reviewed");
});
