import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { openAttempt } from "../../../src/evidence/current-run.ts";
import { chainedRow, hashOfRow, journalText } from "../../../src/evidence/journal.ts";
import { verify } from "../../../src/gate/verify.ts";
import { sha256 } from "../../../src/hash.ts";
import { openProject } from "../../../src/project/project.ts";
import { expectExit } from "../../support/forge.ts";
import { openRepository } from "../../support/workspace.ts";
import { cloneOf, FORMAT_1, proofsIn } from "../support.ts";

async function sample() {
  const repository = await openRepository();
  FORMAT_1.copyInto(repository.root);
  const project = await openProject(repository.root);
  const path = repository.at(`evidence/runs/${FORMAT_1.complete}/journal.jsonl`);
  const original = readFileSync(path, "utf8").trimEnd().split("\n");
  /** Changes the completed run's lines, and gives them sound hashes. */
  const rewrite = (change, v = 1) => {
    const rows = [];
    for (const { v: _v, seq: _seq, prev: _prev, hash: _hash, ...entry } of change(
      original.map((row) => JSON.parse(row)),
    )) {
      const prev = rows.length > 0 ? hashOfRow(rows.at(-1)) : sha256(FORMAT_1.complete);
      rows.push(chainedRow({ v, seq: rows.length, prev }, entry));
    }
    writeFileSync(path, journalText(rows));
  };
  return { ...repository, project, rewrite, open: (id = FORMAT_1.complete) => openAttempt(project, id) };
}

const upTo = (type) => (lines) => lines.slice(0, lines.findIndex(({ event }) => event.type === type) + 1);

it("works a refusal out as the release that wrote it did", async () => {
  const { open, read } = await sample();
  const report = JSON.parse(read(`evidence/completion-gate/${FORMAT_1.refused}/report.json`));
  expect(open(FORMAT_1.refused)).toMatchObject({ status: "REFUSED", format: 1, context: { refusal: report.refusal } });
});

it("gives its plans the network", async () => {
  const { plan, inherited } = (await sample()).open().context;
  expect([plan.contract.network, inherited.frozen.plan.contract.network]).toEqual([true, true]);
});

it("does not take consent to a plan for --yes", async () => {
  expect((await sample()).open().context.settings.options).not.toHaveProperty("consented");
});

it("omits its leftovers from the fingerprint", async () => {
  const { project, rewrite, write, git } = await sample();
  write({ "check.log": "left\n" });
  const leftovers = { "check.log": git("hash-object", "check.log") };
  expect((await verify(project)).status).toBe("STALE");
  rewrite((lines) =>
    lines.map((line) => (line.event.leftovers ? { ...line, event: { ...line.event, leftovers } } : line)),
  );
  expect((await verify(project)).status).toBe("COMPLETE");
});

describe("a journal whose hashes were made again", () => {
  it.each([
    ["a failed criterion", "criteria.ran", (event) => (event.pass.results[0].status = "FAIL")],
    ["a result that is none", "criteria.ran", (event) => (event.pass.results = 1)],
    ["a verdict before its end", "evidence.indexed", (event) => (event.type = "run.refused")],
    ["a second start", "evidence.indexed", (event) => (event.type = "run.started")],
  ])("is damaged with %s", async (_, type, spoil) => {
    const { project, rewrite } = await sample();
    rewrite((lines) => {
      spoil(lines.find(({ event }) => event.type === type).event);
      return lines;
    });
    expect((await verify(project)).status).toBe("DAMAGED");
  });
});

describe("a run that was left unfinished", () => {
  it("takes no more work", async () => {
    const { open, rewrite } = await sample();
    rewrite(upTo("evidence.indexed"));
    const run = open();
    expect([run.status, run.finished]).toEqual(["IN_PROGRESS", true]);
    expect(await run.append({ event: { type: "panel.opened" } })).toBe(false);
  });

  it("can be abandoned", async () => {
    const { open, rewrite } = await sample();
    rewrite(upTo("evidence.indexed"));
    await open().append({ event: { type: "run.abandoned", reason: "Not needed" } });
    expect(open()).toMatchObject({ status: "ABANDONED", format: 1 });
  });
});

it("goes on in the present format after an edit, adding only a proof to what git has", async () => {
  const project = await sample();
  const server = project.read("server.js");
  // The task's base tree is not in the sample, so the new task starts from a commit.
  project.write({ "server.js": server.replace("/healthz", "/other") });
  project.commit();
  project.write({ "server.js": `${server}// Again.\n` });
  expectExit(
    await project.crucible(["forge", "Answer on /healthz", "--plan", "plan.md", "--base", "HEAD", "--yes"]),
    0,
  );
  expect(project.git("status", "--porcelain", "-uall", "evidence").split("\n")).toEqual(
    [".gitattributes", ".npmignore", ...proofsIn(project.root)].map((name) => `?? evidence/proofs/${name}`),
  );
  expect((await verify((await cloneOf(project)).project)).status).toBe("COMPLETE");
});

it("asks for an upgrade, with exit code 1, when the current run is in a later format", async () => {
  const { crucible, rewrite, at } = await sample();
  rewrite((lines) => lines, 4);
  rmSync(at("evidence/completion-gate"), { recursive: true });
  const result = await crucible(["verify"]);
  expectExit(result, 1, "upgrade Crucible");
  expect(result.all).not.toContain("DAMAGED");
});
