import { randomBytes } from "node:crypto";
import {
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { ArtifactWriter, NotInProofError, readArtifact } from "../../../src/evidence/artifacts.ts";
import { openAttempt } from "../../../src/evidence/attempts.ts";
import { nextLine } from "../../../src/evidence/journal.ts";
import { filesForProof } from "../../../src/evidence/proof/contents.ts";
import { isFromAnotherProject, proofSummary } from "../../../src/evidence/proof/summary.ts";
import { unpack } from "../../../src/evidence/proof/unpack.ts";
import { verify } from "../../../src/gate/verify.ts";
import { sha256 } from "../../../src/hash.ts";
import { fix } from "../../../src/install/fix.ts";
import { driveForge } from "../../../src/workflows/forge/drive.ts";
import { startAttempt } from "../../../src/workflows/task/start.ts";
import { engineProject, GREETS, planning } from "../../support/engine.ts";
import { alsoRunning, expectExit, planText, RIGHT, TASK } from "../../support/forge.ts";
import { scratchFolder } from "../../support/project.ts";
import { openRepository } from "../../support/workspace.ts";
import { cloneOf, proofsIn, provedProject } from "../support.ts";

const ID = "20270101T000000.000Z";
const statusOf = async ({ project }) => (await verify(project)).status;

it("is the one file of under 30 KB that a task of two attempts adds, beside two settings", async () => {
  const { git, at, proof } = await provedProject();
  expect(git("ls-files", "--others", "--exclude-standard").split("\n")).toEqual([
    "evidence/proofs/.gitattributes",
    "evidence/proofs/.npmignore",
    proof,
  ]);
  expect(statSync(at(proof)).size).toBeLessThan(30_000);
});

it("is all that a clone with CRLF line ends needs to verify, replay and report", async () => {
  const original = await provedProject();
  const clone = await cloneOf(original, "-c", "core.autocrlf=true");
  expect(readFileSync(clone.at(original.proof), "utf8")).toContain("\r\n");
  expectExit(await clone.crucible(["verify", "--replay"]), 0);
  for (const [format, shown] of [
    ["markdown", TASK],
    ["html", "farewell"],
    ["junit", "It says goodbye"],
  ]) {
    expectExit(await clone.crucible(["report", "--format", format]), 0, shown);
  }
  expect(existsSync(clone.at("evidence/runs"))).toBe(false);
});

it("does not verify once it is edited, cut, emptied or renamed", async () => {
  const original = await provedProject();
  const clone = await cloneOf(original);
  const [path, text] = [clone.at(original.proof), original.read(original.proof)];
  expect(await statusOf(clone)).toBe("COMPLETE");
  for (const altered of [
    text.replace("goodbye world", "goodbye all"),
    text.replace(/^\|stdout:\n/m, ""),
    text.slice(0, -80),
    "",
  ]) {
    writeFileSync(path, altered);
    expect(await statusOf(clone)).toBe("DAMAGED");
  }
  writeFileSync(path, text);
  renameSync(path, clone.at(`evidence/proofs/${ID}.proof`));
  expect(await statusOf(clone)).toBe("DAMAGED");
});

it("proves nothing in another project, even one that made the same change", async () => {
  const original = await provedProject();
  const other = await openRepository({ "greet.sh": GREETS.right, ".crucible/config.json": "{}", "other.sh": "true\n" });
  cpSync(original.at("evidence/proofs"), other.at("evidence/proofs"), { recursive: true });
  const summary = proofSummary(other.project, original.run.id);
  expect(await statusOf(other)).toBe("STALE");
  expect(await isFromAnotherProject(other.project, summary)).toBe(true);
  expect(await isFromAnotherProject(original.project, summary)).toBe(false);
});

it("sums up the task, its criteria, its patch and each file's blob ids", async () => {
  const { project, run, git } = await provedProject();
  expect(proofSummary(project, run.id)).toMatchObject({
    task: TASK,
    contract: { criteria: [{ id: "MSC-1" }, { id: "MSC-2" }] },
    patch: expect.stringContaining(`+${GREETS.right}`),
    changes: [
      {
        path: "greet.sh",
        before: { mode: "100644", hash: git("rev-parse", "HEAD:greet.sh") },
        after: { mode: "100644", hash: git("hash-object", "greet.sh") },
      },
    ],
  });
});

it("is written again when a crash came between it and the completing line", async () => {
  const { run, ...project } = await provedProject();
  const journal = `evidence/runs/${run.id}/journal.jsonl`;
  project.write({ [journal]: project.read(journal).replace(/[^\n]+\n$/, "") });
  expect(await statusOf(project)).toBe("IN_PROGRESS");
  expect((await project.resume()).run.id).toBe(run.id);
  expect(await statusOf(project)).toBe("COMPLETE");
});

it("takes the place of the same task's uncommitted proof", async () => {
  const project = await engineProject({ config: { assurance: "mechanical", agents: { default: "builtin" } } });
  const { run } = await project.forge({ planFile: project.planFile(planText()), exec: RIGHT });
  project.write({ "greet.sh": `${GREETS.right}true\n` });
  const host = { signal: new AbortController().signal };
  const next = await startAttempt(run, "recheck", {}, host);
  await driveForge(next, host);
  expect(proofsIn(project.root)).toEqual([`${next.id}.proof`]);
});

describe("a file that is too large for it", () => {
  it("is kept as a hash, and is no damage in a clone, unpacked or not", async () => {
    const plan = alsoRunning(
      'head -c 2200000 /dev/urandom > "$SCRATCH/shot.png"',
      ', artifacts: ["$SCRATCH/shot.png"]',
    );
    const original = await engineProject({ roles: { planner: planning(plan) } });
    const { run } = await original.forge();
    const shot = [...run.artifacts.keys()].find((path) => path.endsWith("shot.png"));
    const clone = await cloneOf(original);
    for (const step of [async () => {}, () => fix(clone.project)]) {
      await step();
      expect(() => readArtifact(openAttempt(clone.project, run.id), shot)).toThrow(NotInProofError);
      expect(await statusOf(clone)).toBe("COMPLETE");
    }
    rmSync(original.at(shot));
    expect(await statusOf(original)).toBe("DAMAGED");
  });

  it("is a documentation source, or the picture that a report needs least", async () => {
    const { project } = await openRepository();
    const writer = new ArtifactWriter({ id: ID, project, artifacts: new Map() });
    for (const name of ["baseline/a.png", "before/a.png", "a.png"]) {
      await writer.writeVerbatim(["validation-artifacts", name], randomBytes(1_500_000));
    }
    await writer.writeVerbatim(["documentation-research", "source-1.txt"], "Someone else's words");
    const kept = filesForProof({ id: ID, project, artifacts: new Map(Object.entries(writer.hashes)) });
    expect([...kept.keys()]).toEqual(
      ["a.png", "before/a.png"].map((name) => `evidence/validation-artifacts/${ID}/${name}`),
    );
  });
});

describe("unpacking", () => {
  function proofNaming(path) {
    const row = nextLine(ID, [], { event: { type: "note" }, artifacts: { [path]: sha256("x") } }, "");
    return { runId: ID, rootCommit: null, changes: [], rows: [row], files: new Map([[path, Buffer.from("x")]]) };
  }

  it.each([
    "greet.sh",
    "evidence/README.md",
    `evidence/prd/${ID}/../../../x`,
    `evidence/proofs/${ID}/x`,
    `evidence/prd/${ID}/.git/config`,
  ])("refuses a proof that names %s", async (path) => {
    const { project, git } = await openRepository();
    expect(() => unpack(project, proofNaming(path))).toThrow("in no run's folder");
    expect(git("status", "--porcelain", "--ignored")).toBe("");
  });

  it("does not write through a link that stands where a folder goes", async () => {
    const { project, at, read } = await openRepository();
    const elsewhere = scratchFolder();
    mkdirSync(at("evidence/prd"), { recursive: true });
    symlinkSync(elsewhere, at(`evidence/prd/${ID}`));
    unpack(project, proofNaming(`evidence/prd/${ID}/task.txt`));
    expect(read(`evidence/prd/${ID}/task.txt`)).toBe("x");
    expect(existsSync(join(elsewhere, "task.txt"))).toBe(false);
  });
});
