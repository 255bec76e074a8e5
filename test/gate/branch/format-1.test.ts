import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { REPOSITORY } from "../../support/project.ts";
import { branchProject } from "./support.ts";

const SAMPLE = join(REPOSITORY, "test/samples/format-1");

it("covers a branch that was open at the upgrade by its run of format 1, also after a rebase", async () => {
  const project = await branchProject({ branch: "main" });
  const { git, read, write, commit } = project;
  cpSync(SAMPLE, project.root, { recursive: true, filter: (path) => path !== join(SAMPLE, "evidence") });
  const before = read("server.js").replace(/.*healthz.*\n/, "");
  write({ "server.js": before });
  commit();
  git("checkout", "-qb", "topic");
  cpSync(SAMPLE, project.root, { recursive: true });
  commit();
  project.onTrunk({ "server.js": before.replace("Buy milk", "Buy milk and eggs") });
  git("rebase", "-q", "main");
  expect(await project.verifyBase("origin/main", project.freshClone())).toMatchObject({
    ok: true,
    changed: ["server.js"],
  });
  const renewed = await project.cost(() => project.resume({ consented: true }));
  expect(renewed).toMatchObject({ status: "COMPLETE", calls: 0, run: { format: 3 } });

  write({ "server.js": read("server.js").replace('"ok"', '"fine"') });
  expect((await project.verifyBase()).uncovered).toEqual(["server.js"]);
});
