// Which changes are the session's. No prover is cast here, so a turn that leaves any is held, and no run is paid for.
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, it } from "vitest";
import { canWrite } from "../guard/claude-calls.ts";
import { TASK } from "../support/forge.ts";
import { writeFiles } from "../support/project.ts";
import { activeProject, GOODBYE, PLUGIN, sessionIn, startedSession } from "../hosts/claude-code/host.ts";

const EDIT = "echo 'echo bye' > greet.sh";

const NO_PROVER = { agents: { prover: "builtin" } };
const SILENT = { exitCode: 0, said: "" };
const HELD = { exitCode: 2, toAgent: expect.stringContaining("no run proves") };

async function working(options = {}, before = "") {
  const project = activeProject({ ...NO_PROVER, ...options });
  const sh = (line) => execFileSync("sh", ["-ec", line], { cwd: project.root, env: project.env, stdio: "pipe" });
  sh(before);
  const session = sessionIn(project);
  await session.type(TASK);
  /** Runs a line as the agent, and says how the Stop after it went. */
  const turn = async (line, more = {}) => {
    await session.write();
    sh(line);
    const { exitCode, said } = await session.stop(more);
    return exitCode === 2 && said.includes("no run proves") ? "held" : said || "silent";
  };
  return { project, session, sh, turn };
}

it("holds a background shell's edit, but not the user's between turns while it runs", async () => {
  const { project, session, turn } = await working();
  const running = { background_tasks: [{ id: "b1", type: "shell", status: "running" }] };
  expect(await turn("", running)).toBe("silent");
  project.write({ "notes.md": "the user's" });
  await session.type("How is it going?");
  expect((await session.stop(running)).said).toBe("");
  project.write(GOODBYE);
  await session.type("<task-notification><task-id>b1</task-id></task-notification>");
  expect((await session.stop()).exitCode).toBe(2);
});

it("holds a commit merged from a worktree that is gone", async () => {
  const { project, turn } = await working();
  const away = join(project.outside, "w");
  const work = `git worktree add ${away} -b f; (cd ${away}; ${EDIT}; git commit -am x)`;
  expect(await turn(`${work}; git merge f; git worktree remove ${away}; git branch -d f`)).toBe("held");
});

it("holds a branch of an earlier turn when it is merged, and not the user's branch", async () => {
  const users = "git checkout -b theirs; echo a > a.txt; git add a.txt; git commit -m a; git checkout main";
  const { session, turn } = await working({}, users);
  expect(await turn(`git merge theirs; git checkout -b f; ${EDIT}; git commit -am x; git checkout main`)).toBe(
    "silent",
  );
  await session.type("Merge it");
  expect(await turn("git merge f")).toBe("held");
});

it("lets the user's edit be carried over a pull or stashed, but not added to or thrown away", async () => {
  const { project, session, sh, turn } = await working({}, "seq 30 > n; git add n; git commit -m n");
  const clone = join(project.outside, "clone");
  sh(`git clone . ${clone}; (cd ${clone}; seq 0 30 > n; git commit -am up); seq 31 > n; echo a > draft`);
  await session.type("Pull");
  expect(await turn(`git pull --rebase --autostash ${clone} main`)).toBe("silent");
  expect(await turn("seq 0 32 > n")).toBe("held");
  expect(await turn("seq 0 31 > n")).toBe("silent");
  await session.type("Stash");
  expect(await turn("git stash -u -- n draft")).toBe("silent");
  expect(await turn("git stash pop; git reset --hard")).toBe("held");
});

it("lets proven work be put on a branch", async () => {
  const { turn } = await working({ agents: {} });
  expect(await turn(`echo 'echo goodbye "$1"' > greet.sh`)).toContain("COMPLETE");
  expect(await turn("git checkout -b f; git add -A; git commit -m x; git checkout main")).toBe("silent");
});

it("passes unproven work on through /clear", async () => {
  const { project, session } = await working();
  await session.write(GOODBYE);
  await session.fire("SessionEnd", { reason: "clear" });
  const cleared = sessionIn(project);
  await cleared.fire("SessionStart", { source: "clear" });
  await cleared.type("Go on");
  await cleared.write({ "more.sh": "" });
  rmSync(join(project.root, "more.sh"));
  expect((await cleared.stop()).toUser).toContain("no run proves");
  await cleared.write({ "more.sh": "" });
  expect(await cleared.stop()).toMatchObject(HELD);
});

it("takes the empty files that the Bash sandbox leaves for no work", async () => {
  const { turn } = await working();
  expect(await turn("touch .bashrc .gitconfig .mcp.json")).toBe("silent");
});

