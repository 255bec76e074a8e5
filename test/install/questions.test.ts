import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, it } from "vitest";
import { codexEnvironment, geminiEnvironment } from "../support/agent-programs.ts";
import { GREETS } from "../support/engine.ts";
import { CRITERIA, planText } from "../support/forge.ts";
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

  it("asks nothing else of a project whose suite passes, and allows its tests", async () => {
    const project = createProject({ Makefile: "test:\n\ttrue\n" });
    const screen = await setUpOnTerminal(project, ["nonsense", "n"]);
    expect(screen).toMatch(/unasked\?.*Type one of.*the agent may run it/s);
    expect(screen.match(/\w \[\w+\]: /g)).toEqual(["o [no]: ", "o [no]: "]);
    expect(JSON.parse(project.read(".crucible/config.json"))).toEqual({
      tests: "allow",
      checks: { tests: "make -k test" },
    });
  });

  it("takes a command as it is typed, and a yes to its failures holds for later runs", async () => {
    const project = createProject({
      "test/a_test.exs": "",
      Out: "ok 1 - a\nnot ok 2 - b\n1..2\n",
      "greet.sh": GREETS.hello,
    });
    expect(await setUpOnTerminal(project, ["cat Out; exit 1", "", "y"])).toContain("1 of 2 tests pass");
    project.commit();
    project.write({ "greet.sh": GREETS.right });
    writeFiles(project.outside, { "plan.md": planText(CRITERIA) });
    await project.crucible(["config", "set", "assurance", "mechanical"]);
    const { exitCode, all } = await project.crucible([
      "prove",
      "Say goodbye",
      "--plan",
      "../plan.md",
      "--agent",
      "builtin",
    ]);
    expect(exitCode, all).toBe(0);
  });

  it("records standing consent only for a yes", async () => {
    const project = createProject({ ".crucible/config.json": "{}" });
    expect(await setUpOnTerminal(project, [""])).toContain("Let them run unasked?");
    expect(hasConsent(project)).toBe(false);
    await setUpOnTerminal(project, ["y"]);
    expect(hasConsent(project)).toBe(true);
  });

  it("names each other host that is installed, and leaves it alone", async () => {
    const project = createProject({ ".crucible/config.json": "{}" });
    const env = { ...codexEnvironment(project.home, NO_SERVER), ...geminiEnvironment(project.home, NO_SERVER) };
    expect(await setUpOnTerminal(project, [], env)).toMatch(/--host codex.*--host gemini/s);
    expect(["AGENTS.md", "GEMINI.md"].map((name) => existsSync(join(project.root, name)))).toEqual([false, false]);
  });
});
