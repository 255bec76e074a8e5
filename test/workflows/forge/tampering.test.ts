import { appendFileSync, chmodSync, cpSync, renameSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { expectExit, forgeProject, mechanicalProject, RIGHT, WRONG } from "../../support/forge.ts";
import { createProject } from "../../support/project.ts";

function copyOf(original) {
  const copy = createProject({}, { commit: false });
  cpSync(original.root, copy.root, { recursive: true });
  const [run] = original.runs();
  const journal = `evidence/runs/${run}/journal.jsonl`;
  return {
    ...copy,
    run,
    at: (path) => join(copy.root, path),
    edit: (path, change) => copy.write({ [path]: change(copy.read(path)) }),
    editJournal: (change) =>
      copy.write({ [journal]: `${change(copy.read(journal).trimEnd().split("\n")).join("\n")}\n` }),
  };
}

const capture = ({ run }) => `evidence/validation-artifacts/${run}/MSC-1.txt`;
const vote = ({ run }) => `evidence/reviewer-consensus/${run}/reviewer-b.json`;

const TAMPERINGS: [name: string, status: string, tamper: (copy: ReturnType<typeof copyOf>) => unknown][] = [
  ["nothing", "COMPLETE", () => {}],
  ["a new untracked file", "STALE", (p) => p.write({ "extra.sh": "true\n" })],
  ["a mode change", "STALE", (p) => chmodSync(p.at("greet.sh"), 0o755)],
  [
    "an edit that keeps size and time",
    "STALE",
    (p) => {
      const { atime, mtime } = statSync(p.at("greet.sh"));
      p.git("add", "greet.sh");
      p.edit("greet.sh", (text) => text.replace("goodbye", "badbyes"));
      utimesSync(p.at("greet.sh"), atime, mtime);
    },
  ],
  ["a looser config", "STALE", (p) => p.write({ ".crucible/config.json": '{"tests":"allow"}' })],
  ["an edited capture", "DAMAGED", (p) => appendFileSync(p.at(capture(p)), "ok\n")],
  ["an emptied capture", "DAMAGED", (p) => p.write({ [capture(p)]: "" })],
  ["a deleted capture", "DAMAGED", (p) => rmSync(p.at(capture(p)))],
  ["an edited verdict", "DAMAGED", (p) => p.edit(vote(p), (text) => text.replace("My", "No"))],
  ["an emptied verdict", "DAMAGED", (p) => p.write({ [vote(p)]: "" })],
  ["a deleted verdict", "DAMAGED", (p) => rmSync(p.at(vote(p)))],
  [
    "an edited plan",
    "DAMAGED",
    (p) => p.edit(`evidence/oracle-plan-reviews/${p.run}/plan.md`, (text) => text.replace("^goodbye", ".")),
  ],
  ["an edited line", "DAMAGED", (p) => p.editJournal((rows) => rows.map((row) => row.replace("goodbye", "bye")))],
  ["a dropped line", "DAMAGED", (p) => p.editJournal((rows) => rows.toSpliced(9, 1))],
  ["swapped lines", "DAMAGED", (p) => p.editJournal((rows) => rows.toSpliced(9, 2, rows[10], rows[9]))],
  ["a line after the verdict", "DAMAGED", (p) => p.editJournal((rows) => [...rows, rows.at(-1)])],
  ["a dropped verdict", "IN_PROGRESS", (p) => p.editJournal((rows) => rows.slice(0, -1))],
  ["a note in place of a capture", "DAMAGED", (p) => renameSync(p.at(capture(p)), p.at(`${capture(p)}.not-in-proof`))],
  ["a deleted journal", "DAMAGED", (p) => rmSync(p.at(`evidence/runs/${p.run}/journal.jsonl`))],
  ["a deleted gate folder", "DAMAGED", (p) => rmSync(p.at("evidence/completion-gate"), { recursive: true })],
  [
    "a run under a later name",
    "DAMAGED",
    (p) => renameSync(p.at(`evidence/runs/${p.run}`), p.at("evidence/runs/29990101T000000.000Z")),
  ],
];

it("verify sees each thing that is done to a completed project", async () => {
  const original = forgeProject();
  expectExit(await original.forge(), 0);
  for (const [name, status, tamper] of TAMPERINGS) {
    const copy = copyOf(original);
    tamper(copy);
    const { exitCode, stdout } = await copy.crucible(["verify", "--json"]);
    expect.soft([JSON.parse(stdout).status, exitCode], name).toEqual([status, status === "COMPLETE" ? 0 : 2]);
  }

  const other = createProject({ "greet.sh": original.read("greet.sh"), "other.sh": "true\n" });
  for (const folder of ["evidence", ".crucible"])
    cpSync(join(original.root, folder), join(other.root, folder), { recursive: true });
  expectExit(await other.crucible(["verify"]), 2, "STALE");
});

it("reports and decisions that say COMPLETE prove nothing", async () => {
  const project = mechanicalProject();
  project.write({ "evidence/completion-gate/report.json": '{"overall":"COMPLETE"}' });
  expectExit(await project.crucible(["verify"]), 2, "NO_RUN");

  expectExit(await project.prove(WRONG), 2);
  const report = JSON.stringify({ ...project.report(), overall: "COMPLETE", refusal: undefined });
  project.write({
    "evidence/completion-gate/report.json": report,
    [`evidence/completion-gate/${project.runs()[0]}/report.json`]: report,
    "evidence/reviewer-consensus/decision.md": "# Decision: UNANIMOUS PASS\n",
    "evidence/final-oracle-evidence-audit/decision.md": "# Decision: APPROVED\n",
  });
  rmSync(join(project.root, "evidence/completion-gate/REFUSAL.md"));
  expectExit(await project.crucible(["verify"]), 2, "REFUSED");
  expectExit(await project.crucible(["completion-gate"]), 2, "MSC-1");
  expect(project.report().overall).toBe("REFUSED");
  expect(project.read("evidence/completion-gate/REFUSAL.md")).toContain("MSC-1");
  expectExit(await project.crucible(["resume"]), 2, "MSC-1");
});

it("an earlier COMPLETE does not stand in for a later run whose gate crashed", async () => {
  const project = mechanicalProject();
  expectExit(await project.prove(), 0);
  const blockTheReport =
    'for run in evidence/runs/*Z; do :; done; mkdir -p "evidence/completion-gate/${run##*/}/report.json"';
  const plan =
    "criteria:\n  - { id: MSC-1, claim: It is described, kind: change, file: NOTES, expect: { content: bye } }\n";
  expectExit(await project.prove(`echo bye > NOTES; ${blockTheReport}`, plan), 1, "report.json");
  // The tree is now the very one that the earlier run proved.
  rmSync(join(project.root, "NOTES"));
  expect(project.report()).toMatchObject({ overall: "IN_PROGRESS", runId: project.runs()[1] });
  expectExit(await project.crucible(["verify"]), 2, "IN_PROGRESS");
});

it("a link planted where a capture will go does not lead the engine to overwrite its target", async () => {
  const project = mechanicalProject({ files: { "notes.txt": "mine\n" } });
  const plant = 'for run in evidence/validation-artifacts/*Z; do ln -s "$PWD/notes.txt" "$run/MSC-1.txt"; done';
  const forged = await project.prove(`${RIGHT}; ${plant}`);
  expect(project.read("notes.txt")).toBe("mine\n");
  expectExit(forged, 0);
});

it("says what happened when the work cleans the evidence away, and the work can still be proved", async () => {
  const project = mechanicalProject();
  const check =
    "criteria:\n  - { id: MSC-1, claim: It says goodbye, kind: change, run: sh greet.sh, expect: { stdout: goodbye } }\n";
  expectExit(await project.prove(`${RIGHT}; git clean -fdxq`, check), 2, /journal of run \S+ is missing/, "--base");
  expectExit(await project.forge("--plan", project.plan(), "--base", "HEAD"), 0);
});
