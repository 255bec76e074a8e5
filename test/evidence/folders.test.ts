import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { prepareEvidenceRoot } from "../../src/evidence/folders.ts";
import { indexRun } from "../../src/evidence/indexes.ts";
import { createProject, scratchFolder, writeFiles } from "../support/project.ts";

const REFUSAL = /"evidenceDir" in \.crucible\/config\.json/;

async function record(project, runId: string) {
  const views = ["completion-gate/report.json", "completion-gate/REFUSAL.md", "reviewer-consensus/decision.md"];
  const files = [...views, "final-oracle-evidence-audit/decision.md", "session-logs/a.jsonl", "session-receipts/a/1"];
  const evidence = join(project.root, "evidence");
  prepareEvidenceRoot(evidence);
  writeFiles(
    evidence,
    Object.fromEntries([...files, `runs/${runId}/out.log`].map((path) => [path, `${runId}\nb\r\n`])),
  );
  await indexRun(evidence, runId);
  project.commit();
}

it("commits only the runs, byte for byte, whatever the user's git settings", async () => {
  const project = createProject({ ".gitignore": "*.log\nruns/\n", ".gitattributes": "* text\n" });
  await record(project, "r1");
  expect(project.git("ls-files", "evidence").split("\n")).toEqual(
    [".gitattributes", ".gitignore", "runs/r1/INDEX.md", "runs/r1/README.md", "runs/r1/out.log"].map(
      (path) => `evidence/${path}`,
    ),
  );
  const clone = join(project.outside, "clone");
  project.git("clone", "-q", "-c", "core.autocrlf=true", ".", clone);
  expect(readFileSync(join(clone, "evidence/runs/r1/out.log"), "utf8")).toBe("r1\nb\r\n");
  expect(() => prepareEvidenceRoot(join(clone, "evidence"))).not.toThrow();
});

it("lets two branches that each hold a run merge", async () => {
  const project = createProject();
  project.git("checkout", "-qb", "other");
  await record(project, "r1");
  project.git("checkout", "-q", "main");
  await record(project, "r2");
  project.git("merge", "-q", "--no-edit", "other");
  expect(project.git("ls-files", "*.log")).toBe("evidence/runs/r1/out.log\nevidence/runs/r2/out.log");
});

it.each(["photo.jpg", "README.md", ".gitignore", "cases/one.txt", "runs", "reviews/README.md"])(
  "changes nothing in a folder that holds the user's %s",
  (path) => {
    const evidence = scratchFolder();
    writeFiles(evidence, { [path]: "mine" });
    const before = readdirSync(evidence, { recursive: true });
    expect(() => prepareEvidenceRoot(evidence)).toThrow(REFUSAL);
    expect(readdirSync(evidence, { recursive: true })).toEqual(before);
    expect(readFileSync(join(evidence, path), "utf8")).toBe("mine");
  },
);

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
  const edited = readFileSync(join(evidence, ".gitignore"), "utf8").replace("/session-logs/\n", "");
  writeFiles(evidence, { ".gitignore": edited });
  prepareEvidenceRoot(evidence);
  expect(readFileSync(join(evidence, ".gitignore"), "utf8")).toBe(edited);
});
