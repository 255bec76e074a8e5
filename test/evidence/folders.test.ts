import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { prepareEvidenceRoot, prepareProofFolder } from "../../src/evidence/folders.ts";
import { indexRun } from "../../src/evidence/indexes.ts";
import { createProject, scratchFolder, writeFiles } from "../support/project.ts";
import { FORMAT_1 } from "./support.ts";

const REFUSAL = /"evidenceDir" in \.crucible\/config\.json/;

/** Leaves what a completed task does: local folders, views and a proof. */
async function record(project, runId: string) {
  const views = ["completion-gate/report.json", "completion-gate/REFUSAL.md", "reviewer-consensus/decision.md"];
  const files = [...views, "session-logs/a.jsonl", `runs/${runId}/out.log`, `proofs/${runId}.proof`];
  const evidence = join(project.root, "evidence");
  prepareEvidenceRoot(evidence);
  prepareProofFolder(evidence);
  writeFiles(evidence, Object.fromEntries(files.map((path) => [path, `${runId} $Id$\n`])));
  await indexRun(evidence, runId);
}

const untracked = (project) => project.git("ls-files", "--others", "--exclude-standard").split("\n").filter(Boolean);

it("commits only the proofs, unchanged, whatever the user's git settings", async () => {
  const project = createProject({ ".gitignore": "*.proof\nproofs/\n.*ignore\n", ".gitattributes": "* ident\n" });
  await record(project, "r1");
  project.commit();
  expect(project.git("ls-files", "evidence").split("\n")).toEqual(
    [".gitattributes", ".npmignore", "r1.proof"].map((path) => `evidence/proofs/${path}`),
  );
  const clone = join(project.outside, "clone");
  project.git("clone", "-q", ".", clone);
  expect(readFileSync(join(clone, "evidence/proofs/r1.proof"), "utf8")).toBe("r1 $Id$\n");
  expect(() => prepareEvidenceRoot(join(clone, "evidence"))).not.toThrow();
});

it("leaves nothing untracked on a branch from before the first task", async () => {
  const project = createProject();
  project.git("checkout", "-qb", "task");
  await record(project, "r1");
  project.commit();
  project.git("checkout", "-q", "main");
  prepareEvidenceRoot(join(project.root, "evidence"));
  expect(untracked(project)).toEqual([]);
});

it("lets two branches that each hold a first task merge", async () => {
  const project = createProject();
  project.git("checkout", "-qb", "other");
  await record(project, "r1");
  project.commit();
  project.git("checkout", "-q", "main");
  await record(project, "r2");
  project.commit();
  project.git("merge", "-q", "--no-edit", "other");
  expect(project.git("ls-files", "*.proof")).toBe("evidence/proofs/r1.proof\nevidence/proofs/r2.proof");
});

it("keeps format 1 runs that are not committed yet in git's sight, and no later run", async () => {
  const project = createProject();
  FORMAT_1.copyInto(project.root);
  const before = untracked(project);
  await record(project, "r1");
  const added = [".gitattributes", ".npmignore", "r1.proof"].map((path) => `evidence/proofs/${path}`);
  expect(new Set(untracked(project))).toEqual(new Set([...before, ...added]));
});

it.each([
  "photo.jpg",
  "README.md",
  ".gitignore",
  "cases/one.txt",
  "runs",
  "reviews/README.md",
  "reviews/2026.md",
  "proofs/lemma.tex",
  ".prettierrc",
])("changes nothing in a folder that holds the user's %s", (path) => {
  const evidence = scratchFolder();
  writeFiles(evidence, { [path]: "mine" });
  const before = readdirSync(evidence, { recursive: true });
  expect(() => prepareEvidenceRoot(evidence)).toThrow(REFUSAL);
  expect(readdirSync(evidence, { recursive: true })).toEqual(before);
  expect(readFileSync(join(evidence, path), "utf8")).toBe("mine");
});

it.each(["file", "file/below", "link"])("refuses the path %s, which is no plain folder", (path) => {
  const root = scratchFolder();
  writeFiles(root, { file: "mine" });
  symlinkSync(scratchFolder(), join(root, "link"));
  expect(() => prepareEvidenceRoot(join(root, path))).toThrow(REFUSAL);
});

it("accepts a file manager's litter, and keeps the user's edit to the ignore rules", () => {
  const evidence = scratchFolder();
  writeFiles(evidence, { ".DS_Store": "x" });
  prepareEvidenceRoot(evidence);
  const edited = readFileSync(join(evidence, ".gitignore"), "utf8").concat("!/reviews/\n");
  writeFiles(evidence, { ".gitignore": edited });
  prepareEvidenceRoot(evidence);
  expect(readFileSync(join(evidence, ".gitignore"), "utf8")).toBe(edited);
});
