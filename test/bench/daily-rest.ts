// The rest of an ordinary day in the real interactive `claude`, with turns that wait for their proofs. Each step throws if the session goes wrong.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { bash, read, write } from "../hosts/claude-code/model.ts";
import { openTerminal } from "../hosts/claude-code/terminal.ts";
import { planText } from "../support/forge.ts";
import { projectIn } from "./projects.ts";

const DONE = { text: "Done." };
const QUESTION = { question: "Which word?", header: "Word", multiSelect: false };
const WORDS = ["adieu", "ciao"].map((label) => ({ label, description: `Say ${label}` }));

/** Returns the names of the steps that were played. */
export async function restOfDay(scratch: string, name: string, plugin: string): Promise<string[]> {
  const project = projectIn(scratch, name, { config: { assurance: undefined, agents: undefined, background: false } });
  const git = (...args) => String(project.run("git", ...args)).trim();
  const trunk = git("branch", "--show-current");
  git("checkout", "-qb", "work");
  const prover = { word: "", waitMs: 0 };
  async function answerAsProver() {
    const { word, waitMs } = prover;
    await setTimeout(waitMs, undefined, { ref: false });
    const criterion = `{ id: MSC-1, claim: It says ${word}, kind: change, run: sh ${word}.sh, expect: { stdout: ${word} } }`;
    const plan = planText(`criteria:\n  - ${criterion}\n`);
    return { json: { summary: "One criterion", plan, probes: [], amendments: [] } };
  }
  const adding = (word, folder = ".") => {
    prover.word = word;
    return write(join(folder, `${word}.sh`), `echo ${word}\n`);
  };
  const options = { plugin, roles: { prover: answerAsProver } };
  const terminal = await openTerminal(project, options);
  const report = (root = project.root) =>
    JSON.parse(readFileSync(join(root, "evidence/completion-gate/report.json"), "utf8"));
  const expectProved = (task: RegExp, root?: string) => {
    assert.equal(report(root).overall, "COMPLETE");
    assert.match(report(root).task, task);
  };
  const expectNoCall = async (play: () => Promise<void>) => {
    const before = terminal.roleRequests().length;
    await play();
    assert.equal(terminal.roleRequests().length, before);
  };

  const steps = {
    async "plan mode"() {
      await terminal.turn("/plan");
      await terminal.turn("Think about a new greeting", { text: "I will." });
      const [, name] = /\/plans\/([\w-]+\.md)/.exec(JSON.stringify(terminal.mainRequests().at(-1).body));
      const file = join(project.home, ".claude/plans", name);
      await terminal.turn(
        "Plan it",
        write(file, "1. Add hi.sh\n"),
        { tool: "ExitPlanMode", input: {} },
        adding("hi"),
        DONE,
      );
      expectProved(/Plan it.*approved this plan:\n1\. Add hi\.sh/s);
    },
    async "a question in a dialog"() {
      const asking = { tool: "AskUserQuestion", input: { questions: [{ ...QUESTION, options: WORDS }] } };
      await terminal.turn("Add a French parting", asking, adding("adieu"), DONE);
      expectProved(/Which word\?.*answered:\nadieu/s);
    },
    async "a question in mid-work"() {
      const dialogs = terminal.dialogs.length;
      await expectNoCall(() =>
        terminal.turn("Add a Spanish greeting", adding("hola"), bash("crucible next --ask"), {
          text: "Is hola right?",
        }),
      );
      assert.ok(!terminal.dialogs.slice(dialogs).some((shown) => /Bash command/.test(shown)));
      await terminal.turn("Yes", DONE);
      expectProved(/^Add a Spanish greeting.*Is hola right\?/s);
    },
    async "Esc during a proof"() {
      prover.waitMs = 60_000;
      const calls = terminal.roleRequests().length;
      await terminal.send("Add a German greeting", adding("hallo"), DONE);
      await terminal.settle(() => terminal.roleRequests().length > calls);
      await setTimeout(500);
      terminal.press("Escape");
      await terminal.until(() => report().overall === "HALTED");
      prover.waitMs = 0;
      await expectNoCall(() => terminal.turn("What time is it?", { text: "Noon." }));
      await terminal.turn("/crucible:prove");
      expectProved(/^Add a German greeting/);
    },
    async "/compact and /clear"() {
      await terminal.turn("/crucible:pause");
      await expectNoCall(() => terminal.turn("Add an Italian greeting", adding("salve"), DONE));
      await terminal.turn("/compact", { text: "<summary>Greetings were added.</summary>" });
      await terminal.turn("/clear");
      await terminal.turn("/crucible:prove");
      expectProved(/^Add an Italian greeting/);
    },
    async "a rebase"() {
      project.commit();
      git("checkout", "-q", trunk);
      project.write({ "theirs.txt": "Theirs\n" });
      project.commit();
      git("checkout", "-q", "work");
      await expectNoCall(() => terminal.turn("Rebase on the trunk", bash(`git rebase ${trunk}`), DONE));
      git("merge-base", "--is-ancestor", trunk, "HEAD");
    },
    async "two sessions"() {
      const other = await openTerminal(project, options);
      try {
        prover.waitMs = 8000;
        const calls = terminal.roleRequests().length;
        await terminal.send("Add a Swedish greeting", adding("hej"), DONE);
        await terminal.settle(() => terminal.roleRequests().length > calls);
        await other.turn("What does greet.sh do?", read("greet.sh"), { text: "It greets." });
        await terminal.settle();
        prover.waitMs = 0;
        assert.deepEqual([other.mainRequests().length, other.roleRequests().length], [2, 0]);
        expectProved(/^Add a Swedish greeting/);
      } finally {
        await other.close();
      }
    },
    async "a worktree"() {
      const root = join(project.root, ".claude/worktrees/side");
      const loading = { tool: "ToolSearch", input: { query: "select:EnterWorktree" } };
      const entering = { tool: "EnterWorktree", input: { name: "side" } };
      await terminal.turn("In a worktree, add a Czech greeting", loading, entering, adding("ahoj", root), DONE);
      expectProved(/add a Czech greeting/, root);
    },
  };
  try {
    for (const [step, play] of Object.entries(steps)) {
      await play().catch((error) =>
        Promise.reject(new Error(`${step} in ${name}: ${String(error)}\n${terminal.screen()}`)),
      );
      assert.doesNotMatch(terminal.screen(), /reported a problem|hook error|run\.sh/, `${step}:\n${terminal.screen()}`);
    }
    return Object.keys(steps);
  } finally {
    await terminal.close();
  }
}