it("goes on checking in a new evidence folder, and takes none that is someone else's", async () => {
  const { project, session, turn } = await working({ files: { "docs/a.md": "" } });
  const config = project.read(".crucible/config.json");
  for (const taken of ["greet.sh", "docs"]) {
    expect((await project.crucible(["config", "set", "evidenceDir", taken])).stderr).toContain("Nothing was changed");
  }
  expect(project.read(".crucible/config.json")).toBe(config);
  await session.type("/crucible:config set evidenceDir proof");
  expect(await turn(EDIT)).toBe("held");
});

it("reads a payload that leaves out what is plain", async () => {
  const { root, env } = activeProject();
  const hook = (kind, payload) =>
    execa("sh", [join(PLUGIN, "hooks/run.sh"), kind], {
      cwd: root,
      input: JSON.stringify(payload),
      extendEnv: false,
      env: { ...env, CLAUDE_PLUGIN_ROOT: PLUGIN },
    });
  expect((await hook("event", { hook_event_name: "Stop" })).stderr).toBe("");
  const write = { tool_name: "Write", tool_input: { file_path: "a.test.js" } };
  expect((await hook("tool", write)).stdout).toContain('"deny"');
});

it.each([
  [false, "npm --version; node -v; sed -n 1,5p f; git -C a branch; gh pr view 1; crucible status; git stash list"],
  [true, "sed -i 1d f"],
  [true, "sed -n '1w out' f"],
  [true, "node -v build.js"],
  [true, "gh pr checkout 1"],
  [true, "git stash"],
  [true, "crucible status > out"],
])("takes writing to be %s of %s", (expected, command) => {
  expect(canWrite({ tool: "Bash", input: { command } })).toBe(expected);
});

it("counts all uncommitted work as the session's when its record is lost", async () => {
  const { project, session } = await working();
  await session.write(GOODBYE);
  rmSync(join(project.root, ".crucible/state"), { recursive: true });
  expect(await session.stop()).toMatchObject(HELD);
});

describe("the mark", () => {
  it("leaves the user's edits out, before the turn or during a question, but not what an interrupted turn left", async () => {
    const project = activeProject(NO_PROVER);
    const session = await startedSession(project);
    await session.before("Bash", { command: "git log" });
    project.write({ "during.md": "" });
    expect(await session.stop()).toMatchObject(SILENT);
    await session.type("Build it");
    await session.write();
    expect(await session.stop()).toMatchObject(SILENT);
    await session.write(GOODBYE);
    await session.type("Never mind");
    await session.fire("SessionStart", { source: "compact" });
    expect(await session.stop()).toMatchObject(HELD);
  });

  it("follows a pull and a checkout, and not the session's own commit merged from a branch", async () => {
    const project = activeProject(NO_PROVER);
    const { git } = project;
    const clone = join(project.outside, "clone");
    git("clone", "-q", ".", clone);
    project.write({ "draft.md": "the user's" });
    const session = await startedSession(project);
    writeFiles(clone, { "theirs.txt": "" });
    git("-C", clone, "add", ".");
    git("-C", clone, "commit", "-qm", "theirs");
    for (const move of [
      ["pull", "-q", clone, "main"],
      ["checkout", "-qb", "side"],
    ]) {
      await session.write();
      git(...move);
      expect(await session.stop()).toMatchObject(SILENT);
    }
    await session.write(GOODBYE);
    git("commit", "-qam", "mine");
    git("checkout", "-q", "main");
    git("merge", "-q", "side");
    expect(await session.stop()).toMatchObject(HELD);
  });

  it("is the same from a subfolder", async () => {
    const { project, session } = await working({ files: { "packages/api/index.js": "" } });
    await session.write(GOODBYE);
    session.cwd = join(project.root, "packages/api");
    expect(await session.stop()).toMatchObject(HELD);
  });

  it.each(["committed", "not committed"])(
    "judges a linked worktree for itself when the sentinel is %s",
    async (sentinel) => {
      const project = activeProject(NO_PROVER);
      if (sentinel !== "committed") {
        project.git("rm", "-q", "--cached", ".crucible/active");
        project.git("commit", "-qm", "Keep the sentinel to this checkout");
      }
      const session = await startedSession(project);
      const worktree = join(project.outside, "worktree");
      project.git("worktree", "add", "-q", worktree);
      session.cwd = worktree;
      await session.write();
      writeFiles(worktree, { "other.sh": "" });
      expect(await session.stop()).toMatchObject(HELD);
      const outOfBounds = { file_path: join(project.root, ".crucible/disabled"), content: "" };
      expect((await session.before("Write", outOfBounds)).permissionDecision).toBe("deny");
      rmSync(join(worktree, "other.sh"));
      project.write(GOODBYE);
      expect(await session.stop()).toMatchObject(SILENT);
    },
  );
});
