import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { WORKFLOWS } from "../../machines/workflows.ts";
import { readPlace } from "../../src/evidence/artifacts.ts";
import { openAttempt } from "../../src/evidence/current-run.ts";
import { PLACES } from "../../src/evidence/layout.ts";
import { Run } from "../../src/evidence/run.ts";
import { kindOfRun, listRunIds } from "../../src/evidence/run-ids.ts";
import { artifactGaps } from "../../src/gate/recorded-files.ts";
import { verify } from "../../src/gate/verify.ts";
import { fingerprint } from "../../src/git/fingerprint.ts";
import { fix } from "../../src/install/fix.ts";
import { openProject } from "../../src/project/project.ts";
import { expectExit } from "../support/forge.ts";
import { REPOSITORY } from "../support/project.ts";
import { openRepository } from "../support/workspace.ts";

const SAMPLES = join(REPOSITORY, "test/samples");

async function committed(sample: string) {
  const repository = await openRepository();
  cpSync(join(SAMPLES, sample), repository.root, { recursive: true });
  repository.commit();
  const project = await openProject(repository.root);
  const workflowOf = (id) => WORKFLOWS.find(({ kind }) => kind === kindOfRun(id));
  return { ...repository, project, runs: () => listRunIds(project).map((id) => Run.open(workflowOf(id), project, id)) };
}

// Each is a completed project as a release left it, with a server.js.
describe.each(readdirSync(SAMPLES).filter((name) => /^format-\d+$/.test(name)))("the evidence in %s", (sample) => {
  it("opens whole, in the format that it is named for", async () => {
    const runs = (await committed(sample)).runs();
    expect(new Set(runs.map(({ format }) => `format-${format}`))).toEqual(new Set([sample]));
    expect(runs.flatMap(artifactGaps)).toEqual([]);
  });

  it("verifies, replays and reports, and stays as it is", async () => {
    const { crucible, project, git } = await committed(sample);
    expectExit(await crucible(["verify", "--replay"]), 0);
    const { task } = (await verify(project)).run.context;
    expectExit(await crucible(["report", "--format", "html"]), 0, task);
    expect(await fix(project)).toMatchObject({ movedAside: [], problems: [] });
    expect((await verify(project)).status).toBe("COMPLETE");
    expect(git("status", "--porcelain", "--untracked-files=no")).toBe("");
  });

  it("names the file that makes it stale", async () => {
    const { write, project } = await committed(sample);
    write({ "server.js": "// edited\n" });
    expect(await verify(project)).toMatchObject({ status: "STALE", changed: ["server.js"] });
  });
});

it("gives every kind of run in format-1 its verdict", async () => {
  expect((await committed("format-1")).runs().map(({ workflow, status }) => `${workflow.kind} ${status}`)).toEqual([
    "review COMPLETE",
    "forge COMPLETE",
    "autopilot COMPLETE",
    "forge REFUSED",
  ]);
});

it("leaves the network open to a plan of format-1 in the task's next attempt", async () => {
  const { crucible, write, project } = await committed("format-1");
  // The later sample's agent can also cite a prove run, which this attempt is.
  write({ "agent.sh": readFileSync(join(SAMPLES, "format-2/agent.sh"), "utf8") });
  expectExit(await crucible(["resume", "--yes"]), 0);
  const { run } = await verify(project);
  expect(run).toMatchObject({ format: 3, context: { plan: { contract: { network: true } } } });
});

describe("the proofs in format-2", () => {
  const [FORGE, PROVE] = readdirSync(join(SAMPLES, "format-2/evidence/proofs"))
    .flatMap((name) => /^(.*)\.proof$/.exec(name)?.[1] ?? [])
    .sort();

  it("are a forge that was refused once, and a prove", async () => {
    const { project } = await committed("format-2");
    const runs = [FORGE, PROVE].map((id) => openAttempt(project, id));
    expect(runs).toMatchObject([
      { status: "COMPLETE", context: { kind: "forge", inherited: { history: [{ status: "REFUSED" }] } } },
      { status: "COMPLETE", context: { kind: "prove", inherited: { history: [] } } },
    ]);
  });

  it("hold patches that lead one after the other to the present code", async () => {
    const { project } = await committed("format-2");
    const [forge, prove] = [FORGE, PROVE].map((id) => openAttempt(project, id));
    expect(readPlace(forge, PLACES.diff)).toMatch(/^\+.*"\/healthz"/m);
    expect(readPlace(prove, PLACES.diff)).toMatch(/^\+.*"\/notes\/count"/m);
    expect(prove.context.base.tree).toBe(forge.context.tree);
    expect(prove.context.tree).toBe(await fingerprint(project));
  });

  it("report the earlier task too, with its captures", async () => {
    const { crucible } = await committed("format-2");
    expectExit(await crucible(["report", "--format", "html", "--run-id", FORGE]), 0, "GET /healthz");
  });
});
