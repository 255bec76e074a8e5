import { appendFileSync, cpSync, existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, it } from "vitest";
import { codexEnvironment, geminiEnvironment } from "../support/agent-programs.ts";
import { expectExit } from "../support/forge.ts";
import { createProject, REPOSITORY, writeFiles } from "../support/project.ts";
import { contentsOf, START } from "./support.ts";

const NO_SERVER = "http://127.0.0.1:1";
const ENVIRONMENTS = { codex: codexEnvironment, gemini: geminiEnvironment };

/** A project on a machine that has these real programs and no other host. */
function withHosts(names, files = {}) {
  const project = createProject(files);
  const env = Object.assign({}, ...names.map((name) => ENVIRONMENTS[name](project.home, NO_SERVER)));
  const crucible = (...args) => project.crucible(args, { env });
  return {
    ...project,
    env,
    crucible,
    has: (path) => existsSync(join(project.root, path)),
    failures: async () =>
      JSON.parse((await crucible("doctor", "--json")).stdout).checks.filter(({ status }) => status !== "ok"),
  };
}

describe.each([
  ["codex", "AGENTS.md"],
  ["gemini", "GEMINI.md"],
])("setup for %s", (host, ruleFile) => {
  it("is the default where it is the only host installed", async () => {
    const project = withHosts([host]);
    await project.crucible("setup");
    expect([project.has(ruleFile), project.has("CLAUDE.md")]).toEqual([true, false]);
  });

  it("is taken back, to the byte, however often it ran", async () => {
    const project = withHosts([host], { [ruleFile]: "# Mine\r\nlast" });
    const mine = { hooks: { Stop: [{ hooks: [{ type: "command", command: "true" }] }] } };
    writeFiles(project.home, {
      ".codex/hooks.json": `${JSON.stringify(mine, null, "\t")}\n`,
      ".codex/skills/crucible-status/SKILL.md": "mine",
    });
    const files = () => Object.entries(contentsOf(join(project.home, `.${host}`))).filter(([, text]) => text !== null);
    const before = files();
    for (const _time of [1, 2]) expectExit(await project.crucible("setup", "--host", host), 0);
    expect(files()).not.toEqual(before);
    await project.crucible("setup", "--uninstall");
    await project.crucible("setup", "--uninstall", "--global");
    expect(files()).toEqual(before);
    expect([project.read(ruleFile), project.has(".crucible/active")]).toEqual(["# Mine\r\nlast", false]);
  });
});

describe("setup for several hosts", () => {
  it("keeps the project on until the last one's rules are removed", async () => {
    const project = withHosts(["codex", "gemini"]);
    await project.crucible("setup", "--host", "codex", "--host", "gemini");
    await project.crucible("setup", "--uninstall", "--host", "codex");
    expect(["AGENTS.md", "GEMINI.md", ".crucible/active"].map(project.has)).toEqual([false, true, true]);
  });

  it("brings every host's rules up to date with the settings", async () => {
    const project = withHosts(["codex", "gemini"]);
    await project.crucible("setup", "--host", "codex");
    await project.crucible("setup", "--host", "gemini", "--tests", "allow");
    expect(project.read("AGENTS.md")).toContain("You may run, add and extend tests");
  });

  it("writes one block where their files are one", async () => {
    const project = withHosts(["codex", "gemini"], { "AGENTS.md": "mine\n" });
    symlinkSync("AGENTS.md", join(project.root, "GEMINI.md"));
    await project.crucible("setup", "--host", "codex", "--host", "gemini");
    expect(project.read("AGENTS.md").split(START)).toHaveLength(2);
    await project.crucible("setup", "--uninstall");
    expect(project.read("GEMINI.md")).toBe("mine\n");
  });
});

it.each([
  ["codex", { "AGENTS.override.md": "mine\n" }, "AGENTS.override.md"],
  ["gemini", { ".gemini/settings.json": '// ours\n{"context": {"fileName": ["AGENTS.md"]}}' }, "AGENTS.md"],
])("the rules go to the file that %s really reads", async (host, files, read) => {
  const project = withHosts([host], files);
  await project.crucible("setup");
  expect(project.read(read)).toContain(START);
});

it.each([
  ["codex", { ".codex/hooks.json": "{" }, "hooks.json cannot be read"],
  ["gemini", { ".gemini/extensions/crucible/gemini-extension.json": "{}" }, "another extension named crucible"],
])("setup for %s refuses what it would damage, and changes nothing", async (host, files, message) => {
  const project = withHosts([host]);
  writeFiles(project.home, files);
  const before = [contentsOf(project.root), contentsOf(join(project.home, `.${host}`))];
  expectExit(await project.crucible("setup"), 1, message);
  expect([contentsOf(project.root), contentsOf(join(project.home, `.${host}`))]).toEqual(before);
});

it("a hook whose copy of Crucible is gone lets the turn end", async () => {
  const project = withHosts(["codex"]);
  const plugin = join(project.outside, "Pat's plugin");
  cpSync(join(REPOSITORY, "plugin"), plugin, { recursive: true });
  const options = { cwd: project.root, env: project.env, extendEnv: false };
  await execa(process.execPath, [join(plugin, "bin/crucible"), "setup"], options);
  const { hooks } = JSON.parse(readFileSync(join(project.home, ".codex/hooks.json"), "utf8"));
  const stop = () => execa("sh", ["-c", hooks.Stop[0].hooks[0].command], { ...options, input: "not JSON" });
  expect((await stop()).stdout).toContain("Crucible");
  rmSync(plugin, { recursive: true });
  expect(await stop()).toMatchObject({ exitCode: 0, stdout: "" });
});

describe("doctor", () => {
  it("fails Codex's hook until the user has trusted it", async () => {
    const project = withHosts(["codex"]);
    await project.crucible("setup");
    expect(await project.failures()).toMatchObject([{ name: "codex hook", remedy: expect.stringContaining("trust") }]);

    const server = execa("codex", ["app-server"], { cwd: project.root, env: project.env, extendEnv: false });
    server.stdin.write('{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}\n');
    server.stdin.write('{"id":2,"method":"hooks/list","params":{}}\n');
    for await (const line of server) {
      const { id, result } = JSON.parse(line);
      if (id !== 2) continue;
      const trust = ({ key, currentHash }) => `[hooks.state."${key}"]\ntrusted_hash = "${currentHash}"\n`;
      appendFileSync(join(project.home, ".codex/config.toml"), result.data[0].hooks.map(trust).join(""));
      server.stdin.end();
    }
    expect(await project.failures()).toEqual([]);
  });

  it("passes Gemini's hook until the settings switch it off", async () => {
    const project = withHosts(["gemini"]);
    await project.crucible("setup");
    expect(await project.failures()).toEqual([]);
    project.write({ ".gemini/settings.json": '{"hooksConfig": {"disabled": ["crucible-proof"]}}' });
    expect(await project.failures()).toMatchObject([{ name: "gemini hook", status: "failed" }]);
  });
});
