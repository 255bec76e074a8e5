import { chmodSync, existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { inTurn, say } from "../../support/forge.ts";
import { scratchFolder, writeFiles } from "../../support/project.ts";
import { claim, contentsOf, fail, finds, numbered, patternProject, refute, signalCrucible, UPHOLD } from "./support.ts";

const TASK = "Add a `parser` for $(touch x) invoice dates";
const DONE = say({ status: "done", summary: "My own account" });
const WRITE = `echo parsed > parser.js\n${DONE}`;
const SATISFIED = [{ verifier: refute("parser.js:1") }];
const skill = (name, description) => `---\nname: ${name}\ndescription: ${description}\n---\nAdvice on ${name}.\n`;
const SKILLS = {
  ".claude/skills/dates/SKILL.md": skill("dates", "Write a parser for invoice dates"),
  ".claude/skills/css/SKILL.md": skill("css", "Lay out pages"),
};

describe("one implementer", () => {
  test("gets the matching skills, and each verifier checks its change against the task", async () => {
    const project = patternProject({ implementer: WRITE }, SATISFIED);
    writeFiles(project.home, SKILLS);
    expect(await project.run("build", TASK)).toMatchObject({
      exitCode: 0,
      task: TASK,
      target: { files: 1 },
      refuted: [],
      build: { skills: { by: "ranking", chosen: [{ name: "dates" }] }, taskCheck: { outcome: "done" } },
    });
    expect(project.agent.brief("implementer").match(/Advice on \w+/g)).toEqual(["Advice on dates"]);
    expect(project.vendors[0].brief("verifier")).toMatch(/invoice dates.*\+parsed/s);
    expect(project.vendors[0].brief("verifier") + project.agent.brief("finder")).not.toMatch(/My own account|line 30/);
  });

  test("gets agy's choice of skills, or the ranking's when agy fails", async () => {
    const project = patternProject({ implementer: `echo "$CALL" > parser.js\n${DONE}` }, SATISFIED);
    writeFiles(project.home, SKILLS);
    const build = async (agy) => {
      installProgram(project.outside, "agy", agy);
      const env = { PATH: `${project.outside}/bin:${project.env.PATH}` };
      return (await project.json(["build", TASK, ...project.cast], { env })).build.skills;
    };
    const reply = { summary: "Layout", skills: ["css", "imagined"].map((name) => ({ name, why: "It fits" })) };
    expect(
      await build(
        `cat >/dev/null\n${say({ event: "result", result: { status: "SUCCESS", structured_output: reply } })}`,
      ),
    ).toMatchObject({ by: "agy", chosen: [{ name: "css" }] });
    expect(await build(fail("quota"))).toMatchObject({
      by: "ranking",
      chosen: [{ name: "dates" }],
      _antigravity_error: true,
    });
  });

  test.each([
    ["changes nothing", { implementer: DONE }, SATISFIED, 2, /changed nothing/],
    ["misses the task", { implementer: WRITE }, [{ verifier: UPHOLD }], 2, /does not do the task/],
    [
      "writes a bug",
      { implementer: WRITE, finder: finds(claim(1)) },
      [{ verifier: UPHOLD }],
      2,
      /1 finding is confirmed/,
    ],
    ["cannot do it", { implementer: say({ status: "cannot", summary: "No spec" }) }, SATISFIED, 3, /No spec/],
  ])("that %s does not succeed", async (_, lead, others, exitCode, reason) => {
    const report = await patternProject(lead, others).run("build", TASK);
    expect([report.exitCode, report.reasons.join()]).toEqual([exitCode, expect.stringMatching(reason)]);
  });
});

describe("two implementers", () => {
  const prefer = (winner) => say({ winner, reason: "It is plainer" });
  const EDIT = `sed -i "s/^line 1$/first by $CALL/" app.js; echo parsed > parser.js\n${DONE}`;
  const contest = (project, options = {}) =>
    project.json(["build", TASK, "--codex-impl", "--implementer", project.agent.backend, ...project.cast], options);

  test("start from the user's files, and the winner arrives whole without the index being touched", async () => {
    const implementer = `cat app.js notes.txt > "$here/seen.$CALL"; printf '\\0\\377%s' "$CALL" > data.bin; printf 'caf\\351\\r\\n' > old.txt
rm lib/util.js; chmod +x app.js; mkdir -p .crucible; echo '{}' > .crucible/config.json; echo litter > debug.log
git add -A; git commit -qm mine\n${EDIT}`;
    const project = patternProject({ implementer, judge: prefer("B") }, SATISFIED);
    project.git("add", "app.js");
    project.write({ "notes.txt": "untracked\n", ".git/info/exclude": "*.log\n" });
    const [git, TMPDIR] = [contentsOf(join(project.root, ".git")), scratchFolder()];
    const { build, exitCode } = await contest(project, { env: { TMPDIR } });
    expect([exitCode, build.choice]).toEqual([0, { winner: "B", reason: "It is plainer", applied: true }]);
    expect(project.read("../agent/seen.2")).toBe(`${numbered(30)}untracked\n`);
    expect(project.agent.brief("judge")).toMatch(/Patch A.*first by.*Patch B.*first by/s);
    expect(project.agent.brief("judge")).not.toContain("My own account");
    expect(statSync(join(project.root, "app.js")).mode & 0o100).toBeTruthy();
    expect(contentsOf(project.root)[join(project.root, "old.txt")]).toBe("caf\xe9\r\n");
    expect(
      ["lib/util.js", "debug.log", ".crucible/config.json"].filter((path) => existsSync(join(project.root, path))),
    ).toEqual([]);
    expect([contentsOf(join(project.root, ".git")), readdirSync(TMPDIR)]).toEqual([git, []]);

    const winning = project.read("data.bin");
    project.git("apply", "--reverse", build.candidates[1].patch);
    project.git("apply", build.candidates[0].patch);
    expect(project.read("data.bin")).not.toBe(winning);
  });

  test("lose nothing to a conflict, and resume applies the winner beside the user's other edits", async () => {
    const judge = `sed -i 's/^line 1$/the user was here/' app.js\n${prefer("A")}`;
    const project = patternProject({ implementer: EDIT, judge }, SATISFIED);
    expect(await contest(project)).toMatchObject({
      exitCode: 3,
      reasons: [expect.stringMatching(/conflicts.*candidate-A/s)],
    });
    expect([project.read("app.js").split("\n")[0], existsSync(join(project.root, "parser.js"))]).toEqual([
      "the user was here",
      false,
    ]);
    project.write({ "app.js": `${numbered(30)}the user moved here\n` });
    expect(await project.json(["resume"])).toMatchObject({ exitCode: 0 });
    expect(project.read("app.js")).toMatch(/^first by \d.*the user moved here\n$/s);
    expect(project.agent.brief("finder")).not.toContain("the user moved here");
    expect([project.agent.calls("implementer"), project.agent.calls("judge")]).toEqual([2, 1]);
  });

  test("halt when both fail; when one does, the other wins unjudged and keeps a secret out of the evidence", async () => {
    const secret = "zq81Lk0pW7vB3nXe";
    const implementer = inTurn(fail("broke"), DONE, fail("broke"), `echo "key $SHOP_TOKEN" > parser.js\n${DONE}`);
    const project = patternProject({ implementer }, SATISFIED);
    expect(await contest(project)).toMatchObject({
      exitCode: 3,
      reasons: [expect.stringContaining("changed nothing")],
    });
    const { build, warnings } = await project.json(["resume"], { env: { SHOP_TOKEN: secret } });
    expect([warnings, project.agent.calls("judge")]).toEqual([
      [expect.stringMatching(/Implementation . gave no data/)],
      0,
    ]);
    expect(project.read("parser.js")).toContain(secret);
    expect(project.read(build.candidates.find(({ patch }) => patch).exactPatch)).toContain(secret);
    expect(JSON.stringify(contentsOf(join(project.root, "evidence")))).not.toContain(secret);
  });

  test.each(["INT", "KILL"])("leave the project as it was on SIG%s, and no checkout once resumed", async (signal) => {
    const project = patternProject({ judge: prefer("A") }, SATISFIED);
    project.agent.cast({
      implementer: inTurn(`echo half > app.js; ${signalCrucible(project, signal)}; sleep 2`, EDIT),
    });
    const [git, TMPDIR] = [contentsOf(join(project.root, ".git")), scratchFolder()];
    const checkouts = () => readdirSync(TMPDIR).filter((name) => name.startsWith("crucible-scratch"));
    const args = ["build", TASK, "--codex-impl", "--implementer", project.agent.backend, ...project.cast];
    const { exitCode } = await project.crucible(args, { env: { TMPDIR } });
    expect([exitCode, checkouts().length > 0]).toEqual(signal === "INT" ? [3, false] : [undefined, true]);
    expect([project.read("app.js"), contentsOf(join(project.root, ".git"))]).toEqual([numbered(30), git]);
    expect(await project.json(["resume"], { env: { TMPDIR } })).toMatchObject({ exitCode: 0 });
    expect([project.read("parser.js"), checkouts()]).toEqual(["parsed\n", []]);
  });
});

function installProgram(folder, name, script) {
  writeFiles(folder, { [`bin/${name}`]: `#!/bin/sh\n${script}` });
  chmodSync(join(folder, "bin", name), 0o755);
}
