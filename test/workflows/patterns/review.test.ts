import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ABSENT } from "../../../src/project/controls.ts";
import { endExecution } from "../../../src/project/executor-config.ts";
import { openProject } from "../../../src/project/project.ts";
import { inTurn, say } from "../../support/forge.ts";
import {
  byBrief,
  claim,
  contentsOf,
  fail,
  finds,
  linesIn,
  numbered,
  patternProject,
  refute,
  signalCrucible,
  UPHOLD,
} from "./support.ts";

describe("findings", () => {
  test("are sorted by what the valid replies say, and kept as evidence", async () => {
    const project = patternProject({ finder: finds(claim(1), claim(2), claim(3), claim(4), claim(5), claim(99)) }, [
      { verifier: byBrief({ "Defect 2": refute(), "Defect 3": refute(), "Defect 4": fail("broke") }, UPHOLD) },
      { verifier: byBrief({ "Defect 2": refute(), "Defect 4": say("Refuted."), "Defect 5": fail("broke") }, UPHOLD) },
    ]);
    const git = contentsOf(join(project.root, ".git"));
    const { exitCode, stderr: _, ...report } = await project.run("review");
    expect(exitCode).toBe(2);
    expect(
      [report.confirmed, report.refuted, report.disputed, report.unverified, report.setAside].map(linesIn),
    ).toEqual([[1, 5], [2], [3], [4], [99]]);
    expect(report.unverified[0].verdicts).toMatchObject([{ _cmd_error: true }, { _cmd_error: true }]);
    expect(project.agent.calls()).toBe(1);
    expect(project.vendors[0].brief("verifier").match(/Defect \d/g)).toHaveLength(1);

    const stored = JSON.parse(project.read(`${report.evidence}report.json`));
    expect(stored).toEqual({ ...report, usage: { ...report.usage, ms: expect.any(Number) } });
    expect(project.read(`${report.evidence}INDEX.md`)).toMatch(
      /change\.patch.*findings\.sarif.*report\.json.*report\.md/s,
    );
    expect(contentsOf(join(project.root, ".git"))).toEqual(git);
    expect(await project.json(["verify"])).toMatchObject({ status: "NO_RUN", exitCode: 2 });
  });

  test("stand unless a refutation cites real lines, for which a verifier has a second chance", async () => {
    const replies = {
      "Defect 1": refute("app.js:31"),
      "Defect 2": refute("app.js"),
      "Defect 3": refute("../agent/agent.sh:1"),
      "must cite real lines": refute("app.js:2-3"),
    };
    const finder = finds(claim(1), claim(2), claim(3), claim(4));
    const project = patternProject({ finder }, [{ verifier: byBrief(replies, refute("")) }]);
    const report = await project.run("review");
    expect([linesIn(report.unverified), linesIn(report.refuted), report.exitCode]).toEqual([[1, 2, 3], [4], 0]);
    expect(project.vendors[0].calls()).toBe(8);
  });

  test("are marked unverified when no verifier is installed", async () => {
    const project = patternProject({ finder: finds(claim(1)) }, []);
    const { stdout, exitCode } = await project.crucible(["review", ...project.cast]);
    expect([stdout, exitCode]).toEqual([
      expect.stringMatching(/no verifier is available.*\nUNVERIFIED {2}0 confirmed/s),
      0,
    ]);
    expect(await project.run("review", "--verifier", "auto")).toMatchObject({
      _crucible_error: true,
      unverified: [{ line: 1, _crucible_error: true }],
    });
    expect((await project.run("review", "--verifier", "both")).unverified[0].verdicts).toMatchObject([
      { _codex_error: true },
      { _gemini_error: true },
    ]);
  });

  test("stay text, and hold no secret", async () => {
    const secret = "zq81Lk0pW7vB3nXe";
    const title = `\u001b[2J<img src=x> [a](b) ${secret}`;
    const project = patternProject({ finder: finds(claim(1, { title, detail: "# Heading\n```" })) });
    project.write({ "app.js": `connect("${secret}")\n` });
    const { stdout } = await project.crucible(["review", ...project.cast], { env: { SHOP_TOKEN: secret } });
    const [runId] = readdirSync(join(project.root, "evidence/runs")).filter((name) => name.endsWith("review"));
    expect(stdout).not.toContain("\u001b");
    expect(project.read(`evidence/reviews/${runId}/report.md`)).toContain("\\<img src=x\\> \\[a\\](b)");
    expect(stdout + JSON.stringify(contentsOf(join(project.root, "evidence")))).not.toContain(secret);
  });
});

