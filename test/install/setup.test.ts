import {
  chmodSync,
  existsSync,
  linkSync,
  readFileSync,
  readlinkSync,
  renameSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { createProject, writeFiles } from "../support/project.ts";
import { contentsOf, END, START, withClaude } from "./support.ts";

const blocksWritten = (text) => text.split("### RL-1").length - 1;

describe("with the real claude", () => {
  it("installs the plugin, gives the model the rules, follows a move, and takes it all back", async () => {
    const project = await withClaude(createProject({ "AGENTS.md": "Indent with seven spaces.\n" }));
    await project.session("before setup");
    expect(project.requests.pop().firstMessage).toContain("Indent with seven spaces.");
    writeFiles(project.home, { ".claude/settings.json": '{"env": {"MINE": "kept"}}' });
    expect((await project.crucible(["setup"])).all).toContain("Installed the Claude Code plugin");
    const moved = join(project.outside, "moved");
    renameSync(project.plugin, moved);
    writeFiles(moved, { "commands/rebuilt.md": "---\ndescription: New in this build\n---\nHello\n" });
    expect((await project.crucible(["setup"], { from: moved })).exitCode).toBe(0);

    expect((await project.session("hello")).slash_commands).toContain("crucible:rebuilt");
    expect(project.requests[0].firstMessage).toContain("RL-4 Cite Paths");
    expect(project.requests[0].firstMessage).toContain("Indent with seven spaces.");

    expect((await project.crucible(["setup", "--uninstall", "--global"], { from: moved })).exitCode).toBe(0);
    expect((await project.claude(["plugin", "list", "--json"])).stdout).not.toContain("crucible@");
    expect(readFileSync(join(project.home, ".claude/settings.json"), "utf8")).toContain('"MINE": "kept"');
  });
});

describe("the project", () => {
  it("is set up without claude, and the user is told what is missing", async () => {
    const project = createProject();
    const { stdout, exitCode } = await project.crucible(["setup"]);
    expect(exitCode).toBe(0);
    expect(stdout).toContain("`claude` is not on PATH");
    expect(project.read("CLAUDE.md").match(/^### RL-\d/gm)).toHaveLength(4);
    expect(project.read("CLAUDE.md")).toContain("do not install or run a test framework");
    for (const path of [".crucible/active", "evidence/completion-gate"]) {
      expect(existsSync(join(project.root, path))).toBe(true);
    }
    expect(JSON.parse(readFileSync(join(project.home, ".claude/.crucible-config.json"), "utf8"))).toEqual({
      setupCompleted: true,
      setupVersion: expect.stringMatching(/^\d+\.\d+\.\d+/),
      target: "local",
      timestamp: expect.stringMatching(/^\d{4}-.*Z$/),
    });
    await project.crucible(["setup", "--uninstall"]);
    for (const path of [".crucible/active", "CLAUDE.md"]) expect(existsSync(join(project.root, path))).toBe(false);
  });

  it.each([
    ["is on already", { ".crucible/active": "" }],
    ["has named its checks", { ".crucible/config.json": '{"checks":{}}' }],
    ["forbids them", { ".crucible/config.json": '{"tests":"forbid"}' }],
  ])("does not come to allow tests if it %s", async (_how, files) => {
    const project = createProject({ ...files, Makefile: "test:\n\ttrue\n" });
    expect((await project.crucible(["setup"])).stdout).toContain("tests forbid,");
  });

  it("takes settings from flags, keeps the others, and words the rules to match", async () => {
    const project = createProject({ ".crucible/config.json": '{"verifier": "codex"}', "evidence/mine.txt": "mine" });
    await project.crucible(["setup", "--tests=allow", "--assurance=partial", "--enforce=runs", "--evidence-dir=proof"]);
    expect(JSON.parse(project.read(".crucible/config.json"))).toEqual({
      verifier: "codex",
      tests: "allow",
      assurance: "partial",
      enforce: "runs",
      evidenceDir: "proof",
    });
    expect(project.read("CLAUDE.md")).toContain("You may run, add and extend tests");
    expect(existsSync(join(project.root, "proof/completion-gate"))).toBe(true);
  });

  it("has its checks found, tried on a copy, written and accepted", async () => {
    const scripts = { lint: "touch linted", test: "exit 1" };
    const project = createProject({ "package.json": JSON.stringify({ scripts }) });
    const { stdout } = await project.crucible(["setup"]);
    expect(stdout).toMatch(/\(npm test\) fails.*each run halts.*lint \(npm run lint\): passes in/s);
    expect(JSON.parse(project.read(".crucible/config.json")).checks).toEqual({
      lint: "npm run lint",
      tests: "npm test",
    });
    expect(existsSync(join(project.root, "linted"))).toBe(false);
    expect((await project.crucible(["doctor"])).stdout).toMatch(/^ok +config/m);
  });

  it("keeps what the user writes to the rule file while its checks are tried", async () => {
    const manifest = JSON.stringify({ scripts: { lint: "true" } });
    const project = createProject({ "package.json": manifest, "CLAUDE.md": "before\n" });
    const setup = project.crucible(["setup"]);
    setup.stderr.once("data", () => project.write({ "CLAUDE.md": "meanwhile\n" }));
    await setup;
    expect(project.read("CLAUDE.md")).toMatch(/^meanwhile\n.*RL-1/s);
  });

  it("keeps the checks that its config names, even none", async () => {
    const manifest = JSON.stringify({ scripts: { lint: "true" } });
    const project = createProject({ "package.json": manifest, ".crucible/config.json": '{"checks": {}}' });
    await project.crucible(["setup"]);
    expect(project.read(".crucible/config.json")).toBe('{"checks": {}}');
  });

  it("is not needed for --global, whose rules hold only where Crucible is on", async () => {
    const project = createProject();
    expect((await project.crucible(["setup", "--global"], { cwd: project.home })).exitCode).toBe(0);
    expect(readFileSync(join(project.home, ".claude/CLAUDE.md"), "utf8")).toContain("Ignore them elsewhere");
  });
});

describe("the user's CLAUDE.md", () => {
  it.each([
    ["a BOM, CRLF and no final newline", "\xEF\xBB\xBF# Mine\r\n\r\nlast"],
    ["bytes that are not UTF-8", "caf\xE9\n"],
    [
      "the markers in prose and in a fence",
      `Between ${START} and\n${END} go rules.\n\`\`\`\n${START}\n${END}\n\`\`\`\n`,
    ],
  ])("keeps %s", async (_name, text) => {
    const project = createProject({ "CLAUDE.md": Buffer.from(text, "latin1") });
    await project.crucible(["setup"]);
    await project.crucible(["setup", "--tests", "run"]);
    const written = contentsOf(project.root)["CLAUDE.md"];
    expect(written.startsWith(text)).toBe(true);
    expect(blocksWritten(written)).toBe(1);
    expect(/[^\r]\n/.test(written)).toBe(!text.includes("\r\n"));
    await project.crucible(["setup", "--uninstall"]);
    expect(contentsOf(project.root)["CLAUDE.md"]).toBe(text);
  });

  it.each([
    ["symbolic", (root) => symlinkSync("AGENTS.md", join(root, "CLAUDE.md"))],
    ["hard", (root) => linkSync(join(root, "AGENTS.md"), join(root, "CLAUDE.md"))],
  ])("stays a %s link, with its mode", async (kind, link) => {
    const project = createProject({ "AGENTS.md": "mine\n" });
    chmodSync(join(project.root, "AGENTS.md"), 0o660);
    link(project.root);
    await project.crucible(["setup"]);
    expect(blocksWritten(project.read("AGENTS.md"))).toBe(1);
    expect(project.read("AGENTS.md")).not.toContain("@AGENTS.md");
    await project.crucible(["setup", "--uninstall"]);
    expect(project.read("AGENTS.md")).toBe("mine\n");
    expect(statSync(join(project.root, "CLAUDE.md")).mode & 0o777).toBe(0o660);
    if (kind === "symbolic") expect(readlinkSync(join(project.root, "CLAUDE.md"))).toBe("AGENTS.md");
  });

  it("ends with one block where it had two old ones", async () => {
    const project = createProject({ "CLAUDE.md": `a\n${START}\nold\n${END}\nb\n${START}\nolder\n${END}\nc` });
    await project.crucible(["setup"]);
    expect(project.read("CLAUDE.md").split(START)).toHaveLength(2);
    await project.crucible(["setup", "--uninstall"]);
    expect(project.read("CLAUDE.md")).toBe("a\nb\nc");
  });

  it("loses an edit inside the block only by --force, and then to a copy", async () => {
    const project = createProject();
    await project.crucible(["setup"]);
    const edited = project.read("CLAUDE.md").replace("### RL-2", "My own words\n### RL-2");
    project.write({ "CLAUDE.md": edited });
    expect((await project.crucible(["setup"])).stderr).toContain("crucible setup --force");
    expect(project.read("CLAUDE.md")).toBe(edited);
    const { stdout } = await project.crucible(["setup", "--force"]);
    expect(project.read("CLAUDE.md")).not.toContain("My own words");
    expect(readFileSync(/as it was: (.*)/.exec(stdout)[1], "utf8")).toBe(edited);
  });
});

it.each([
  ["a start marker with no end", { "CLAUDE.md": `a\nb\n${START}\nmine\n` }, "CLAUDE.md, line 3"],
  ["UTF-16", { "CLAUDE.md": Buffer.from("\uFEFFmine", "utf16le") }, "Save it as UTF-8"],
  ["an evidence folder of the user's", { "evidence/mine.txt": "mine" }, "evidenceDir"],
  ["a broken config", { ".crucible/config.json": "{" }, "cannot be used"],
  ["a rule that holds a marker", { ".crucible/rules/a.md": `${END}\n` }, "rules/a.md, line 1"],
  ["another workflow of the same name", { ".github/workflows/crucible.yml": "name: mine\n" }, "is not Crucible's"],
  ["ignore rules that would keep files from CI", { ".gitignore": ".crucible\n" }, "Git ignores"],
])("refuses %s and changes nothing", async (_name, files, message) => {
  const project = createProject(files);
  const before = contentsOf(project.outside);
  const { exitCode, stderr } = await project.crucible(["setup", "--force", "--tests", "run", "--ci", "github"]);
  expect(stderr).toContain(message);
  expect(exitCode).toBe(1);
  expect(contentsOf(project.outside)).toEqual(before);
});
