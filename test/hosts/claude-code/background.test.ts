// CRUCIBLE_SESSIONS=1 plays every situation. CRUCIBLE_ROLE_SECONDS=30 also makes every wait a real one.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { readCheckout } from "../../../src/session/checkout.ts";
import { expectNoProcess, planText } from "../../support/forge.ts";
import { createProject } from "../../support/project.ts";
import { adding, DONE, gate, greetingsIn } from "./background.ts";
import { bash, read, write } from "./model.ts";

const hasTmux = spawnSync("tmux", ["-V"]).status === 0;
const COMPLETE = "crucible: COMPLETE";
const REFUSED = "not complete. REFUSED";

async function greetings(config = {}) {
  const project = createProject({ "greet.sh": 'echo hello "$1"\n', ".gitignore": "node_modules\n" });
  project.write({ ".crucible/config.json": JSON.stringify(config) });
  await project.crucible(["enable"]);
  project.commit("Switch Crucible on");
  return greetingsIn(project, { roleSeconds: Number(process.env.CRUCIBLE_ROLE_SECONDS ?? 0), onOpen: onTestFinished });
}

/** A step that the model gives only once `held` is opened. */
const after = (held, step) => held.opened.then(() => step);

describe.runIf(hasTmux)("in the interactive claude, which needs tmux", () => {
  it("quick turns end at once, and cost one proof of two calls", async () => {
    const project = await greetings();
    const session = await project.open();
    const words = ["hi", "hola", "ciao", "hej", "ahoj"];
    for (const word of words) await session.play(`Add ${word}.sh`, adding(word), DONE);
    expect([session.times("A proof will follow"), session.roleRequests().length]).toEqual([5, 0]);
    await session.hurry();
    await session.shows(COMPLETE);
    expect(project.report().msc.map(({ id }) => id)).toEqual(words);
    expect([session.roleRequests().length, session.mainRequests().length]).toEqual([2, 10]);
    expect(session.history()).toMatch(/Cost: 2 agent calls, \$0\.0*[1-9]/);
    // An open turn would make whatever the user edits next the agent's work.
    expect(readCheckout(project.root).sessions.filter(({ turn }) => turn)).toEqual([]);
  });

  const kills = Math.ceil(Number(process.env.CRUCIBLE_KILLS ?? 0) / 10);
  it.runIf(kills > 0)(
    "a proof that is killed is reported, and then completes",
    { timeout: 120_000 * kills },
    async () => {
      const project = await greetings();
      const session = await project.open();
      for (const [round, ms] of fc.sample(fc.noBias(fc.nat(400)), { seed: 1, numRuns: kills }).entries()) {
        const word = `word${round}`;
        const release = await session.intoProof(`Add ${word}.sh`, adding(word), DONE);
        const { pid } = project.stored().proof;
        release();
        await setTimeout(ms);
        process.kill(pid, "SIGKILL");
        await session.until((shown) => shown.includes("/crucible:prove"));
        await session.play("/crucible:prove");
        await session.until(() => project.stored().state === "clean");
        expect(project.report()).toMatchObject({ overall: "COMPLETE", msc: [{ id: word }] });
        expect((await project.crucible(["verify"])).exitCode).toBe(0);
        await session.play("/clear");
      }
    },
  );

  it("a refusal wakes the agent, which mends the work, and a draft survives", async () => {
    const project = await greetings();
    const session = await project.open();
    const release = await session.intoProof("Add hi.sh", adding("hi", "bye"), DONE);
    await session.until((shown) => /crucible: .*prover.* · \d+s/i.test(shown));
    // The host takes no answer to a permission dialog while there is a draft.
    session.press("BTab");
    session.draft("half a thought");
    session.steps.push(adding("hi"), DONE);
    release();
    await session.shows("Refused, and sent back to the agent");
    await session.settle();
    expect(session.heard[2]).toContain("The work is REFUSED");
    await session.hurry();
    await session.shows(COMPLETE);
    expect(session.screen()).toContain("half a thought");
    expect([project.report().task, session.roleRequests().length]).toEqual(["Add hi.sh", 2]);
  });
});

