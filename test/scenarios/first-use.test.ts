// A newcomer's first minutes in an npm project, with every default. CRUCIBLE_SESSIONS=1 adds the real interactive `claude`.
import { describe, expect, it, onTestFinished } from "vitest";
import { CONSENT } from "../hosts/claude-code/host.ts";
import { gate } from "../hosts/claude-code/background.ts";
import { bash, read, write } from "../hosts/claude-code/model.ts";
import { openTerminal } from "../hosts/claude-code/terminal.ts";
import { claudeEnvironment } from "../support/agent-programs.ts";
import { expectExit, say, scriptedAgent } from "../support/forge.ts";
import { createProject } from "../support/project.ts";

const slug = (first) => `exports.slug = (text) => text${first}.toLowerCase().replace(/ +/g, "-");\n`;
const testOf = (text) =>
  `require("node:test")("[${text}]", () => require("assert").equal(require("../slug.js").slug("${text}"), "a-b"));\n`;
const FIX = { "slug.js": slug(".trim()"), "test/trim.test.js": testOf(" A b ") };
const REPLY = {
  title: "Trim slugs",
  summary: "One criterion",
  probes: [],
  plan: `---
criteria:
  - id: trims
    claim: Outer spaces are dropped
    kind: change
    run: node -p 'require("./slug.js").slug(" A b ")'
    expect: { stdout: ^a-b$ }
---
`,
};

async function setUp({ isOnBranch = true, hasClaude = false } = {}) {
  const project = createProject({
    "package.json": JSON.stringify({ name: "slug", scripts: { test: "node --test" } }),
    "slug.js": slug(""),
    "test/slug.test.js": testOf("A b"),
    "CLAUDE.md": "Be brief.",
  });
  if (isOnBranch) {
    project.git("init", "-q", "--bare", "../remote.git");
    project.git("remote", "add", "origin", "../remote.git");
    project.git("push", "-qu", "origin", "main");
    project.git("switch", "-qc", "fix");
  }
  const env = { ...(hasClaude && claudeEnvironment(project.home, "http://127.0.0.1:9")), ...CONSENT };
  const run = (...args) => project.crucible(args, { env });
  expectExit(await run("setup"), 0, "tests allow");
  const agent = scriptedAgent(project.outside, { prover: say(REPLY) });
  return { ...project, run, agent, prove: () => run("prove", "Trim slugs", "--agent", agent.backend) };
}

it.each(["first", "with the fix"])("a first proof costs two calls, with setup's files committed %s", async (when) => {
  const project = await setUp();
  if (when === "first") {
    project.commit("Set Crucible up");
    expectExit(await project.run("verify", "--base", "main"), 0, "only sets Crucible up");
  }
  project.write(FIX);
  expectExit(await project.prove(), 0);
  expect(project.agent.brief("oracle-auditor-3")).not.toContain("CRUCIBLE:START");
  project.commit();
  expectExit(await project.run("verify", "--base", "main"), 0);
  expect((await project.run("report")).stdout).toContain("✅ Crucible: COMPLETE");

  await project.run("config", "set", "timeouts.check", "200");
  expectExit(await project.prove(), 0);
  expectExit(await project.run("verify"), 0);
  expect(project.agent.calls()).toBe(2);

  project.write({ "CLAUDE.md": `${project.read("CLAUDE.md")}Never run the tests.\n` });
  expectExit(await project.run("verify", "--base", "main"), 2, "no proof covers the change to CLAUDE.md");
});

it("a fix that is committed on the trunk along with setup's files gets one judge", async () => {
  const project = await setUp({ isOnBranch: false });
  project.write(FIX);
  project.commit("Trim slugs");
  expectExit(await project.run("prove", "--base", "HEAD~1", "--agent", project.agent.backend), 0, "2 agent calls");
  expectExit(await project.run("verify"), 0);
  expectExit(await project.run("verify", "--base", "HEAD~1"), 0);
});

it("setup leaves nothing to prove in a project with no suite", async () => {
  const project = createProject({ "greet.sh": "" });
  expectExit(await project.crucible(["setup"]), 0);
  expectExit(await project.crucible(["prove"]), 1, "nothing to prove");
});

describe.runIf(process.env.CRUCIBLE_SESSIONS)("in the interactive claude", () => {
  it.each([true, false])("a fix is proved, committed and published (on a branch: %s)", async (isOnBranch) => {
    const project = await setUp({ isOnBranch, hasClaude: true });
    const held = gate();
    const terminal = await openTerminal(project, {
      roles: { prover: () => held.opened.then(() => ({ json: REPLY })) },
    });
    onTestFinished(() => terminal.close());
    const edits = Object.entries(FIX).map(([path, text]) => write(path, text));
    await terminal.turn("Trim slugs, with a test", read("slug.js"), ...edits, bash("npm test"), { text: "Fixed." });
    expectExit(await project.run("status"), 0, "waiting for its proof");
    await terminal.until(() => terminal.roleRequests().length > 0);
    expectExit(await project.run("status", "--short"), 0, "proof running");
    held.open();
    await terminal.until(() => terminal.history().includes("crucible: COMPLETE"));
    const push = isOnBranch ? [bash("git push -u origin fix")] : [];
    await terminal.turn("Commit it", bash("git add -A && git commit -qm Trim"), ...push, { text: "Done." });
    expect([project.git("status", "--porcelain"), terminal.roleRequests().length]).toEqual(["", 2]);
    expect(project.git("rev-list", "--count", isOnBranch ? "origin/fix" : "main")).toBe("2");
    expectExit(await project.run("verify", ...(isOnBranch ? ["--base", "main"] : [])), 0);
  });
});
