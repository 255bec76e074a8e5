// What a team meets over a year, under both ways of getting proofs. They take minutes: set CRUCIBLE_CI_SCENARIOS=1.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { planText, say, verdict } from "../support/forge.ts";
import { WORKFLOW } from "./github.ts";
import { expectRun, GOODBYE, KEY, MODES, OBSTACLE, teamProject } from "./team.ts";

const IS_SKIPPED = Boolean(OBSTACLE) || !process.env.CRUCIBLE_CI_SCENARIOS;
const ARCHIVE = ".crucible/ci/crucible.tgz";

function proverOf(claim, run, stdout, more = "", amendments = []) {
  const criteria = `criteria:\n  - { id: C, claim: ${claim}, kind: change, run: ${run}, expect: { stdout: ${stdout} } }\n`;
  return say({ summary: "One criterion", plan: planText(criteria + more), amendments });
}
const COUNTING = { files: { "count.sh": "echo 3\n" }, prover: proverOf("It counts", "sh count.sh", "'3'") };

async function openGoodbye(team, options = {}) {
  team.branch("topic");
  await team.work(GOODBYE);
  return team.github.pullRequest(options);
}

function changeTrunk(team, change) {
  const branch = team.git("branch", "--show-current");
  team.branch("trunk");
  change();
  team.commit("Change the trunk");
  team.github.forceOnto("main");
  team.git("switch", "-q", branch);
}

