import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import {
  alsoRunning,
  CRITERIA,
  expectExit,
  forgeProject,
  mechanicalProject,
  planText,
  RIGHT,
  verdict,
} from "../../support/forge.ts";
import { writeFiles } from "../../support/project.ts";
import { PLANTED_SECRETS } from "../../support/secrets.ts";

it("verifies after a commit, in a fresh clone, and in one with autocrlf", async () => {
  const project = mechanicalProject({ config: { commitProofs: true }, files: { ".gitignore": "*.txt\n*.patch\n" } });
  expectExit(await project.prove(), 0);
  project.commit();
  for (const autocrlf of ["false", "true"]) {
    const cwd = join(project.outside, autocrlf);
    project.git("clone", "-q", "-c", `core.autocrlf=${autocrlf}`, ".", cwd);
    expect(readFileSync(join(cwd, "greet.sh"), "utf8").includes("\r")).toBe(autocrlf === "true");
    expectExit(await project.crucible(["verify"], { cwd }), 0);
  }
});

it.each([true, false])("leaves staged and unstaged work as it is (a commit exists: %s)", async (commit) => {
  const project = mechanicalProject({ commit });
  project.write({ "staged.md": "one\n", "untracked.md": "two\n" });
  project.git("add", "staged.md");
  project.write({ "staged.md": "one, edited\n" });
  const index = readFileSync(join(project.root, ".git/index"));
  expectExit(await project.prove(), 0);
  expect(readFileSync(join(project.root, ".git/index"))).toEqual(index);
  const diff = project.read(`evidence/validation-artifacts/${project.runs()[0]}/diff.patch`);
  expect(diff.match(/^\+\+\+ .*/gm)).toEqual(["+++ b/greet.sh"]);
});

it("completes when checks write and edit files, none of which reaches the user's folder", async () => {
  const project = mechanicalProject({ files: { "notes.json": "[]\n" } });
  const litter = "mkdir -p __pycache__; date > __pycache__/a.pyc; date >> app.log; echo note >> notes.json";
  expectExit(await project.prove(RIGHT, alsoRunning(litter)), 0);
  expectExit(await project.crucible(["verify", "--replay"]), 0);
  expect(project.git("status", "--porcelain").split("\n")).toEqual(["M greet.sh"]);
});

it("is not troubled by what a checkout leaves of another branch's run", async () => {
  const project = mechanicalProject();
  expectExit(await project.prove(), 0);
  project.commit();
  project.git("checkout", "-qb", "side");
  expectExit(await project.prove(), 2);
  project.write({ [`evidence/runs/${project.runs()[1]}/.DS_Store`]: "" });
  project.commit();
  project.git("checkout", "-q", "main");
  expectExit(await project.crucible(["verify"]), 0);
});

it("works from a subfolder of an awkward path, with an awkward task, and backslashes in a citation", async () => {
  const task = `/fix "it" 'now' \`touch x\` $(touch x) @greet.sh\r\n\tさようなら\n`;
  const project = forgeProject({
    folder: "tests/evidence/Pat Doe/my app (v2)",
    files: { "packages/api/index.js": "\n" },
    roles: { "reviewer-a": verdict("PASS", { citations: ["evidence\\prd\\<run>\\task.txt:1-2"] }) },
  });
  const cwd = join(project.root, "packages/api");
  expectExit(await project.crucible(["forge", task, "--yes"], { cwd }), 0, "Evidence: ../../evidence/");
  expect(project.read(`evidence/prd/${project.runs()[0]}/task.txt`)).toBe(task);
  expect(project.report().task).toBe(task);
  expect(project.git("status", "--porcelain").split("\n")).toEqual(["M greet.sh"]);
  expectExit(await project.crucible(["verify"], { cwd }), 0);
});

