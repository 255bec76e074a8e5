import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, it } from "vitest";
import { codexEnvironment, geminiEnvironment } from "../support/agent-programs.ts";
import { CLI, createProject, writeFiles } from "../support/project.ts";

const NO_SERVER = "http://127.0.0.1:1";

/** Runs setup on a terminal, on a machine whose sandbox does not work. Questions past `answers` get the usual answer. */
async function setUpOnTerminal(project, answers, env = project.env) {
  writeFiles(project.home, { "bin/bwrap": "#!/bin/sh\nexit 1\n" });
  chmodSync(join(project.home, "bin/bwrap"), 0o755);
  const terminal = execa("script", ["-qec", '"$NODE" "$CLI" setup', "/dev/null"], {
    cwd: project.root,
    env: { ...env, PATH: `${project.home}/bin:${env.PATH}`, NODE: process.execPath, CLI },
    extendEnv: false,
  });
  let screen = "";
  let answered = 0;
  terminal.stdout.on("data", (chunk) => {
    screen += chunk;
    if (screen.split("]: ").length - 1 > answered) terminal.stdin.write(`${answers[answered++] ?? ""}\n`);
  });
  return (await terminal).stdout;
}

// Only util-linux's `script` takes these options.
describe.runIf(process.platform === "linux")("on a terminal, setup", () => {
  const hasConsent = ({ home }) => existsSync(join(home, ".config/crucible/standing-consent"));

  it("asks about the settings, with a suite taken into account", async () => {
    const project = createProject({ "test/a.test.js": "" });
    const screen = await setUpOnTerminal(project, ["nonsense", "par"]);
    expect(screen).toMatch(/model calls.*Type one of.*allow is recommended/s);
    const config = JSON.parse(project.read(".crucible/config.json"));
    expect(config).toEqual({ assurance: "partial", tests: "allow", enforce: "changes" });
  });

  it("records standing consent only for a yes", async () => {
    const project = createProject({ ".crucible/config.json": "{}" });
    expect(await setUpOnTerminal(project, [""])).toContain("Let them run unasked?");
    expect(hasConsent(project)).toBe(false);
    await setUpOnTerminal(project, ["y"]);
    expect(hasConsent(project)).toBe(true);
  });

  it("offers each other host that is installed", async () => {
    const project = createProject({ ".crucible/config.json": "{}" });
    const env = { ...codexEnvironment(project.home, NO_SERVER), ...geminiEnvironment(project.home, NO_SERVER) };
    await setUpOnTerminal(project, ["no", "yes"], env);
    expect(["AGENTS.md", "GEMINI.md"].map((name) => existsSync(join(project.root, name)))).toEqual([false, true]);
  });
});