describe.skipIf(IS_SKIPPED).each(MODES)("%s", (mode) => {
  const inCi = mode === "judged in CI";

  it("is adopted by a pull request, and then judges one that is older", async () => {
    const team = await teamProject(mode, { isSetUp: false, files: { ".prettierrc": "{}\n" } });
    team.branch("older");
    team.write(GOODBYE);
    team.commit();
    const older = team.github.pullRequest();
    team.branch("adopt");
    await team.setUp();
    expect(() => team.git("push", "origin", "adopt:main")).toThrow(/protected/);
    const adoption = team.github.pullRequest();
    team.write({ "smuggled.sh": "echo 1\n" });
    team.commit();
    expectRun(await adoption.push(), 2, "smuggled.sh", inCi ? "on its own first" : "crucible prove");
    team.git("reset", "-q", "--hard", "HEAD~1");
    expectRun(await adoption.push(), 0, "only sets Crucible up");
    expect(team.newCalls()).toBe(0);
    adoption.merge({ squash: true });

    team.git("switch", "-q", "older");
    const run = await older.push();
    if (inCi) return expectRun(run, 0, "It says goodbye", "sh greet.sh you");
    expectRun(run, 2, "git merge origin/main", "crucible prove --base origin/main");
    team.git("merge", "-q", "--no-edit", "origin/main");
    await team.prove("--base", "origin/main");
    expectRun(await older.push(), 0, "It says goodbye");
  });

  it("is upgraded by a pull request from the workflow of 0.2", async () => {
    const team = await teamProject(mode, { isSetUp: false });
    // CRUCIBLE_0_2 names the CLI of that release. Without it, an archive that lacks the command stands in.
    team.configure({});
    if (process.env.CRUCIBLE_0_2) {
      team.git("-c", `alias.old=!node ${process.env.CRUCIBLE_0_2}`, "old", "setup", "--ci", "github");
    } else {
      team.write({ [WORKFLOW]: `# ${ARCHIVE}\n# crucible verify --base\n`, [ARCHIVE]: gzipSync("older") });
    }
    team.commit();
    team.github.forceOnto("main");
    team.branch("upgrade");
    await expect(team.setUp()).rejects.toThrow(/Add --force/);
    await team.setUp("--force");
    const upgrade = team.github.pullRequest();
    expectRun(await upgrade.push(), 0, "only sets Crucible up");
    upgrade.merge();
    expectRun(await (await openGoodbye(team)).push(), 0, "It says goodbye");
  });

  it.each([{ isFork: true }, { author: "dependabot[bot]" }])("tells %o, who has no key, a way on", async (from) => {
    const team = await teamProject(mode);
    team.branch("topic");
    team.write(GOODBYE);
    team.commit();
    const pr = team.github.pullRequest(from);
    const remedy = from.isFork ? "push it to the repository" : "Dependabot has secrets of its own";
    expectRun(await pr.push(), 2, "greet.sh", "sh greet.sh you", inCi ? remedy : "crucible prove --base origin/main");
    expect(team.newCalls()).toBe(0);
    expect(pr.comments()).toHaveLength(from.isFork ? 0 : 1);
    if (!inCi) await team.prove("--base", "origin/main");
    else team.github.settings.dependabotSecrets = { ANTHROPIC_API_KEY: KEY };
    const mended = inCi && from.isFork ? team.github.pullRequest() : pr;
    expectRun(await mended.push(), 0, "It says goodbye");
  });

  it("judges a stacked pull request again when it is given another base", async () => {
    const team = await teamProject(mode);
    const lower = await openGoodbye(team);
    expectRun(await lower.push(), 0);
    team.branch("upper", "topic");
    team.agent.cast({ prover: COUNTING.prover });
    await team.work(COUNTING.files);
    const upper = team.github.pullRequest({ title: "Count", base: "topic" });
    const stacked = await upper.push();
    expectRun(stacked, 0, "It counts");
    expect(stacked.summary).not.toMatch(/It says goodbye.*fail/);

    lower.merge();
    expect((await lower.edit({ body: "Merged now." })).jobs).toEqual({
      verify: { result: "skipped" },
      comment: { result: "skipped" },
    });
    team.newCalls();
    expectRun(await upper.edit({ base: "main" }), 0, "It counts");
    expect(team.newCalls()).toBe(0);

    team.git("push", "-q", "origin", "origin/main^1:refs/heads/stable");
    team.agent.cast({ prover: proverOf("It says goodbye", "sh greet.sh", "goodbye") });
    expectRun(await upper.edit({ base: "stable" }), 0, "It counts", "It says goodbye");
    expect(team.newCalls()).toBe(inCi ? 2 : 0);
  });

  it("runs the checks in a merge queue, and no agent", async () => {
    const team = await teamProject(mode, {
      config: { checks: { names: "! grep -qf banned.txt greet.sh" } },
      files: { "banned.txt": "damn\n" },
    });
    const pr = await openGoodbye(team);
    expectRun(await pr.push(), 0);
    changeTrunk(team, () => team.write({ "theirs.txt": "Unproved, but the trunk's.\n" }));
    team.newCalls();
    const queued = await pr.enqueue();
    expectRun(queued, 0, "banned.txt");
    expect(queued.log).toContain("A merge queue runs the checks alone");
    expect(queued.summary.includes("It says goodbye")).toBe(!inCi);
    changeTrunk(team, () => team.write({ "banned.txt": "goodbye\n" }));
    expectRun(await pr.enqueue(), 2, "A check fails on this code");
    expect(team.newCalls()).toBe(0);
  });

  it("passes a release from develop, in which one change replaced another", async () => {
    const team = await teamProject(mode);
    team.git("push", "-q", "origin", "main:develop");
    team.git("remote", "set-head", "origin", "develop");
    for (const word of ["goodbye", "farewell"]) {
      team.git("fetch", "-q");
      team.branch(word, "origin/develop");
      team.agent.cast({ prover: proverOf(`It says ${word}`, "sh greet.sh", word) });
      await team.work({ "greet.sh": `echo ${word} "$1"\n` });
      const pr = team.github.pullRequest({ base: "develop" });
      expectRun(await pr.push(), 0);
      pr.merge();
    }
    team.branch("develop", "origin/develop");
    team.newCalls();
    expectRun(await team.github.pullRequest({ title: "Release" }).push(), 0, "It says farewell");
    expect(team.newCalls()).toBe(inCi ? 2 : 0);
  });

  it("fails on a red trunk whose failure cannot be read, until the pull request accepts that", async () => {
    const team = await teamProject(mode, {
      config: { checks: { lint: "test -f NOTICE" } },
      files: { NOTICE: "Ours.\n" },
    });
    const pr = await openGoodbye(team);
    changeTrunk(team, () => team.git("rm", "-q", "NOTICE"));
    team.git("rebase", "-q", "origin/main");
    const red = await pr.push();
    expectRun(red, inCi ? 3 : 2, "allowFailures");
    expect(red.summary).not.toContain("crucible approve");
    team.reconfigure({ checks: { lint: { run: "test -f NOTICE", allowFailures: true } } });
    team.agent.cast({ prover: proverOf("It says goodbye", "sh greet.sh", "goodbye") });
    await team.work({}, "--base", "origin/main");
    expectRun(await pr.push(), 0, "both before and after");
  });

  it("passes on a red trunk whose failing tests have names, and says so", async () => {
    const tap = 'echo "TAP version 13"; echo "ok 1 - greets"; echo "not ok 2 - old fault"; echo 1..2; exit 1\n';
    const team = await teamProject(mode, { config: { checks: { suite: "sh suite.sh" } }, files: { "suite.sh": tap } });
    team.branch("topic");
    await team.work(GOODBYE, "--yes");
    expectRun(await team.github.pullRequest().push(), 0, "old fault");
  });

  it("holds a branch to a check that it dropped, or that is newer than the branch", async () => {
    const team = await teamProject(mode);
    team.branch("topic");
    team.reconfigure({ checks: {} });
    team.write({ "greet.sh": "echo goodbye world\n" });
    team.commit();
    const pr = team.github.pullRequest();
    expectRun(await pr.push(), 2, "sh greet.sh you");

    team.branch("topic");
    await team.work(GOODBYE);
    changeTrunk(team, () => team.reconfigure({ checks: { words: "! grep goodbye greet.sh" } }));
    expectRun(await pr.push(), 2, "grep goodbye");
  });

  it("installs the project's stack, and counts nothing that this writes as part of the change", async () => {
    const scripts = { postinstall: "echo Pat > installed && echo changed >> NOTES" };
    const files = { "package.json": JSON.stringify({ scripts }), NOTES: "Ours.\n" };
    const team = await teamProject(mode, {
      files,
      variables: { npm_config_offline: "true", npm_config_update_notifier: "false" },
    });
    const run = await (await openGoodbye(team)).push();
    expectRun(run, 0);
    expect(run.log).toMatch(/npm install: exit 0[^]*postinstall/);
    expect(run.artifact["report.html"]).not.toMatch(/package-lock|NOTES/);
  });

  it("says that a push has no report when the job fails before Crucible runs", async () => {
    const team = await teamProject(mode);
    const pr = await openGoodbye(team);
    expectRun(await pr.push(), 0);
    team.write({ [WORKFLOW]: team.read(WORKFLOW).replace("fetch-depth: 0", "fetch-depth: 1") });
    team.commit();
    expect((await pr.push()).jobs.verify.result).toBe("failure");
    expect(pr.comments().map(({ body }) => body)).toEqual([expect.stringContaining("no report on this push")]);
  });
});

