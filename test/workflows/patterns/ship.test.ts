import { chmodSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openProject } from "../../../src/project/project.ts";
import { abandonPattern } from "../../../src/workflows/patterns/drive.ts";
import { forgeProject, inTurn, RIGHT } from "../../support/forge.ts";
import { CLI, writeFiles } from "../../support/project.ts";
import { claim, fail, finds, numbered, patternProject, refute, UPHOLD } from "./support.ts";

const critical = claim(1, { severity: "critical" });
const minor = claim(1, { severity: "minor" });

test.each([
  ["a confirmed minor finding", finds(minor), [UPHOLD], 2],
  ["a disputed critical finding", finds(critical), [UPHOLD, refute()], 2],
  ["a major finding whose verifier is down", finds(claim(1)), [fail("broke")], 2],
  ["a major finding at no real line", finds(claim(1, { file: "gone.js" })), [refute()], 2],
  ["a minor finding whose verifier is down", finds(minor), [fail("broke")], 0],
  ["a finder with no data", fail("broke"), [UPHOLD], 3],
  ["an edit during the review", `echo more >> app.js\n${finds()}`, [UPHOLD], 2],
  ["a refuted critical finding", finds(critical), [refute(), fail("broke")], 0],
  ["a disputed major finding", finds(claim(1)), [UPHOLD, refute()], 2],
  ["a disputed minor finding", finds(minor), [UPHOLD, refute()], 0],
])("on %s, commits nothing and exits as it should", async (_, finder, verifiers, exitCode) => {
  const project = patternProject(
    { finder },
    verifiers.map((verifier) => ({ verifier })),
  );
  expect(await project.run("ship")).toMatchObject({ go: exitCode === 0, exitCode });
  expect([project.git("rev-list", "--count", "HEAD"), project.git("diff", "--cached")]).toEqual(["1", ""]);
});

test("with no other vendor, names a verifier as the way on", async () => {
  const project = patternProject({ finder: finds(claim(1)) }, []);
  expect(await project.run("ship")).toMatchObject({
    go: false,
    next: expect.stringMatching(/^crucible ship --verifier claude --agent /),
  });
});

describe("a finding on a deleted file", () => {
  const deleting = (finder, verifier) => {
    const project = patternProject({ finder }, [{ verifier }]);
    project.git("rm", "-q", "lib/util.js");
    return project;
  };

  test("goes to the verifier with the removed line, however the finder points at it", async () => {
    const inPatch = `echo "{\\"findings\\":[{\\"file\\":\\"$(ls evidence/reviews/*/change.patch)\\",\\"line\\":$(grep -n 'git a/lib' evidence/reviews/*/change.patch | cut -d: -f1),\\"severity\\":\\"major\\",\\"title\\":\\"Gone\\"}]}"`;
    for (const finder of [finds(claim(7, { file: "./lib/util.js" })), inPatch]) {
      const project = deleting(finder, UPHOLD);
      const { confirmed } = await project.run("ship");
      expect(confirmed).toMatchObject([{ file: "lib/util.js", line: 1, code: "helper", removed: true }]);
      expect(project.vendors[0].brief("verifier")).toContain("-helper");
    }
  });

  test("can be refuted by citing the removed lines", async () => {
    const project = deleting(finds(claim(1, { file: "lib/util.js" })), refute("lib/util.js:1"));
    expect(await project.run("ship")).toMatchObject({ go: true, refuted: [{ removed: true }] });
  });

  test("stands until the file is back", async () => {
    const project = deleting(inTurn(finds(claim(1, { file: "lib/util.js" })), finds()), UPHOLD);
    expect([(await project.run("ship")).go, (await project.run("ship")).go]).toEqual([false, false]);
    project.git("checkout", "HEAD", "lib/util.js");
    expect((await project.run("ship")).go).toBe(true);
  });
});

describe("a confirmed finding", () => {
  async function confirmedBy(command, line, laterVerifier) {
    const project = patternProject({ finder: inTurn(finds(claim(line)), finds()) }, [
      { verifier: inTurn(UPHOLD, laterVerifier) },
    ]);
    return { project, first: await project.run(...command) };
  }

  test("stands on the same code, and no verifier is asked again", async () => {
    const { project, first } = await confirmedBy(["review"], 9, refute());
    project.agent.cast({ finder: finds(claim(9)) });
    expect(await project.run("ship")).toMatchObject({ go: false, confirmed: [{ earlier: { runId: first.runId } }] });
    expect(project.vendors[0].calls()).toBe(1);
  });

  test("stands no longer once the user abandons the ship that it held", async () => {
    const { project } = await confirmedBy(["ship"], 9, UPHOLD);
    expect(await abandonPattern(await openProject(project.root), "")).toMatchObject({ dismissed: 1 });
    expect((await project.run("ship")).go).toBe(true);
  });

  test("follows its line, and stands when the verifier is down", async () => {
    const { project } = await confirmedBy(["ship"], 9, fail("broke"));
    project.write({ "app.js": `// A comment\n${numbered(30)}` });
    expect(await project.run("ship")).toMatchObject({ go: false, confirmed: [{ line: 10 }] });
  });

  test("is lifted by a fix elsewhere only when the verifier cites a file that changed", async () => {
    const { project } = await confirmedBy(["ship"], 9, refute("lib/util.js:1"));
    project.write({ "notes.txt": "unrelated\n" });
    expect((await project.run("ship")).go).toBe(false);
    project.write({ "lib/util.js": "guarded\n" });
    expect(await project.run("ship")).toMatchObject({ go: true, refuted: [{ line: 9 }] });
    expect(await project.run("ship")).toMatchObject({ go: true, refuted: [] });
  });

  test.each([
    [1, true],
    [9, false],
  ])("of a whole file holds only a change that adds its line (line %i)", async (line, go) => {
    const { project } = await confirmedBy(["review", "app.js"], line, UPHOLD);
    expect((await project.run("ship")).go).toBe(go);
  });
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
  project.write({ "app.js": numbered(29) });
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
