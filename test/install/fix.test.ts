import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { expect, it } from "vitest";
import { verify } from "../../src/gate/verify.ts";
import { fix } from "../../src/install/fix.ts";
import { cloneOf, provedProject } from "../evidence/support.ts";
import { openRepository } from "../support/workspace.ts";

const NOTHING = { created: [], movedAside: [], problems: [] };
const statusOf = async ({ project }) => (await verify(project)).status;

it("finds a clone whole, and leaves git nothing to see", async () => {
  const original = await provedProject();
  const clone = await cloneOf(original);
  expect(await fix(clone.project)).toMatchObject({ movedAside: [], problems: [] });
  expect(original.git("-C", clone.root, "status", "--porcelain")).toBe("");
  expect(await statusOf(clone)).toBe("COMPLETE");
  expect(await fix(clone.project)).toEqual(NOTHING);
});

it("moves altered local evidence aside, where a proof stands in for it", async () => {
  const project = await provedProject();
  appendFileSync(project.at(`evidence/validation-artifacts/${project.run.id}/MSC-1.txt`), "my note\n");
  expect(await statusOf(project)).toBe("DAMAGED");
  const { movedAside } = await fix(project.project);
  expect(project.read(`${movedAside.find((path) => path.includes("validation"))}/MSC-1.txt`)).toContain("my note");
  expect(await statusOf(project)).toBe("COMPLETE");
});

it("writes an altered or deleted proof again from the local folders", async () => {
  const project = await provedProject();
  const text = project.read(project.proof);
  for (const spoil of [(path) => appendFileSync(path, "x\n"), rmSync]) {
    spoil(project.at(project.proof));
    await fix(project.project);
    expect(project.read(project.proof)).toBe(text);
  }
});

it("takes an altered proof back from git, and says so where that has none that is whole", async () => {
  const original = await provedProject();
  const { project, at, root } = await cloneOf(original);
  writeFileSync(at(original.proof), "spoilt\n");
  expect((await fix(project)).movedAside).toHaveLength(1);
  expect(await statusOf({ project })).toBe("COMPLETE");

  writeFileSync(at(original.proof), "spoilt\n");
  original.git("-C", root, "commit", "-qam", "Spoil the proof");
  expect((await fix(project)).problems).toEqual([expect.stringContaining(`Restore ${original.proof} from git`)]);
  expect(readFileSync(at(original.proof), "utf8")).toBe("spoilt\n");
});

it("writes lost views and settings again", async () => {
  const project = await provedProject();
  await fix(project.project);
  const lost = [
    "evidence/.gitignore",
    "evidence/INDEX.md",
    "evidence/completion-gate/report.json",
    "evidence/proofs/.npmignore",
  ];
  const whole = lost.map(project.read);
  for (const path of lost) rmSync(project.at(path));
  expect((await fix(project.project)).created).toEqual(lost);
  expect(lost.map(project.read)).toEqual(whole);
});

it("brings back the rules from the sentinel, and the sentinel from the rules", async () => {
  const { project, at } = await openRepository({ ".crucible/active": "" });
  expect((await fix(project)).created).toContain("CLAUDE.md");
  rmSync(at(".crucible/active"));
  expect((await fix(project)).created).toEqual([".crucible/active"]);
});

it("never opts a project in, edits the user's CLAUDE.md or lifts the kill switch", async () => {
  const { project, at, git } = await openRepository({ "CLAUDE.md": "mine\n", ".crucible/disabled": "" });
  await fix(project);
  expect(git("status", "--porcelain")).toBe("");
  expect(existsSync(at(".crucible/active"))).toBe(false);
});

it("adds no rules file that would make a standing verdict stale", async () => {
  const project = await provedProject();
  project.write({ ".crucible/active": "" });
  await fix(project.project);
  expect(await statusOf(project)).toBe("COMPLETE");
});