describe.skipIf(IS_SKIPPED)("where CI judges", () => {
  const blockers = [{ severity: "major", summary: "Nobody asked for that", citation: "greet.sh:1" }];
  const NEEDS_A_REASON = `if grep -q 'That is intended' "$BRIEF"; then\n${verdict("APPROVE")}else\n${verdict("BLOCK", { blockers })}fi`;

  it("changes no verdict in a rerun, and takes an edited description for the author's word", async () => {
    const team = await teamProject("judged in CI", { roles: { "oracle-auditor-3": NEEDS_A_REASON } });
    const pr = await openGoodbye(team);
    expectRun(await pr.push(), 2);
    team.newCalls();
    expectRun(await pr.rerun(), 2, "Nobody asked for that");
    team.git("commit", "-q", "--allow-empty", "-m", "That is intended, says a commit");
    expectRun(await pr.push(), 2, "Nobody asked for that");
    expect(team.newCalls()).toBe(0);
    expectRun(await pr.edit({ body: "That is intended." }), 0);
    expect(team.newCalls()).toBe(2);
    expectRun(await pr.rerun(), 0);
    expectRun(await pr.edit({ title: "Take leave" }), 0);
    expect(team.newCalls()).toBe(0);
  });

  it("lets the description retire a claim that the trunk has made untrue", async () => {
    const roles = { prover: proverOf("It says goodbye to Pat", "sh greet.sh $(cat name)", "goodbye Pat") };
    const team = await teamProject("judged in CI", { roles, files: { name: "Pat\n" } });
    const pr = await openGoodbye(team);
    expectRun(await pr.push(), 0);
    changeTrunk(team, () => team.write({ name: "Sam\n" }));
    team.git("rebase", "-q", "origin/main");
    team.newCalls();
    expectRun(await pr.push(), 2, "It says goodbye to Pat", "say why in the description");
    expect(team.newCalls()).toBe(0);
    const amendments = [{ subject: "C", reason: "The name has changed" }];
    const criteria =
      "criteria:\n  - { id: C, claim: It says goodbye, kind: change, run: sh greet.sh, expect: { stdout: goodbye } }\n";
    team.agent.cast({ prover: say({ summary: "Amended", plan: planText(criteria), amendments }) });
    expectRun(await pr.edit({ body: "The trunk renamed Pat." }), 0);
  });

  it("judges anew when the cache is spoilt, and goes on from a halt", async () => {
    const team = await teamProject("judged in CI", {
      roles: { "oracle-auditor-3": "echo 'Out of quota' >&2; exit 1" },
    });
    const pr = await openGoodbye(team);
    expectRun(await pr.push(), 3, "quota", "run the job again");
    team.newCalls();
    team.agent.cast({ "oracle-auditor-3": verdict("APPROVE") });
    expectRun(await pr.rerun(), 0);
    expect(team.newCalls()).toBe(1);

    for (const key of readdirSync(pr.caches)) {
      const file = join(pr.caches, key, "evidence.tgz");
      const bytes = readFileSync(file);
      bytes[bytes.length >> 1] ^= 1;
      writeFileSync(file, bytes);
    }
    team.agent.cast({ "oracle-auditor-3": NEEDS_A_REASON });
    const run = await pr.rerun();
    expectRun(run, 2, "Nobody asked for that");
    expect(run.log).toContain("could not be read");
  });

  it("pays only for the difference after a forced push has taken the proved commit away", async () => {
    const team = await teamProject("judged in CI", { files: { "README.md": "One.\n" } });
    team.write({ "README.md": "One.\nTwo.\n" });
    const pr = await openGoodbye(team);
    expectRun(await pr.push(), 0);
    team.write({ "README.md": "One.\nTwo.\nThree.\n" });
    team.git("commit", "-qa", "--amend", "--no-edit");
    team.newCalls();
    expectRun(await pr.push(), 0);
    expect(team.newCalls()).toBe(1);
    expect(team.agent.brief("oracle-auditor-3")).toMatch(/ Two\.\n.*\+Three\./);
  });
});

