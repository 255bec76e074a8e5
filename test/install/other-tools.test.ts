import { join } from "node:path";
import { execa } from "execa";
import yaml from "js-yaml";
import { describe, expect, it } from "vitest";
import { hiddenFromGit } from "../../src/evidence/hidden-from-git.ts";
import { otherToolObstacles, planOtherTools } from "../../src/install/other-tools.ts";
import { cloneOf, provedProject } from "../evidence/support.ts";
import { REPOSITORY } from "../support/project.ts";
import { contentsOf, openRepository } from "../support/workspace.ts";

const tool = ({ root }, name, ...args) =>
  execa(join(REPOSITORY, "node_modules/.bin", name), args, { cwd: root, all: true, reject: false });

const COMMITTING = { ".crucible/config.json": '{ "commitProofs": true }\n' };

async function setUp(files) {
  const repository = await openRepository({ ...COMMITTING, ...files });
  const said = await planOtherTools(repository.project)();
  return { ...repository, said: said.join("\n") };
}

describe("with no setup", () => {
  it("Prettier changes nothing in the evidence, even when it is handed the proof", async () => {
    const project = await provedProject();
    const before = contentsOf(project.at("evidence"));
    expect(await tool(project, "prettier", "--write", "evidence", project.proof)).toMatchObject({ exitCode: 0 });
    expect(contentsOf(project.at("evidence"))).toEqual(before);
  });

  it("npm packs no evidence", async () => {
    const project = await provedProject();
    for (const { root } of [project, await cloneOf(project)]) {
      const { stdout } = await execa("npm", ["pack", "--dry-run", "--json", "--offline", "--no-update-notifier"], {
        cwd: root,
      });
      const packed = JSON.parse(stdout)[0].files.map(({ path }) => path);
      expect(packed.filter((path) => !path.startsWith("."))).toEqual(["greet.sh", "package.json"]);
    }
  });

  it("GitHub is told to fold the proof", async () => {
    const project = await provedProject();
    expect(project.git("check-attr", "linguist-generated", project.proof)).toMatch(/: set$/);
  });
});

it("setup changes no file of the user's, and adds none to git, unless proofs are committed", async () => {
  const files = {
    ".prettierrc": "",
    ".pre-commit-config.yaml": "repos: []",
    "biome.json": "{}",
  };
  const { said, git } = await setUp({ ...files, ".crucible/config.json": "{}" });
  expect([said, git("status", "--porcelain")]).toEqual(["", ""]);
});

it.each([
  ["biome.json", '{"$schema":"https://biomejs.dev/schemas/1.9.4/schema.json"}', 'Add "evidence/**" to files.ignore'],
  ["package.json", '{"devDependencies":{"markdownlint-cli":"1"}}', "Wrote .markdownlintignore"],
])("setup keeps a formatter that is blind to git off local evidence: %s", async (file, text, expected) => {
  expect((await setUp({ [file]: text, ".crucible/config.json": "{}" })).said).toContain(expected);
});

describe("setup, where proofs are committed", () => {
  it("keeps Prettier off the evidence and the config, whichever settings it is given", async () => {
    const project = await setUp({ ".prettierrc": "{}\n", ".prettierignore": "dist\r\nbuild" });
    project.write({ "evidence/prd/a/PRD.md": "*  ragged\n", ".crucible/config.json": "{ }" });
    expect(await tool(project, "prettier", "--config", ".prettierrc", "--check", ".")).toMatchObject({ exitCode: 0 });
    expect(project.read(".prettierignore")).toBe("dist\r\nbuild\r\n/evidence/\r\n/.crucible/\r\n");
  });

  it("keeps Biome off the evidence, by a file that git ignores", async () => {
    const project = await setUp({ "biome.json": "{}\n" });
    project.write({ "evidence/completion-gate/report.json": '{"a":   1}' });
    expect(await tool(project, "biome", "ci", "--error-on-warnings", ".")).toMatchObject({ exitCode: 0 });
    expect(project.git("status", "--porcelain", "-uall")).toBe("");
  });

  it.each([
    ["# ours\nrepos: []\n", "^evidence/"],
    ["exclude: ^docs/\r\nrepos: []\r\n", "^docs/|^evidence/"],
    ["repos: []\nexclude: '^it''s/'\n", "^it's/|^evidence/"],
  ])("extends pre-commit's exclude in %j", async (before, exclude) => {
    const { read } = await setUp({ ".pre-commit-config.yaml": before });
    expect(yaml.safeLoad(read(".pre-commit-config.yaml"))).toEqual({ repos: [], exclude });
  });

  it("leaves an exclude of several lines to the user", async () => {
    const before = "exclude: |\n  (?x)^(\n    docs/.*\n  )$\nrepos: []\n";
    const { read, said } = await setUp({ ".pre-commit-config.yaml": before });
    expect([read(".pre-commit-config.yaml"), said]).toEqual([before, expect.stringContaining("Add |^evidence/")]);
  });

  it("leaves nothing for doctor to find, or for a second run to do", async () => {
    const files = {
      ".prettierrc": "",
      "biome.json": "{}",
      ".markdownlint.json": "{}",
      ".pre-commit-config.yaml": "repos: []",
    };
    const { project } = await openRepository({ ...COMMITTING, ...files });
    expect(await otherToolObstacles(project)).toHaveLength(3);
    await planOtherTools(project)();
    expect([await otherToolObstacles(project), await planOtherTools(project)()]).toEqual([[], []]);
  });
});

