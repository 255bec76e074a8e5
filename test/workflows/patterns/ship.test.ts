import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { forgeProject, RIGHT } from "../../support/forge.ts";
import { CLI, writeFiles } from "../../support/project.ts";
import { claim, fail, finds, patternProject, refute, UPHOLD } from "./support.ts";

const critical = claim(1, { severity: "critical" });
const minor = claim(1, { severity: "minor" });

test.each([
  ["a confirmed minor finding", finds(minor), [UPHOLD], 2],
  ["a disputed critical finding", finds(critical), [UPHOLD, refute()], 2],
  ["an unverified critical finding", finds(critical), [fail("broke")], 2],
  ["a critical finding at no real line", finds({ ...critical, file: "gone.js" }), [refute()], 2],
  ["a finder with no data", fail("broke"), [UPHOLD], 3],
  ["an edit during the review", `echo more >> app.js\n${finds()}`, [UPHOLD], 2],
  ["a refuted critical finding", finds(critical), [refute(), fail("broke")], 0],
  ["a disputed major finding", finds(claim(1)), [UPHOLD, refute()], 0],
])("on %s, commits nothing and exits as it should", async (_, finder, verifiers, exitCode) => {
  const project = patternProject(
    { finder },
    verifiers.map((verifier) => ({ verifier })),
  );
  expect(await project.run("ship")).toMatchObject({ go: exitCode === 0, exitCode });
  expect([project.git("rev-list", "--count", "HEAD"), project.git("diff", "--cached")]).toEqual(["1", ""]);
});

test("gives no go when there is nothing to ship", async () => {
  expect(await patternProject().run("ship", "--staged")).toMatchObject({
    go: false,
    reasons: ["There is nothing to ship."],
  });
});

test("in a pre-commit hook judges what `git commit -a` is about to record", () => {
  const project = patternProject({ finder: finds(claim(30)) });
  const cast = project.cast.map((word) => `"${word}"`).join(" ");
  writeFiles(project.root, { ".git/hooks/pre-commit": `#!/bin/sh\nexec node "${CLI}" ship --staged ${cast}\n` });
  chmodSync(join(project.root, ".git/hooks/pre-commit"), 0o755);
  expect(() => project.git("commit", "-am", "work")).toThrow(/app\.js:30.*NO-GO/s);
  project.agent.cast({ finder: finds() });
  project.git("commit", "-am", "work");
  expect(project.git("rev-list", "--count", "HEAD")).toBe("2");
});

test("in an active project also needs the shipped code to be proven", async () => {
  const project = forgeProject({ roles: { finder: finds() } });
  const ship = async (...flags) => JSON.parse((await project.crucible(["ship", "--json", ...flags])).stdout);
  await project.crucible(["enable"]);
  project.write({ "greet.sh": 'echo hi "$1"\n' });
  project.git("add", "greet.sh");
  expect(await ship()).toMatchObject({ go: false, verify: { status: "NO_RUN" } });
  expect((await project.forge("--exec", `${RIGHT}; echo more > extra.sh`)).exitCode).toBe(0);
  expect(await ship()).toMatchObject({ go: true, verify: { ok: true } });
  for (const [added, left] of [
    ["extra.sh", "greet.sh"],
    ["greet.sh", "extra.sh"],
  ]) {
    project.git("add", added);
    expect(await ship("--staged")).toMatchObject({
      go: false,
      reasons: [expect.stringContaining(`${left} is not staged`)],
    });
    project.git("reset", "-q", "extra.sh");
  }
  project.git("add", "extra.sh");
  expect(await ship("--staged")).toMatchObject({ go: true });
});
