import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import matter from "gray-matter";
import { expect, test } from "vitest";
import { updateConfig } from "../../src/project/config-edits.ts";
import { forgeProject, WRONG } from "../support/forge.ts";
import { createProject, REPOSITORY, scratchFolder } from "../support/project.ts";

const FILE = ".crucible/config.json";
const shipped = (name) => readFileSync(join(REPOSITORY, "docs/schemas", name), "utf8");

test("each setting says where it comes from", async () => {
  const { crucible } = createProject({ [FILE]: '\uFEFF{"tests": "run", "skills": {"minCandidates": 1}}\r\n' });
  const { stdout } = await crucible(["config", "--json"], { env: { MIN_CANDIDATES: "2" } });
  expect(JSON.parse(stdout).settings).toEqual(
    expect.arrayContaining([
      { key: "tests", value: "run", source: "file" },
      { key: "timeouts.check", value: 120, source: "default" },
      { key: "skills.minCandidates", value: 2, source: "environment" },
    ]),
  );
  expect((await crucible(["config", "get", "agents.planner"])).stdout).toBe("claude");
});

test("set and unset change one key, read its type from the key, and can repair the file", async () => {
  const { crucible, read } = createProject({ [FILE]: '{"$schema": "x", "tsets": "run"}' });
  for (const change of ["unset tsets", "set timeouts.check 30", "set evidenceDir 2027", "--verifier both"]) {
    expect((await crucible(["config", ...change.split(" ")])).exitCode).toBe(0);
  }
  const saved = read(FILE);
  expect(JSON.parse(saved)).toEqual({ $schema: "x", timeouts: { check: 30 }, evidenceDir: "2027", verifier: "both" });
  const typo = await crucible(["config", "set", "tests", "alow"]);
  expect([typo.exitCode, typo.stderr]).toEqual([1, expect.stringContaining('did you mean "allow"')]);
  expect((await crucible(["config", "unset", "tset"])).exitCode).toBe(1);
  expect(read(FILE)).toBe(saved);
});

test("an edit keeps sibling keys, drops an emptied group, and writes nothing when it changes nothing", () => {
  const original = '{ "agents": {"default": "codex"}, "timeouts": {"check": -1} }';
  const { root, read, write } = createProject({ [FILE]: original }, { commit: false });
  expect(() => updateConfig(root, { tests: "run" })).toThrow("timeouts.check");
  expect(read(FILE)).toBe(original);
  updateConfig(root, { "timeouts.check": undefined, "agents.planner": "gemini" });
  expect(JSON.parse(read(FILE))).toEqual({ agents: { default: "codex", planner: "gemini" } });
  for (const text of ['{ "tests":"run" }', "{ not json"]) {
    write({ [FILE]: text });
    expect(() => updateConfig(root, { "tests.deep": 1 })).toThrow(FILE);
    expect(read(FILE)).toBe(text);
  }
  write({ [FILE]: '{ "tests":"run" }' });
  updateConfig(root, { tests: "run", enforce: undefined });
  expect(read(FILE)).toBe('{ "tests":"run" }');
});

test("the shipped schemas are current (run `node .scripts/schemas.mjs` if not)", () => {
  const folder = scratchFolder();
  execFileSync(process.execPath, [join(REPOSITORY, ".scripts/schemas.mjs"), folder]);
  expect(readdirSync(folder)).toEqual(["config.json", "plan.json", "report.json"]);
  for (const name of readdirSync(folder)) expect(shipped(name)).toBe(readFileSync(join(folder, name), "utf8"));
});

test("the schemas accept real files and reject wrong ones", async () => {
  const fits = (name, data) => new Ajv({ strict: false }).validate(JSON.parse(shipped(`${name}.json`)), data);
  const { forge, crucible, report, read } = forgeProject();
  await forge("--exec", WRONG);
  const refused = report();
  await crucible(["remediate", "--exec", "sed -i.bak s/farewell/goodbye/ greet.sh"]);
  expect([refused.overall, report().overall]).toEqual(["REFUSED", "COMPLETE"]);
  const plan = matter(readFileSync(join(REPOSITORY, "templates/example/plan.md"), "utf8")).data;
  const real = [
    ["report", refused],
    ["report", report()],
    ["config", JSON.parse(read(FILE))],
    ["config", {}],
    ["plan", plan],
  ];
  for (const [name, data] of real) {
    expect(fits(name, data), name).toBe(true);
    expect(fits(name, { ...data, surplus: 1 }), name).toBe(false);
  }
  expect(fits("config", { agents: { planer: "claude" } })).toBe(false);
  expect(fits("plan", { criteria: [{ id: "A", claim: "It works", kind: "change" }] })).toBe(false);
});