describe("when git would not take the proofs or the config", () => {
  const PROOF = "proofs/20270101T000000.000Z.proof";

  it.each([
    ["evidence", ".gitignore", "/*\n!/.gitignore\n!/src/\n"],
    ["evidence", ".gitignore", "*\n!.gitignore\n"],
    ["docs/evidence", ".gitignore", "docs\n*.json\n"],
    ["docs/evidence", "docs/.gitignore", "*\n"],
    ["evidence", ".git/info/exclude", "evidence/\ndocs/\n"],
  ])("the remedy for %s under %s %j works, and uncovers nothing else", async (evidenceDir, file, rules) => {
    const repository = await openRepository({}, { commit: false });
    repository.write({ [file]: rules, ".gitignore": file === ".gitignore" ? rules : "", "docs/private.txt": "" });
    repository.write({ ".crucible/config.json": JSON.stringify({ evidenceDir }) });
    const project = {
      ...repository.project,
      config: { ...repository.project.config, evidenceDir, commitProofs: true },
      evidenceRoot: repository.at(evidenceDir),
    };
    expect((await planOtherTools(project)()).join()).toContain("git ignores the proofs");
    repository.write({ [`${evidenceDir}/${PROOF}`]: "" });
    for (const { remedy } of await hiddenFromGit(project)) {
      const [, target, lines] = /end of (\S+): (.*)/.exec(remedy);
      repository.write({ [target]: `${repository.read(target)}${lines.replaceAll("  ", "\n")}\n` });
    }
    expect(await hiddenFromGit(project)).toEqual([]);
    const seen = repository.git("ls-files", "--others", "--exclude-standard").split("\n");
    expect(seen).toEqual(expect.arrayContaining([".crucible/config.json", `${evidenceDir}/${PROOF}`]));
    expect(seen).not.toContain("docs/private.txt");
  });

  it.each([
    ["--cone", "src"],
    ["--no-cone", "/src/"],
  ])("the remedy for a sparse checkout with %s works", async (mode, pattern) => {
    const { project, git, write, root, env } = await openRepository({ "src/a.js": "" });
    project.config.commitProofs = true;
    git("sparse-checkout", "set", mode, pattern);
    const [{ remedy }] = await hiddenFromGit(project);
    await execa("sh", ["-c", remedy], { cwd: root, env });
    write({ [`evidence/${PROOF}`]: "", ".crucible/config.json": "{}" });
    git("add", "-A");
    expect(git("diff", "--cached", "--name-only")).toBe(`.crucible/config.json\nevidence/${PROOF}`);
    expect(await hiddenFromGit(project)).toEqual([]);
  });
});

describe("a Python project with its package at the top level", () => {
  const PROJECT = '[project]\nname = "shop"\n';

  it("is told that setuptools would take the evidence for a package", async () => {
    expect((await setUp({ "pyproject.toml": PROJECT })).said).toContain("[tool.setuptools.packages.find]");
  });

  it.each([
    ["lists its packages", { "pyproject.toml": `${PROJECT}[tool.setuptools.packages.find]\n` }],
    ["has another build backend", { "pyproject.toml": `${PROJECT}[build-system]\nbuild-backend = "hatchling.build"` }],
    [
      "hides the evidence folder",
      { "pyproject.toml": PROJECT, ".crucible/config.json": '{"evidenceDir":".evidence"}' },
    ],
  ])("is told nothing if it %s", async (_how, files) => expect((await setUp(files)).said).toBe(""));
});
