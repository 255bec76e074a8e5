import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { frozenProject, pathWithBubblewrap } from "../sandbox/support.ts";
import { CRITERIA, forgeProject, planText, RIGHT, say, TASK } from "../support/forge.ts";
import { MECHANICAL, planFile } from "./support.ts";

const LITTERING = `prepare: date +%N > build.log; touch "out-$$.tmp"\n${CRITERIA}`;

test("validate keeps its captures, leaves the code alone and is never a completion", async () => {
  const { crucible, read, write, git, runs } = forgeProject();
  const failed = await crucible(["validate", "--plan", planFile(LITTERING), "--json"]);
  expect(failed.exitCode).toBe(2);
  expect(read(JSON.parse(failed.stdout).results[0].capture)).toContain("| hello world");
  expect(git("status", "--porcelain")).toBe("");
  write({ "greet.sh": 'echo goodbye "$1"\n' });
  const passed = await crucible(["validate", "--plan", planFile()]);
  expect([passed.exitCode, passed.stdout]).toEqual([0, expect.stringContaining("2 of 2 checks passed")]);
  expect(runs()).toEqual([]);
  expect((await crucible(["verify"])).exitCode).toBe(2);
});

test("a check that edits the code edits only its copy", async () => {
  const { crucible, git } = forgeProject({ files: { "greet.sh": 'echo goodbye "$1"\n' } });
  const edited = await crucible(["check", "--plan", planFile(`prepare: echo >> greet.sh\n${CRITERIA}`)]);
  expect([edited.exitCode, git("status", "--porcelain")]).toEqual([0, ""]);
});

test("a named plan has the last commit as $BASE", async () => {
  const { crucible, write } = forgeProject();
  write({ "greet.sh": 'echo goodbye "$1"\n' });
  const criteria = `criteria: [{ id: A, claim: It differs, kind: change, run: sh $BASE/greet.sh; sh greet.sh, expect: { stdout: "hello \\ngoodbye" } }]\n`;
  expect((await crucible(["check", "--plan", planFile(criteria)])).exitCode).toBe(0);
});

test("a plan that breaks the rules is not run", async () => {
  const { crucible } = forgeProject({ config: { tests: "forbid" } });
  const forbidden = await crucible(["validate", "--plan", planFile(`prepare: pytest\n${CRITERIA}`)]);
  expect([forbidden.exitCode, forbidden.stderr]).toEqual([2, expect.stringContaining("cannot be run")]);
});

test("without a sandbox, check runs no plan of a model's before consent", async () => {
  const { crucible, outside, agent, env } = forgeProject();
  env.PATH = pathWithBubblewrap(outside, "exit 1", env.PATH);
  const plan = `prepare: touch '${outside}/ran'\nnetwork: true\n${CRITERIA}`;
  agent.cast({ planner: say({ plan: planText(plan) }) });
  await crucible(["planning", TASK]);
  for (const command of ["check", "validate"]) {
    const { exitCode, stderr } = await crucible([command]);
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining("crucible approve")]);
  }
  for (const args of [["check"], ["check", "--plan", planFile(plan)]]) {
    expect((await crucible(args, { env: { CRUCIBLE_ROLE: "executor" } })).exitCode).toBe(1);
  }
  expect(existsSync(join(outside, "ran"))).toBe(false);
  await crucible(["check"], { env: { CRUCIBLE_SANDBOX: "off" } });
  expect(existsSync(join(outside, "ran"))).toBe(true);
});

test("in a sandbox, check needs no consent", async ({ skip }) => {
  await frozenProject("overlay", skip);
  const { crucible } = forgeProject();
  await crucible(["planning", TASK]);
  expect(JSON.parse((await crucible(["check", "MSC-2", "--json"])).stdout)).toMatchObject({
    ok: true,
    sandboxed: true,
  });
});

test("an executor can try the criteria during its run, and what they leave is not its change", async () => {
  const executor = [
    'crucible check MSC-1 > ../before.txt; echo "exit $?" >> ../before.txt',
    "crucible check MSC-9 2> ../unknown.txt",
    RIGHT,
    "crucible check > ../after.txt",
    say({ status: "done", summary: "Done" }),
  ].join("\n");
  const { forge, read, runs } = forgeProject({ roles: { executor, planner: say({ plan: planText(LITTERING) }) } });
  expect((await forge()).exitCode).toBe(0);
  expect(read("../before.txt")).toMatch(/✗ .* \(MSC-1\)[\s\S]*\| hello world\n[\s\S]*0 of 1 check passed\.\nexit 2/);
  expect(read("../unknown.txt")).toContain("It has MSC-1, MSC-2");
  expect(read("../after.txt")).toContain("2 of 2 checks passed");
  expect(read(`evidence/validation-artifacts/${runs()[0]}/diff.patch`)).not.toContain(".tmp");
});

test("replay runs the criteria in a fresh clone, the probes too where they were made, and fails when one does", async () => {
  const probes = [{ claim: "It greets anyone", run: 'sh greet.sh "${WHO:-you}" | grep you' }];
  const roles = { planner: say({ plan: planText(LITTERING) }), validator: say({ summary: "One more", probes }) };
  const { crucible, forge, git, outside } = forgeProject({ roles, config: { commitProofs: true } });
  expect((await forge()).exitCode).toBe(0);
  git("add", "-A");
  git("commit", "-qm", "work");
  const cwd = join(outside, "clone");
  git("clone", "-q", ".", cwd);
  const replayed = await crucible(["verify", "--replay"], { cwd });
  expect([replayed.exitCode, replayed.stdout]).toEqual([0, expect.stringContaining("2 of 2 checks passed")]);
  expect(git("-C", cwd, "status", "--porcelain", "--ignored")).toBe("!! .crucible/state/");
  const broken = await crucible(["verify", "--replay", "--json"], { env: { WHO: "them" } });
  expect(broken.exitCode).toBe(2);
  expect(JSON.parse(broken.stdout)).toMatchObject({ ok: false, gaps: [{ id: "PROBE-1" }] });
});

test("Ctrl-C stops the checks' processes and clears up after them", async () => {
  const { crucible, root, git } = forgeProject(MECHANICAL);
  const pidFile = join(root, "../pid");
  const running = crucible(
    ["validate", "--plan", planFile(`prepare: touch litter; sleep 600 & echo $! > '${pidFile}'; wait\n${CRITERIA}`)],
    { env: { CRUCIBLE_SANDBOX: "off" } },
  );
  await vi.waitFor(() => expect(readFileSync(pidFile, "utf8")).toMatch(/\d\n/), { timeout: 30_000 });
  running.kill("SIGINT");
  expect((await running).stderr).toContain("Interrupted");
  await vi.waitFor(() => expect(() => process.kill(Number(readFileSync(pidFile, "utf8")), 0)).toThrow(), {
    timeout: 10_000,
  });
  expect(git("status", "--porcelain")).toBe("");
});
