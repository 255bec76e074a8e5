import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { openAttempt } from "../../../src/evidence/current-run.ts";
import { runIdsIn } from "../../../src/evidence/proof/committed.ts";
import { listRunIds } from "../../../src/evidence/run-ids.ts";
import { runFacts } from "../../../src/gate/facts.ts";
import { writeMissingProofs } from "../../../src/gate/proof-writing.ts";
import { verify } from "../../../src/gate/verify.ts";
import { sha256 } from "../../../src/hash.ts";
import { caveatsOf } from "../../../src/views/caveats.ts";
import { approving, engineProject, GREETS } from "../../support/engine.ts";
import { expectExit, TASK } from "../../support/forge.ts";
import { cloneOf, proofsIn, provedProject, saying } from "../support.ts";

const statusOf = async ({ project }) => (await verify(project)).status;
const runsIn = ({ read, root }) =>
  proofsIn(root).map((name) => read(`evidence/proofs/${name}`).match(/(?<=^- run: ).*/gm));

describe("by default", () => {
  it.each(["prove", "forge"])("a %s adds nothing to git status, and its verdict can be shown", async (kind) => {
    const project = await engineProject();
    project.git("checkout", "-qb", "feature");
    if (kind === "prove") project.write({ "greet.sh": GREETS.right });
    expect((await project[kind]()).status).toBe("COMPLETE");
    expect(project.git("status", "--porcelain", "-uall").trim()).toBe("M greet.sh");
    project.commit();
    for (const command of [["verify", "--base", "main"], ["status"], ["report"]]) {
      expectExit(await project.crucible(command), 0, "COMPLETE");
    }
  });

  it("proofs are written where git tracks one, unless the config says no", async () => {
    const project = await engineProject({ config: { commitProofs: true } });
    await saying(project, "greet.sh", "one");
    project.configure({});
    project.commit();
    expect((await saying(project, "greet.sh", "two")).proofFile).toBeDefined();
    project.configure({ commitProofs: false });
    expect((await saying(project, "greet.sh", "three")).proofFile).toBeUndefined();
  });
});

it("takes under 8 KB and 120 lines for four criteria, and holds nothing private", async () => {
  const criterion = (id) => ({
    id,
    claim: `It says goodbye to ${id}, and to nobody else`,
    kind: "change",
    run: `cat notes.txt\nanswer=$(sh greet.sh ${id})\necho "$answer"\ntest "$answer" = "goodbye ${id}"\n`,
    expect: { stdout: { contains: "goodbye" } },
  });
  const plan = `---\n${JSON.stringify({ criteria: ["Ann", "Bo", "Cy", "Di"].map(criterion) })}\n---\nPLANTED in the plan`;
  const probes = [{ claim: "It runs", run: "sh greet.sh; cat notes.txt; test ! -e ~/.greetings" }];
  const finding = { severity: "minor", summary: "It has no usage line", citation: "greet.sh:1" };
  const suite = `printf 'TAP version 13\\n1..2\\nok 1 a\\nnot ok 2 %s\\n' "$(printf 'PLAN%s in a test' TED)"; exit 1`;
  const project = await engineProject({
    config: { commitProofs: true, checks: { unit: { run: suite, allowFailures: true } } },
    roles: {
      prover: () => ({ title: "Say goodbye", plan, probes, summary: "PLANTED by the prover" }),
      "oracle-auditor-3": (call) => ({ ...approving(call), summary: "PLANTED by the judge", blockers: [finding] }),
    },
  });
  project.write({ "greet.sh": "echo PLANTED in an earlier attempt\n", "notes.txt": "PLANTED in an untracked file\n" });
  expect((await project.prove({ task: "PLANTED in the conversation", fromConversation: true })).status).toBe("REFUSED");
  project.write({ "greet.sh": `# PLANTED in a changed file\n${GREETS.right}` });
  const { run } = await project.resume();

  const text = readFileSync(run.proofFile, "utf8");
  expect(text).not.toContain("PLANTED");
  expect(text).toContain("title: Say goodbye\n");
  expect([Buffer.byteLength(text) < 8192, text.split("\n").length < 120]).toEqual([true, true]);
  expect(project.git("ls-files", "--others", "--exclude-standard", "evidence").split("\n")).toEqual(
    [".gitattributes", ".npmignore", `${run.id}.proof`].map((name) => `evidence/proofs/${name}`),
  );

  const [local, cloned] = [run, openAttempt((await cloneOf(project)).project, run.id)].map(runFacts);
  const { report, probes: _, ...rest } = local;
  expect(cloned).toMatchObject({ ...rest, report: { findings: report.findings, assurance: "partial", attempt: 2 } });
  expect(cloned.local).toEqual(["PROBE-1"]);
  const labels = (facts) => caveatsOf(facts.report).map(({ label }) => label);
  expect(labels(cloned)).toEqual(labels(local));
  expect(labels(cloned)).toContain("Not counted");
});