it("reads a plan and a config with a BOM and CRLF", async () => {
  const project = mechanicalProject();
  const saved = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  project.write({
    ".crucible/config.json": saved(`${project.read(".crucible/config.json")}\n`),
    "plan.md": saved(planText(CRITERIA.replace("run: sh", "run: |\n      cd .\n      sh"))),
  });
  expectExit(await project.forge("--plan", "plan.md", "--exec", RIGHT), 0, "2 of 2");
});

it("reads a quoted status as the number", async () => {
  const serve = (status) =>
    `require("http").createServer((_, r) => r.writeHead(${status}).end()).listen(process.env.PORT);`;
  const project = mechanicalProject({ files: { "server.js": serve(404) } });
  const plan = `services:
  app: { run: node server.js }
criteria:
  - { id: MSC-1, claim: It answers, kind: change, http: { service: app, path: / }, expect: { status: "200" } }
`;
  expectExit(await project.prove(`echo '${serve(200)}' > server.js`, plan), 0);
});

it("reviews a diff with a huge file, a binary and a nested repository, and lists what was left out", async () => {
  const project = forgeProject();
  const add =
    "seq 500000 > huge.csv; printf 'a\\0b' > logo.png; git init -q lib; git -C lib commit -q --allow-empty -m x";
  expectExit(await project.forge("--exec", `${RIGHT}; ${add}`), 0);
  const brief = project.agent.brief("reviewer-a");
  expect(brief.length).toBeLessThan(100_000);
  expect(brief).toContain("+echo goodbye");
  for (const path of ["huge.csv", "logo.png", "lib"]) expect(brief).toContain(`\`${path}\`: `);
});

it("keeps a bounded, readable capture with no secret from a check that floods it and leaves a child", async () => {
  const { secret } = PLANTED_SECRETS[0];
  const flood = `printf '\\033[31mred\\033[0m \\377\\0 \`\`\` '; cat token; sleep 600 & head -c 1000000000 /dev/zero >&2`;
  const project = mechanicalProject({
    files: { ".gitignore": "token\n", token: `${secret}\n`, "flood.sh": "true\n", "../flood.sh": flood },
  });
  const plan = project.plan(alsoRunning("sh flood.sh"));
  const args = ["forge", "Flood", "--plan", plan, "--exec", `${RIGHT}; cp ../flood.sh .`];
  expectExit(await project.crucible(args, { env: { NODE_OPTIONS: "--max-old-space-size=400" } }), 0);
  const capture = project.read(`evidence/validation-artifacts/${project.runs()[0]}/MSC-3.txt`);
  expect(capture.slice(0, 2000)).toMatch(/red.*```.*\[REDACTED]/);
  expect([capture.includes("\u001B"), capture.includes("\0"), capture.includes(secret)]).toEqual([false, false, false]);
  expect(capture.length).toBeLessThan(11_000_000);
});

it("ranks skills as people really write them, and names the broken one", async () => {
  const project = mechanicalProject();
  const skill = (frontMatter) => `---\n${frontMatter}\n---\nBody\n`;
  writeFiles(project.home, {
    ".claude/skills/folded/SKILL.md": `\uFEFF${skill("name: folded\ndescription: >-\n  Make a script\n  say goodbye")}`,
    ".claude/skills/broken/SKILL.md": "no front matter\n",
    "elsewhere/SKILL.md": skill("description: Use when: greet must say goodbye, さようなら"),
  });
  mkdirSync(join(project.root, ".claude/skills"), { recursive: true });
  symlinkSync(join(project.home, "elsewhere"), join(project.root, ".claude/skills/linked"));
  expectExit(await project.prove(), 0);
  const ranking = project.read(`evidence/skill-enrichment/${project.runs()[0]}/skills.md`);
  for (const words of ["Make a script say goodbye", "さようなら", "linked", "~/.claude/skills/broken/SKILL.md"])
    expect(ranking).toContain(words);
  expect((await project.crucible(["skill-enrichment", "say goodbye", "--json"])).stdout).toContain("broken/SKILL.md");
});