describe.runIf(hasTmux && process.env.CRUCIBLE_SESSIONS)("in the interactive claude, with CRUCIBLE_SESSIONS", () => {
  it("a long second task does not delay the first one's verdict, and its roles read only the first one's files", async () => {
    const project = await greetings();
    const session = await project.open();
    const long = gate();
    await session.play("Add hi.sh", adding("hi"), DONE);
    await session.send("Add hola.sh", write("hi.sh", "half made\n"), after(long, adding("hi")), adding("hola"), DONE);
    await session.settle(() => session.times(COMPLETE) === 1);
    expect(project.report().task).toBe("Add hi.sh");
    long.open();
    await session.settle();
    await session.hurry();
    await session.shows(COMPLETE, 2);
    expect(project.report().task).toMatch(/^Add hola\.sh/);
    expect((await project.crucible(["verify"])).exitCode).toBe(0);
  });

  it("a message typed during a command joins its task, and one that is still queued does not", async () => {
    const project = await greetings({ background: false });
    const session = await project.open();
    const last = gate();
    await session.send("Add hi.sh", bash("sleep 4; echo 'echo hi' > hi.sh"), after(last, DONE), adding("hola"), DONE);
    await session.settle(() => session.dialogs.length > 0);
    await session.send("and keep it small");
    await session.until(() => session.heard.length === 2);
    await session.send("Add hola.sh");
    await setTimeout(2000);
    last.open();
    await session.settle(() => session.times("Crucible: COMPLETE") === 2);
    expect(project.prover.briefs[0]).toContain("keep it small");
    expect(project.prover.briefs[0]).not.toContain("hola");
    expect(project.report().task).toMatch(/^Add hola\.sh/);
  });

  it("a refusal of files that have moved on joins the next request, and the next proof takes it in", async () => {
    const project = await greetings();
    const session = await project.open();
    const release = await session.intoProof("Add hi.sh", adding("hi", "bye"), DONE);
    await session.play("Add hola.sh", adding("hola"), DONE);
    release();
    await session.shows(REFUSED);
    await session.play("Anything else?", adding("hi"), DONE);
    expect([session.heard.length, session.heard[4]]).toEqual([6, expect.stringContaining("was REFUSED")]);
    await session.hurry();
    await session.shows(COMPLETE);
    expect(project.report().task).toMatch(/Add hi\.sh.*Add hola\.sh/s);
    expect((await project.crucible(["verify"])).exitCode).toBe(0);
  });

  it("Esc spares the proof, which goes on with the user's next message, and leaves the turn's work for later", async () => {
    const project = await greetings();
    const session = await project.open();
    const release = await session.intoProof("Add hi.sh", adding("hi"), DONE);
    await session.send("Add hola.sh", adding("hola"), { hang: true });
    await session.settle(() => session.heard.length === 4);
    session.press("Escape");
    await session.shows("The turn was cut short");
    release();
    await session.shows("waits for your next message");
    await session.play("That will do", DONE);
    await session.shows(COMPLETE);
    await session.hurry();
    await session.shows(COMPLETE, 2);
    expect(project.report().task).toMatch(/^Add hola\.sh.*That will do/s);
  });

  it("/clear keeps the proof, whose refusal wakes nobody", async () => {
    const project = await greetings();
    const session = await project.open();
    const release = await session.intoProof("Add hi.sh", adding("hi", "bye"), DONE);
    await session.send("/clear");
    await session.shows("An earlier session left work");
    release();
    await session.shows(REFUSED);
    await setTimeout(2000);
    expect(session.heard).toHaveLength(2);
    await session.play("Mend it", adding("hi"), DONE);
    expect(session.heard[2]).toContain("was REFUSED");
    await session.hurry();
    await session.shows(COMPLETE);
    expect(project.report().task).toMatch(/Add hi\.sh.*Mend it/s);
  });

  it.each(["/exit", "kill -9"])(
    "after %s in mid-proof, the next session says so, proves, and wakes nobody",
    async (how) => {
      const project = await greetings();
      const first = await project.open();
      const release = await first.intoProof("Add hi.sh", adding("hi", how === "/exit" ? "hi" : "bye"), DONE);
      if (how === "/exit") {
        await first.send(how);
        await first.until((shown) => /exit anyway|enter to (?:confirm|select)/i.test(shown));
        first.press("Enter");
      } else process.kill(Number(first.pid), "SIGKILL");
      await expectNoProcess(project);
      release();
      const second = await project.open();
      await second.shows("An earlier session left work");
      await second.shows(how === "/exit" ? COMPLETE : REFUSED);
      await setTimeout(2000);
      expect([project.report().task, project.runs().length, second.heard]).toEqual(["Add hi.sh", 1, []]);
    },
  );

  it.each(
    Object.entries({
      "editing by hand": "echo mine > notes.txt; echo 'echo broken' > hi.sh",
      installing: "mkdir -p node_modules/pad; echo 1 > node_modules/pad/index.js",
      committing: "git add -A; git commit -qm hi",
      pulling: "git clone -q . ../c; (cd ../c; echo a > a.txt; git add .; git commit -qm a); git pull -q ../c main",
      "switching branch": "git checkout -qb side; git add -A; git commit -qm hi; git checkout -q main",
      stashing: "git stash -qu -- hi.sh",
    }),
  )("%s in mid-proof changes no verdict, and starts no other proof", async (_, line) => {
    const project = await greetings();
    const session = await project.open();
    const release = await session.intoProof("Add hi.sh", adding("hi"), DONE);
    expect(spawnSync("sh", ["-ec", line], { cwd: project.root, env: project.env }).status).toBe(0);
    await setTimeout(4000);
    await session.play("Is it built?", bash("touch -c greet.sh"), DONE);
    release();
    await session.shows(COMPLETE);
    expect([project.stored().state, session.roleRequests().length]).toEqual(["clean", 2]);
  });

  it("two sessions in one checkout share one proof of both requests", async () => {
    const project = await greetings();
    const [first, second] = [await project.open(), await project.open()];
    const long = gate();
    await first.send("Add hi.sh", adding("hi"), after(long, DONE));
    await first.settle(() => first.heard.length === 2);
    await second.play("Add hola.sh", adding("hola"), DONE);
    await second.shows("still at work here");
    long.open();
    await first.settle();
    await first.hurry();
    await first.shows(COMPLETE);
    expect([project.report().msc.length, project.runs().length]).toEqual([2, 1]);
  });

  it("claude --worktree has a proof of its own, and leaves the main checkout's alone", async () => {
    const project = await greetings();
    const root = join(project.root, ".claude/worktrees/side");
    const main = await project.open();
    const release = await main.intoProof("Add hi.sh", adding("hi"), DONE);
    const side = await project.open({ flags: ["--worktree", "side"] }, root);
    await side.play("Add hola.sh", adding("hola", "hola", root), DONE);
    await side.hurry();
    release();
    await Promise.all([main.shows(COMPLETE), side.shows(COMPLETE)]);
    expect([project.report().task, project.report(root).task]).toEqual(["Add hi.sh", "Add hola.sh"]);
    expect((await project.crucible(["verify"])).exitCode).toBe(0);
  });

  it("a debug line that is added and removed stops its proof, and leaves no verdict", async () => {
    const project = await greetings();
    const session = await project.open();
    await session.intoProof("Add a debug line", read("greet.sh"), bash("echo 'echo DEBUG' >> greet.sh"), DONE);
    await session.play("Remove it again", bash("git checkout greet.sh"), DONE);
    await session.shows("nothing to prove");
    expect([project.stored().state, session.roleRequests().length]).toEqual(["clean", 1]);
    expect((await project.crucible(["status"])).all).not.toMatch(/HALTED|REFUSED/);
  });

  it('"that is intended" and /crucible:prove lift a wrong refusal', async () => {
    const project = await greetings();
    const session = await project.open();
    await session.play("Add hi.sh", adding("hi", "bye"), DONE);
    session.steps.push({ text: "I think that bye is right." });
    await session.hurry();
    await session.shows("I think that bye is right");
    await session.play("That is intended", DONE);
    expect(session.roleRequests()).toHaveLength(1);
    const criterion = "{ id: hi, claim: It says bye, kind: change, run: sh hi.sh, expect: { stdout: bye } }";
    const amendments = [{ subject: "hi", reason: "The user says that bye is intended" }];
    project.prover.reply = {
      summary: "As the user wants",
      plan: planText(`criteria:\n  - ${criterion}\n`),
      amendments,
    };
    await session.send("/crucible:prove");
    await session.shows("COMPLETE  ");
    expect(project.prover.briefs.at(-1)).toContain("That is intended");
  });

  it("/crucible:pause halts a proof, and a push waits for one", async () => {
    const project = await greetings();
    project.git("init", "-q", "--bare", "../remote");
    project.git("remote", "add", "origin", "../remote");
    project.git("push", "-qu", "origin", "main");
    const session = await project.open();
    const release = await session.intoProof("Add hi.sh", adding("hi"), DONE);
    await session.send("Ship it", bash("git add -A && git commit -qm hi"), bash("git push -q"), DONE);
    await session.settle(() => session.heard.length === 4);
    await setTimeout(3000);
    expect(project.git("rev-parse", "origin/main")).not.toBe(project.git("rev-parse", "HEAD"));
    release();
    await session.until((shown) => /Do you want to/.test(shown));
    await session.settle();
    await session.shows("Ship it[^]*Done");
    expect(project.git("rev-parse", "origin/main"), session.heard[4]).toBe(project.git("rev-parse", "HEAD"));
    expect(session.roleRequests()).toHaveLength(2);

    await session.intoProof("Add hola.sh", adding("hola"), DONE);
    await session.send("/crucible:pause");
    await session.until(() => project.report().overall === "HALTED");
    expect(project.stored().state).toBe("postponed");
  });

  it("/crucible:prove in mid-proof waits for it, and the agent hears of the refusal once", async () => {
    const project = await greetings();
    const session = await project.open();
    const release = await session.intoProof("Add hi.sh", adding("hi", "bye"), DONE);
    await session.send("/crucible:prove", adding("hi"), DONE);
    await setTimeout(3000);
    release();
    await session.settle();
    await session.hurry();
    await session.shows(COMPLETE);
    expect(session.heard.map((text) => text.includes("is REFUSED"))).toEqual([false, false, true, false]);
  });

  it.each(["disable", "abandon"])("/crucible:%s stops a proof", async (command) => {
    const project = await greetings();
    const session = await project.open();
    await session.intoProof("Add hi.sh", adding("hi"), DONE);
    await session.send(`/crucible:${command}`);
    await session.until(() => project.stored().state === (command === "disable" ? "interrupted" : "clean"));
    await session.until((shown) => !/Crucible prover|prover ·/.test(shown));
    expect(session.roleRequests()).toHaveLength(1);
  });

  it("a session that enters a worktree takes its task along, and leaves none of it behind", async () => {
    const project = await greetings();
    const root = join(project.root, ".claude/worktrees/side");
    const session = await project.open({}, root);
    const loading = { tool: "ToolSearch", input: { query: "select:EnterWorktree" } };
    await session.play(
      "Add hi.sh",
      loading,
      { tool: "EnterWorktree", input: { name: "side" } },
      adding("hi", "hi", root),
      DONE,
    );
    await session.hurry();
    await session.shows(COMPLETE);
    expect([project.report(root).task, readCheckout(project.root).conversation]).toEqual(["Add hi.sh", []]);
  });

  it("consent is asked for once the user has no draft, and Enter alone does not give it", async () => {
    const project = await greetings();
    const criterion = "{ id: hi, claim: It says hi, kind: change, run: sh hi.sh, expect: { stdout: hi } }";
    project.prover.reply = { summary: "Online", plan: planText(`network: true\ncriteria:\n  - ${criterion}\n`) };
    const session = await project.open({ env: { CRUCIBLE_SANDBOX: "" } });
    const release = await session.intoProof("Add hi.sh", adding("hi"), DONE);
    session.draft("half a thought");
    release();
    await session.until(() => project.stored().state === "consenting");
    await setTimeout(2000);
    expect(session.screen()).not.toContain("Approve?");
    session.press("C-u");
    await session.until((shown) => /❯ 1\. Not now/.test(shown));
    await setTimeout(1000);
    session.press("2");
    await session.shows(COMPLETE);
    expect([session.heard.length, session.roleRequests().length]).toEqual([2, 2]);
  });
});
