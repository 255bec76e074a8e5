import { symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterEach, describe, expect, it, vi } from "vitest";
import { findSkills, renderSkills } from "../../src/skills/search.ts";
import { scratchFolder, writeFiles } from "../support/project.ts";

const TASK = "Add a Postgres migration for the billing table";
const skill = (name: string, description = "Postgres migration help") =>
  `---\nname: ${name}\ndescription: ${description}\n---\nbilling table\n`;

afterEach(() => vi.unstubAllEnvs());

/** A home folder with the project in `app/`. */
function machine(files: Record<string, string> = {}, variables = {}) {
  const home = scratchFolder();
  const unset = { CLAUDE_CONFIG_DIR: "", MIN_CANDIDATES: "", MAX_CANDIDATES: "", SCORE_FLOOR: "", MIN_OVERLAP: "" };
  for (const [name, value] of Object.entries({ HOME: home, ...unset, ...variables })) vi.stubEnv(name, value);
  writeFiles(home, { "app/README.md": "app", ...files });
  const search = (task = TASK, minCandidates?: number) => findSkills(task, join(home, "app"), minCandidates);
  return { home, search, names: async (task = TASK) => (await search(task)).candidates.map(({ name }) => name) };
}

const personal = (skills: Record<string, string>) =>
  Object.fromEntries(Object.entries(skills).map(([folder, text]) => [`.claude/skills/${folder}/SKILL.md`, text]));

describe("ranking", () => {
  const skills = personal({
    a: skill("two"),
    b: skill("three", "Postgres migration of a table"),
    c: skill("one", "Add the Postgres driver for a service"),
  });

  it("scores by the share of the task's words in the front matter, and never pads", async () => {
    const search = await machine(skills).search();
    expect(search.candidates.map(({ name, score, overlap }) => [name, score, overlap])).toEqual([
      ["three", 0.75, ["migration", "postgres", "table"]],
      ["two", 0.5, ["migration", "postgres"]],
    ]);
    expect(search).toMatchObject({ scanned: 3, skipped: [], minimumIsBinding: false });
    expect(renderSkills(search, "/")).toContain("fewer than the minimum of 3");
  });

  it.each([
    [{ MIN_OVERLAP: "1" }, ["three", "two", "one"]],
    [{ SCORE_FLOOR: "0.75" }, ["three"]],
    [{ MAX_CANDIDATES: "1" }, ["three"]],
  ])("follows %j", async (variables, expected) => {
    expect(await machine(skills, variables).names()).toEqual(expected);
  });

  it("makes the minimum binding when it is set, by the environment before the config", async () => {
    const binding = (minCandidates: number) => ({ minimumIsBinding: true, settings: { minCandidates } });
    expect(await machine().search(TASK, 12)).toMatchObject(binding(12));
    expect(await machine({}, { MIN_CANDIDATES: "0" }).search(TASK, 2)).toMatchObject(binding(0));
  });

  it.each([
    { MIN_CANDIDATES: "few" },
    { SCORE_FLOOR: "10" },
    { MIN_OVERLAP: "1.5" },
    { MAX_CANDIDATES: "2", MIN_CANDIDATES: "5" },
  ])("names the setting that is wrong in %j", async (variables) => {
    await expect(machine({}, variables).search()).rejects.toThrow(Object.keys(variables)[0]);
  });

  it("matches another form of a word, and shows the task's", async () => {
    const { candidates } = await machine(personal({ a: skill("a", "Deploying a server") })).search(
      "Deploy the servers",
    );
    expect(candidates).toMatchObject([{ score: 1, overlap: ["deploy", "servers"] }]);
  });

  it("ignores what lies past the first 1,536 characters of a description", async () => {
    expect(await machine(personal({ a: skill("a", `${"word ".repeat(310)}postgres migration`) })).names()).toEqual([]);
  });

  it.each([
    ["データベースの移行を追加してください", "データベース移行の手順"],
    ["为订单接口添加缓存", "设计订单服务的缓存策略"],
    ["데이터베이스에 인덱스를 추가", "데이터베이스 인덱스 설계"],
    ["Добавить миграцию базы", "Создаёт МИГРАЦИЮ базы данных"],
  ])("matches the task %s", async (task, description) => {
    const skills = personal({ a: skill("match", description), b: skill("other", "画像の色を変えてください") });
    expect(await machine(skills).names(task)).toEqual(["match"]);
  });
});