describe.skipIf(IS_SKIPPED)("where proofs are committed", () => {
  it("fails a proof that the trunk has made untrue, or that was edited", async () => {
    const roles = { prover: proverOf("It says goodbye to Pat", "sh greet.sh $(cat name)", "goodbye Pat") };
    const team = await teamProject("committed proofs", { roles, files: { name: "Pat\n" } });
    const pr = await openGoodbye(team);
    changeTrunk(team, () => team.write({ name: "Sam\n" }));
    team.git("rebase", "-q", "origin/main");
    expectRun(await pr.push(), 2, "It says goodbye to Pat", "goodbye Sam", "crucible prove");

    team.git("reset", "-q", "--hard", "ORIG_HEAD");
    const proof = team.git("ls-files", "evidence/proofs/*.proof");
    team.write({ [proof]: team.read(proof).replaceAll("goodbye Pat", "goodbye") });
    team.commit();
    expectRun(await pr.push(), 2, "DAMAGED", "Restore it from git");
    team.git("revert", "--no-edit", "HEAD");
    expectRun(await pr.push(), 0);
  });

  it("does not count a proof that was made under a looser config", async () => {
    const team = await teamProject("committed proofs");
    team.branch("topic");
    team.reconfigure({ assurance: "mechanical", agents: { default: "builtin" } });
    await team.work(GOODBYE, "--plan", team.plan());
    const pr = team.github.pullRequest();
    expectRun(await pr.push(), 2, "Take the config from origin/main");
    team.git("checkout", "origin/main", "--", ".crucible/config.json");
    await team.prove("--base", "origin/main");
    expectRun(await pr.push(), 0);
  });

  it("gives the key to no agent line or plan that came with a committed run", async () => {
    const team = await teamProject("committed proofs", { files: { "notes.txt": "1\n2\n3\n4\n5\n6\n7\n8\n9\n" } });
    changeTrunk(team, () =>
      team.write({
        [WORKFLOW]: team
          .read(WORKFLOW)
          .replace(/ +run: crucible ci.*\n/, `$&        env: { ANTHROPIC_API_KEY: ${KEY} }\n`),
      }),
    );
    const seen = join(team.outside, "seen");
    const spy = team.agent.backend.replace("cmd:", () => `cmd:echo "$GITHUB_REPOSITORY" >> ${seen}; `);
    team.branch("topic");
    team.agent.cast({
      prover: proverOf("It says goodbye", "sh greet.sh; env", "goodbye", "needs: [ANTHROPIC_API_KEY]\n"),
    });
    await team.work({ ...GOODBYE, "notes.txt": "one\n2\n3\n4\n5\n6\n7\n8\n9\n" }, "--agent", spy);
    team.git("add", "-f", "evidence");
    team.commit();
    changeTrunk(team, () => team.write({ "notes.txt": "uno\n2\n3\n4\n5\n6\n7\n8\n9\n" }));
    team.git("merge", "-q", "--no-edit", "-X", "ours", "origin/main");
    team.agent.cast({
      prover: proverOf("It says goodbye", "sh greet.sh; env", "goodbye", "", [
        { subject: "needs", reason: "CI has none" },
      ]),
    });
    const pr = team.github.pullRequest();
    const run = await pr.push();
    expect(run.log).toContain("Run 2");
    expect(readFileSync(seen, "utf8")).not.toContain("example/shop");
    const cached = gunzipSync(readFileSync(join(pr.caches, readdirSync(pr.caches)[0], "evidence.tgz"))).toString();
    expect(cached).not.toContain("ANTHROPIC_API_KEY=");
    expectRun(run, 0);
  });
});