describe("verifiers", () => {
  const twenty = finds(...Array.from({ length: 20 }, (_, index) => claim(index + 1)));

  test("are not asked about every finding once they are out of quota or signed out", async () => {
    const others = [
      { verifier: fail("429 quota exceeded") },
      { verifier: fail("not logged in") },
      { verifier: UPHOLD },
    ];
    const project = patternProject({ finder: twenty }, others);
    const report = await project.run("review");
    expect(report.confirmed).toHaveLength(20);
    expect(report.warnings).toEqual([
      expect.stringMatching(/20 of 20.*quota/),
      expect.stringMatching(/20 of 20.*sign in/),
    ]);
    for (const vendor of project.vendors.slice(0, 2)) expect(vendor.calls()).toBeLessThanOrEqual(6);
  });

  test("work side by side, six calls at a time", async () => {
    // After the first, no call ends until six have been running together.
    const verifier = `mkdir -p "$here/live/$CALL"; ls "$here/live" | wc -l >> "$here/counts"
while [ "$CALL" -gt 1 ] && [ "$(ls "$here/briefs" | wc -l)" -lt 7 ]; do sleep 0.05; done
sleep 0.1; rmdir "$here/live/$CALL"\n${UPHOLD}`;
    const project = patternProject({ finder: twenty }, [{ verifier }]);
    expect((await project.run("review")).confirmed).toHaveLength(20);
    expect(Math.max(...project.read("../vendor-0/agent/counts").trim().split(/\s+/).map(Number))).toBeLessThanOrEqual(
      6,
    );
  });
});

describe("the target", () => {
  test("is said to be empty, and no agent is paid", async () => {
    const project = patternProject();
    project.commit();
    const { stdout, exitCode } = await project.crucible(["review", ...project.cast]);
    expect([exitCode, project.agent.calls()]).toEqual([0, 0]);
    expect(stdout).toMatch(/the uncommitted change is empty.*NOTHING TO REVIEW/s);
  });

  test("with --staged is what is staged, in the brief and on disk", async () => {
    const finder = `cat app.js > "$here/seen"; ls >> "$here/seen"\n${finds(claim(3), claim(20))}`;
    const project = patternProject({ finder });
    project.write({ "app.js": numbered(3, "staged") });
    project.git("add", "app.js");
    project.write({ "app.js": numbered(30, "working"), "untracked.js": "x\n" });
    const report = await project.run("review", "--staged");
    expect(report).toMatchObject({ confirmed: [{ code: "staged 3" }], setAside: [{ line: 20 }] });
    for (const text of [
      project.read("../agent/seen"),
      project.agent.brief("finder"),
      project.vendors[0].brief("verifier"),
    ]) {
      expect(text).toContain("staged 3");
      expect(text).not.toMatch(/working \d|untracked\.js/);
    }
    expect(project.git("status", "--short", "app.js")).toBe("MM app.js");
  });

  test("with --base leaves out what the base has gained since", async () => {
    const project = patternProject();
    project.git("checkout", "-qb", "topic");
    project.commit();
    project.git("checkout", "-q", "main");
    project.write({ "later.js": "later\n" });
    project.commit();
    project.git("checkout", "-q", "topic");
    expect((await project.run("review", "--base", "main")).target).toMatchObject({ files: 1 });
    expect(project.agent.brief("finder")).toContain("30|+line 30");
  });

  test("can be whole files, named from any folder", async () => {
    const project = patternProject();
    const report = await project.json(["review", ...project.cast, "util.js"], { cwd: join(project.root, "lib") });
    expect(report.target).toMatchObject({ label: "lib/util.js", files: 1 });
    expect(project.agent.brief("finder")).toContain("1|helper");
    expect(project.agent.brief("finder")).not.toContain("line 30");
  });

  test("can precede the first commit, and names what its diff leaves out", async () => {
    const project = patternProject({}, undefined, { commit: false, folder: "Pat Doe/my app (v2)" });
    project.write({ "logo.png": "\0\0" });
    expect(await project.run("review")).toMatchObject({
      target: { files: 3 },
      warnings: ["Left out of the diff: logo.png (binary)."],
    });
  });

  test.each([
    [["nowhere.js"], /holds no file/],
    [["../home"], /outside the project/],
    [["--base", "nope"], /names no commit/],
    [["--verifier", "gpt"], /is no verifier/],
    [["--finder", "codex"], /not on PATH.*--finder/],
  ])("is refused before a run starts: %j", async (args, message) => {
    const project = patternProject();
    expect(await project.run("review", ...args)).toMatchObject({ error: expect.stringMatching(message), exitCode: 1 });
    expect(existsSync(join(project.root, "evidence"))).toBe(false);
  });
});

