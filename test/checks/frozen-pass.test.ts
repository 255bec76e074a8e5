import { chownSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { frozenProject } from "../sandbox/support.ts";
import { EnvironmentError } from "../../src/errors.ts";

it("runs the project's prepare before the plan's, and the same line only once", async ({ skip }) => {
  const config = { prepare: "echo project >> log; cd /" };
  const { run } = await frozenProject("none", skip, { ".crucible/config.json": JSON.stringify(config) });
  expect(await run("cat log", { plan: { prepare: "echo plan >> log" } })).toBe("project\nplan");
  expect(await run("cat log", { plan: config })).toBe("project");
});

it("masks in the worker the values of an ignored .env", async ({ skip }) => {
  const { pass } = await frozenProject("none", skip, { ".gitignore": ".env", ".env": "SIGNING=q8Zr41xKfw02\n" });
  const { stored } = await pass([{ run: "cut -d= -f2 .env; echo shown" }]);
  expect(stored["C1.txt"]).toMatch(/^\| .+\n\| shown$/m);
  expect(stored["C1.txt"]).not.toContain("q8Zr41xKfw02");
});

it("lets a check rename a folder of the project, which an overlay cannot", async ({ skip }) => {
  const { run } = await frozenProject("overlay", skip, { "logs/today.txt": "hello\n" });
  expect(await run(`node -e 'fs.renameSync("logs", "old")'; cat old/today.txt`)).toBe("hello");
});

it("lets a check write in a folder of another group, which an overlay cannot", async ({ skip }) => {
  const group = process.getuid() === 0 ? 1 : process.getgroups().find((id) => id !== process.getgid());
  skip(group === undefined, "This needs a user who is in two groups.");
  const { run, root } = await frozenProject("overlay", skip, { ".gitignore": "out", "out/shared/old": "" });
  chownSync(join(root, "out/shared"), process.getuid(), group);
  expect(await run("echo hello > out/shared/new; cat out/shared/new")).toBe("hello");
});

it("gives the checks the user's options for Node", async ({ skip }) => {
  const { run } = await frozenProject("none", skip);
  process.env.NODE_OPTIONS = "--require ./only-for-the-checks.cjs";
  expect(await run('echo "$NODE_OPTIONS"')).toBe("--require ./only-for-the-checks.cjs");
});

it("halts for the worker's reason when the machine is not as the plan needs it", async ({ skip }) => {
  const { run } = await frozenProject("none", skip);
  const failure = await run("true", { plan: { needs: ["ABSENT_TOKEN"] } }).catch((error) => error);
  expect([failure instanceof EnvironmentError, failure.message]).toEqual([
    true,
    expect.stringContaining("ABSENT_TOKEN"),
  ]);
});

it("stops with the error of a capture that cannot be stored", async ({ skip }) => {
  const { pass } = await frozenProject("none", skip);
  const store = () => Promise.reject(new Error("The disk is full"));
  await expect(pass([{ run: "true" }, { run: "sleep 600" }], { store })).rejects.toThrow("The disk is full");
});

it("lets passes that share the machine's network take turns", async ({ skip }) => {
  const { run, outside, keep } = await frozenProject("none", skip);
  const tree = await keep();
  const alone = () => run(`mkdir '${outside}/port'; sleep 0.2; rmdir '${outside}/port'; echo alone`, { tree });
  expect(await Promise.all([alone(), alone()])).toEqual(["alone", "alone"]);
});

it("does not mask the name of the scratch folder", async ({ skip }) => {
  const { run } = await frozenProject("none", skip);
  expect(await run('echo "$SCRATCH"')).toMatch(/\/crucible-scratch-[\w.-]+$/);
});

it("removes the scratch folder afterwards", async ({ skip }) => {
  const { run } = await frozenProject("none", skip);
  expect(existsSync(await run('echo "$SCRATCH"'))).toBe(false);
});

it("halts on the work when the project's prepare lacks a program", async ({ skip }) => {
  const files = { ".crucible/config.json": '{"prepare":"sh build.sh"}', "build.sh": "no-such-compiler" };
  const { pass, keep, write } = await frozenProject("none", skip, files);
  const baseTree = await keep();
  expect((await pass([{ run: "true" }], { baseTree })).statuses).toEqual(["NOT_RUN"]);
  write({ work: "" });
  await expect(pass([{ run: "true" }], { baseTree })).rejects.toThrow(/"prepare" in .*no-such-compiler/);
});