describe("a SKILL.md", () => {
  it.each([
    ["folded text", skill("a", ">-\n  Postgres\n  migration"), "Postgres migration"],
    ["an unquoted colon", skill("a", "Use when: Postgres migration"), "Use when: Postgres migration"],
    ["a hash sign", skill("a", "Fix #12 in a Postgres migration"), "Fix #12 in a Postgres migration"],
    ["quotes", skill("a", '"Postgres \\"migration\\""'), 'Postgres "migration"'],
    ["another key that is invalid", skill("a", "|\n  Postgres migration\nhint: [a] [b]"), "Postgres migration"],
    ["a BOM and CRLF", `\uFEFF${skill("a", ">\n  Postgres migration").replaceAll("\n", "\r\n")}`, "Postgres migration"],
    ["no name", "---\ndescription: Postgres migration\n---\n", "Postgres migration"],
  ])("is read in full with %s", async (_, text, description) => {
    const { candidates } = await machine(personal({ a: text })).search();
    expect(candidates).toMatchObject([{ name: "a", description }]);
  });

  it("is named and skipped when it is broken", async () => {
    const { home, search } = machine(personal({ a: "# Postgres migration", b: "---\nname: b\n---\n", c: skill("c") }));
    const found = await search();
    expect(found.skipped).toEqual([
      { path: join(home, ".claude/skills/a/SKILL.md"), reason: "it has no front matter" },
      { path: join(home, ".claude/skills/b/SKILL.md"), reason: "its front matter has no description" },
    ]);
    expect(renderSkills(found, "/")).toContain("a/SKILL.md`: it has no front matter");
  });

  it("is either ranked or skipped, whatever it holds", async () => {
    const piece = fc.constantFrom("---", "\n", "description:", " ", ">", '"', "[", "!!js/function", "*a", "\0", "x");
    const texts = fc.sample(fc.array(piece), { seed: 7, numRuns: 200 });
    const files = texts.map((parts, index) => [`s${index}`, `---\ndescription: ${parts.join("")}`]);
    const { scanned, skipped } = await machine(personal(Object.fromEntries(files))).search();
    expect(scanned + skipped.length).toBe(200);
  });

  it("stays text in the report", async () => {
    const report = renderSkills(await machine(personal({ a: skill("a|b", "Postgres migration <img>") })).search(), "/");
    expect(report).toContain("| `a\\|b` | 0.50 |");
    expect(report).toContain("\\<img\\>");
  });
});

describe("locations", () => {
  it("finds each skill once, through links, groups and a loop", async () => {
    const { home, names } = machine({
      ...personal({ "group/deep": skill("deep"), copy: skill("linked") }),
      "elsewhere/SKILL.md": skill("linked"),
      "app/.claude/skills/p/SKILL.md": skill("project"),
      "app/crucible-plugin/skills/t/SKILL.md": skill("in-tree"),
      "outside/SKILL.md": skill("outside"),
    });
    symlinkSync(join(home, "elsewhere"), join(home, ".claude/skills/link"));
    symlinkSync(join(home, "outside"), join(home, ".claude/skills/outside"));
    symlinkSync(join(home, ".claude/skills"), join(home, ".claude/skills/loop"));
    expect((await names()).sort()).toEqual(["deep", "in-tree", "linked", "outside", "project"]);
  });

  it("finds the skills of a collection that was cloned whole", async () => {
    const folders = [
      "a/plugins/db/skills/sql/one",
      "b/.claude/skills/two",
      "c",
      "c/skills/four",
      ".claude/skills/five",
    ];
    const skills = personal(Object.fromEntries(folders.map((folder) => [folder, skill(folder)])));
    expect((await machine({ ...skills, ".claude/skills/c/.git/HEAD": "" }).names()).sort()).toEqual(folders.sort());
  });

  it("names a clone that holds no skill", async () => {
    const { skipped } = await machine({ ".claude/skills/list/.git/HEAD": "" }).search();
    expect(skipped).toMatchObject([{ reason: "it holds no SKILL.md" }]);
  });

  it("takes the plugins that are enabled for this project, from CLAUDE_CONFIG_DIR", async () => {
    const ids = ["on", "off", "off-locally", "on-in-project", "this-project", "other-project"];
    const { home, names } = machine(personal({ a: skill("default-folder") }));
    const projectPaths = { "this-project": join(home, "app"), "other-project": join(home, "config") };
    const installs = ids.map((id) => [id, [{ installPath: join(home, "cache", id), projectPath: projectPaths[id] }]]);
    const enabled = (enabledPlugins: object) => `\uFEFF${JSON.stringify({ enabledPlugins })}`;
    writeFiles(home, {
      ...Object.fromEntries(ids.map((id) => [`cache/${id}/skills/s/SKILL.md`, skill(id)])),
      "config/plugins/installed_plugins.json": JSON.stringify({ version: 2, plugins: Object.fromEntries(installs) }),
      "config/settings.json": enabled(
        Object.fromEntries(ids.map((id) => [id, !["off", "on-in-project"].includes(id)])),
      ),
      "app/.claude/settings.json": enabled({ "on-in-project": true, "off-locally": true }),
      "app/.claude/settings.local.json": enabled({ "off-locally": false }),
    });
    vi.stubEnv("CLAUDE_CONFIG_DIR", join(home, "config"));
    expect(await names()).toEqual(["on", "on-in-project", "this-project"]);
  });

  it("names a settings file that it cannot read, and goes on", async () => {
    const { search } = machine({ ...personal({ a: skill("a") }), ".claude/settings.json": "{" });
    expect(await search()).toMatchObject({ scanned: 1, skipped: [{ path: expect.stringContaining("settings.json") }] });
  });
});