describe("an unfinished review", () => {
  const INTERRUPT = `${signalCrucible({ root: "." })}; sleep 60`;

  test("goes on with the finder that resume names", async () => {
    const project = patternProject({ finder: "exit 1" });
    expect(await project.run("review")).toMatchObject({ overall: "HALTED" });
    const resumed = await project.json(["resume", "--agent", `cmd:echo '{"findings":[]}'`]);
    expect(resumed).toMatchObject({ overall: "COMPLETE", confirmed: [], exitCode: 0 });
  });

  test("is what a finder without data leaves, and resume takes it up", async () => {
    const project = patternProject({ finder: inTurn(say({}), say("No bugs found."), finds(claim(1))) });
    const halted = await project.run("review", "--sarif", "../out.sarif");
    expect(halted).toMatchObject({ overall: "HALTED", next: "crucible resume", exitCode: 3 });
    expect(project.agent.brief("finder", 2)).toContain("Your last reply could not be used");
    expect(existsSync(join(project.outside, "out.sarif"))).toBe(false);
    expect(await project.json(["resume"])).toMatchObject({
      runId: halted.runId,
      confirmed: [{ line: 1 }],
      exitCode: 2,
    });
  });

  test("repeats no finished call", async () => {
    const afterOthers = `until grep -q finding.judged evidence/runs/*/journal.jsonl; do sleep 0.05; done; ${INTERRUPT}`;
    const project = patternProject({ finder: finds(claim(1)) }, [
      { verifier: UPHOLD },
      { verifier: inTurn(afterOthers, UPHOLD) },
    ]);
    expect(await project.run("review")).toMatchObject({ reasons: ["Interrupted."], exitCode: 3 });
    expect((await project.json(["resume"])).confirmed[0].verdicts).toHaveLength(2);
    expect([project.agent, ...project.vendors].map(({ calls }) => calls())).toEqual([1, 1, 2]);
  });

  test("begins again if its target has changed", async () => {
    const project = patternProject({ finder: inTurn(finds(claim(30)), finds(claim(2))) }, [
      { verifier: inTurn(INTERRUPT, UPHOLD) },
    ]);
    await project.run("review");
    project.write({ "app.js": numbered(3, "rewritten") });
    expect(await project.json(["resume"])).toMatchObject({
      confirmed: [{ line: 2, code: "rewritten 2" }],
      warnings: [expect.stringContaining("examined anew")],
    });
  });

  test("can be abandoned, and when damaged does not stand in the forge's way", async () => {
    const project = patternProject({ finder: fail("broke") });
    const { runId } = await project.run("review");
    expect(await project.json(["abandon"])).toMatchObject({ overall: "ABANDONED", runId });
    rmSync(join(project.root, "evidence/runs", runId, "journal.jsonl"));
    expect((await project.json(["resume"])).error).toMatch(/There is no run/);
  });
});

test("starts under no config that an executor wrote", async () => {
  const project = patternProject();
  const opened = await openProject(project.root);
  project.write({ ".crucible/config.json": '{"verifier":"builtin"}' });
  endExecution(opened, ABSENT);
  expect(await project.crucible(["review", ...project.cast])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("config accept"),
  });
  expect(project.agent.calls()).toBe(0);
});
