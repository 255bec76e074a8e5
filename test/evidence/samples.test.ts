import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { WORKFLOWS } from "../../machines/workflows.ts";
import { Run } from "../../src/evidence/run.ts";
import { kindOfRun, listRunIds } from "../../src/evidence/run-ids.ts";
import { artifactGaps } from "../../src/gate/recorded-files.ts";
import { openProject } from "../../src/project/project.ts";
import { createProject, REPOSITORY } from "../support/project.ts";

const SAMPLES = join(REPOSITORY, "test/samples");

it.each(readdirSync(SAMPLES))("evidence stored in %s opens whole, verifies and replays", async (sample) => {
  const { root, commit, crucible, write } = createProject();
  cpSync(join(SAMPLES, sample), root, { recursive: true });
  commit();

  const project = await openProject(root);
  const runs = listRunIds(project).map((id) =>
    Run.open(
      WORKFLOWS.find(({ kind }) => kind === kindOfRun(id)),
      project,
      id,
    ),
  );
  expect(runs.map(({ workflow, status }) => `${workflow.kind} ${status}`)).toEqual([
    "review COMPLETE",
    "forge COMPLETE",
    "autopilot COMPLETE",
    "forge REFUSED",
  ]);
  expect(runs.flatMap(artifactGaps)).toEqual([]);
  expect(JSON.parse((await crucible(["verify", "--replay", "--json"])).stdout)).toMatchObject({
    ok: true,
    assurance: "independent",
  });

  write({ "server.js": "// edited\n" });
  expect(JSON.parse((await crucible(["verify", "--json"])).stdout)).toMatchObject({
    status: "STALE",
    changed: ["server.js"],
  });
});