it("is all that a clone with CRLF line ends needs to verify, replay and report", async () => {
  const original = await provedProject();
  const clone = await cloneOf(original, "-c", "core.autocrlf=true");
  expect(readFileSync(clone.at(original.proof), "utf8")).toContain("\r\n");
  expectExit(await clone.crucible(["verify", "--replay"]), 0);
  expectExit(await clone.crucible(["status"]), 0, TASK);
  for (const [format, shown] of [
    ["markdown", TASK],
    ["html", "echo goodbye"],
    ["junit", "It says goodbye"],
  ]) {
    expectExit(await clone.crucible(["report", "--format", format]), 0, shown);
  }
  expect(existsSync(clone.at("evidence/runs"))).toBe(false);
});

it("does not verify once it is edited, cut, emptied or renamed, with the local evidence or without", async () => {
  const original = await provedProject();
  const text = original.read(original.proof);
  const body = text.replace(/^end .*\n/m, "").replace("verdict: PASS", "verdict: FAIL");
  const clone = await cloneOf(original);
  writeFileSync(clone.at(original.proof), `${body}end ${sha256(body)}\n`);
  expect(await statusOf(clone)).toBe("DAMAGED");
  for (const checkout of [original, clone]) {
    const path = checkout.at(original.proof);
    for (const altered of [text.replace("goodbye", "hello"), text.slice(0, -80), ""]) {
      writeFileSync(path, altered);
      expect(await verify(checkout.project)).toMatchObject({
        status: "DAMAGED",
        summary: expect.stringContaining(`${original.run.id}.proof was altered or cut short`),
      });
    }
    writeFileSync(path, text);
    expect(await statusOf(checkout)).toBe("COMPLETE");
    renameSync(path, checkout.at("evidence/proofs/20990101T000000.000Z.proof"));
    expect((await verify(checkout.project)).summary).toContain("written under another name");
  }
  renameSync(clone.at("evidence/proofs/20990101T000000.000Z.proof"), clone.at("evidence/proofs/mine.proof"));
  expect(await verify(clone.project)).toMatchObject({
    ok: false,
    summary: expect.stringContaining('"mine.proof" does not count'),
  });
});

describe("a proof file", () => {
  const committing = () => engineProject({ config: { commitProofs: true }, files: { "a.sh": "", "b.sh": "" } });

  it("takes in the next run until it is committed, and then never changes", async () => {
    const project = await committing();
    const [one, two] = [await saying(project, "a.sh", "one"), await saying(project, "b.sh", "two")];
    expect(runsIn(project)).toEqual([[one.id, two.id]]);
    const clone = await cloneOf(project);
    expect(listRunIds(clone.project)).toEqual([two.id, one.id]);
    expect(runIdsIn(project.project, "HEAD").has(one.id)).toBe(true);

    const three = await saying(project, "a.sh", "three");
    expect(runsIn(project)).toEqual([[one.id, two.id], [three.id]]);
    expect(project.git("diff", "--name-only", "HEAD", "--", "evidence")).toBe("");
  });

  it("drops a run that was undone, or that a later attempt replaces", async () => {
    const project = await committing();
    await saying(project, "a.sh", "undone");
    project.git("checkout", "a.sh");
    const kept = await saying(project, "a.sh", "kept");
    expect(runsIn(project)).toEqual([[kept.id]]);
    project.write({ "a.sh": "echo kept twice\n" });
    const { run } = await project.resume();
    expect(runsIn(project).flat().at(-1)).toBe(run.id);
    project.git("checkout", "a.sh");
    await writeMissingProofs(project.project);
    expect(runsIn(project).flat()).not.toContain(kept.id);
  });

  it("is written by prove, at no call, where it is missing", async () => {
    const project = await committing();
    project.git("checkout", "-qb", "feature");
    const runs = [await saying(project, "a.sh", "one"), await saying(project, "b.sh", "two")];
    const text = readFileSync(runs[1].proofFile, "utf8");
    rmSync(project.at("evidence/proofs"), { recursive: true });
    project.commit();
    // No agent program is on the PATH, so a call would fail.
    expectExit(await project.crucible(["prove"]), 0, "commit it with the work");
    expect(readFileSync(runs[1].proofFile, "utf8")).toBe(text);
  });
});
