import { chmodSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { useSandbox } from "../sandbox/support.ts";
import { engineProject, GREETS, planning, writing } from "../support/engine.ts";
import { alsoRunning, CRITERIA, planText } from "../support/forge.ts";
import { writeFiles } from "../support/project.ts";

const greetingFrom = (path) => ({ ".gitignore": "local/\n", "greet.sh": `. ./${path}\n` });

it("completes, and loses nothing, when a probe clears saved state", async ({ skip }) => {
  const probes = [{ claim: "It works on a first run", run: "rm -rf local ~/.app\nsh greet.sh you | grep goodbye" }];
  const files = { ".gitignore": "local/\n", "greet.sh": GREETS.hello, "local/db": "mine" };
  const project = await engineProject({ files, roles: { validator: () => ({ summary: "One more", probes }) } });
  await useSandbox("overlay", project, skip);
  writeFiles(project.home, { ".app/db": "mine" });
  expect((await project.forge()).status).toBe("COMPLETE");
  expect([project.read("local/db"), project.read("../home/.app/db")]).toEqual(["mine", "mine"]);
});

it("refuses a criterion that would fail before only for want of an ignored file", async () => {
  const project = await engineProject({ files: { ...greetingFrom("local/settings"), "local/settings": GREETS.right } });
  project.write({ "notes.sh": "# Only a comment\n" });
  expect((await project.forge({ base: "HEAD" })).status).toBe("REFUSED");
});

it("refuses a fix that is only in an ignored file, and names the file", async () => {
  const files = { ...greetingFrom("local/library"), "local/library": GREETS.hello };
  const executor = writing({ "local/library": GREETS.right, "notes.sh": "# Fixed\n" });
  const { refusal } = await (await engineProject({ files, roles: { executor } })).forge();
  expect(JSON.stringify(refusal)).toContain("local/library");
});

it("names the ignored file on which the old code now fails, and does not blame the network", async () => {
  const files = { ".gitignore": "dev.db\n", "dev.db": "old", "greet.sh": GREETS.hello, "add.sh": "grep old dev.db" };
  const adds = "  - { id: adds, claim: It still adds, kind: preserve, run: sh add.sh, expect: { stdout: . } }\n";
  const project = await engineProject({ files, config: { assurance: "mechanical", agents: { default: "builtin" } } });
  project.write({ "dev.db": "new", "add.sh": "grep new dev.db", "greet.sh": GREETS.right });
  const { all } = await project.crucible(["prove", "Migrate", "--plan", project.planFile(planText(CRITERIA + adds))]);
  expect(all.replace(/\s+/g, " ")).toContain("newer than it: dev.db");
  expect(all).not.toContain("network");
});

const inScratch = (...lines) =>
  CRITERIA +
  lines
    .map((run, at) => `  - { id: s${at}, claim: It runs, kind: preserve, run: '${run}', expect: { stdout: made } }\n`)
    .join("");

it("keeps a model's checks from colliding in $SCRATCH", async () => {
  const making = "mkdir $SCRATCH/repo; sh greet.sh you > /dev/null; echo made";
  const project = await engineProject({ roles: { planner: planning(inScratch(making, `${making} again`)) } });
  expect((await project.forge()).status).toBe("COMPLETE");
});

it("lets a user's own checks pass files through $SCRATCH, also on replay", async () => {
  const config = { assurance: "mechanical", agents: { default: "builtin" } };
  const project = await engineProject({ config });
  project.git("switch", "-qc", "work");
  project.write({ "greet.sh": GREETS.right });
  const plan = planText(inScratch("sh greet.sh made | tee $SCRATCH/said", "cat $SCRATCH/said"));
  const proved = await project.crucible(["prove", "Say goodbye", "--plan", project.planFile(plan)]);
  const replayed = await project.crucible(["verify", "--base", "main", "--replay"]);
  expect([proved.exitCode, replayed.exitCode], proved.all + replayed.all).toEqual([0, 0]);
});

it("completes a rename that a search of the whole tree checks", async () => {
  const gone = `  - { id: gone, claim: No hello is left, kind: change, run: grep -r --exclude-dir=.git hello ., expect: { exit: 1 } }\n`;
  const project = await engineProject({ roles: { planner: planning(CRITERIA + gone) } });
  expect((await project.forge()).status).toBe("COMPLETE");
});

it("never covers a source file that is saved while the checks run", async ({ skip }) => {
  const project = await engineProject();
  await useSandbox("none", project, skip);
  // Through this link the check plays the user's editor.
  const editor = join(project.outside, "editor");
  symlinkSync(project.root, editor);
  const save = `if grep -q goodbye greet.sh; then (cd ${editor}; echo 'echo farewell' > greet.sh); fi`;
  project.roles.planner = planning(alsoRunning(save));
  const { status } = await project.forge();
  expect([status, project.read("greet.sh"), (await project.verify()).ok]).toEqual([
    "COMPLETE",
    "echo farewell\n",
    false,
  ]);
});

it("completes beside a folder that the user cannot read", async ({ skip }) => {
  skip(process.getuid() === 0, "root can read every folder");
  const project = await engineProject();
  project.write({ "volume/data": "" });
  chmodSync(project.at("volume"), 0);
  const { status } = await project.forge().finally(() => chmodSync(project.at("volume"), 0o755));
  expect(status).toBe("COMPLETE");
});
