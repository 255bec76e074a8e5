import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { execa } from "execa";
import { expect, it } from "vitest";
import { taskFrom, withPrompt } from "../../../src/session/prompts.ts";
import { canWrite } from "../../../src/guard/tool-calls.ts";
import { TASK } from "../../support/forge.ts";
import { activeProject, GOODBYE, PLUGIN, sessionIn, startedSession } from "./host.ts";

const EDIT = "echo 'echo bye' > greet.sh";

async function working(options = {}, before = "") {
  const project = activeProject(options);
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

it("proves what was asked for, not the word that set it going, and nothing that is proved already", async () => {
  const { project, session } = await working();
  const journal = () => project.read(`evidence/runs/${project.runs().at(-1)}/journal.jsonl`);
  await session.type("yes, do it");
  await session.write(GOODBYE);
  await session.type("continue");
  await session.next();
  expect(journal()).toMatch(new RegExp(`${TASK}.*yes, do it.*continue`));
  await session.type("/crucible:abandon");
  await session.type("Add notes");
  await session.write({ "notes.md": "" });
  await session.next();
  expect(journal()).toContain('"task":"Add notes"');
});

it("keeps the first and last of many long prompts within the limit of a task", () => {
  const typed = ["first", ...Array(30).fill("語".repeat(40_000)), "last"];
  const task = taskFrom(typed.reduce((kept, prompt) => withPrompt(kept, prompt), []));
  expect(task).toMatch(/^first\n.*\nlast\n/s);
  expect(Buffer.byteLength(task)).toBeLessThan(100_000);
});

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
  const { session, turn } = await working();
  await session.write(GOODBYE);
  await session.next();
  expect((await session.crucible("approve")).stdout).toContain("COMPLETE");
  expect(await turn("git checkout -b f; git add -A; git commit -m x; git checkout main")).toBe("silent");
});

it("holds a typed command until it is carried out, and passes unproven work on through /clear", async () => {
  const { project, session } = await working();
  await session.type(`/crucible:forge ${TASK} --yes`);
  expect([(await session.stop()).exitCode, (await session.stop()).exitCode]).toEqual([2, 2]);
  expect((await session.stop()).output.systemMessage).toContain("/crucible:forge, and it was not carried out");
  await session.type(`/crucible:forge ${TASK} --yes`);
  await session.next();
  await session.write(GOODBYE);
  await session.fire("SessionEnd", { reason: "clear" });
  const cleared = sessionIn(project);
  await cleared.fire("SessionStart", { source: "clear" });
  await cleared.type("Go on");
  expect((await cleared.stop()).stderr).toContain("has no verdict yet");
  for (const asker of [cleared, await startedSession(project)]) {
    expect((await asker.next()).stderr).toMatch(new RegExp(`${project.runs()[0]} is unfinished.*crucible resume`, "s"));
  }
  expect((await cleared.crucible("resume")).stdout).toContain("Carry it out yourself");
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

it("reads a payload that leaves out what is plain, and names what is not", async () => {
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
  expect((await hook("event", {})).stdout).toContain("missing or unusable hook_event_name");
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
