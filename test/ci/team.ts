import { existsSync } from "node:fs";
import { expect } from "vitest";
import { findSandbox } from "../../src/checks/find-sandbox.ts";
import { expectExit, forgeProject } from "../support/forge.ts";
import { hostOnGitHub } from "./github.ts";

/** It has no known prefix, so nothing masks it by its shape. */
export const KEY = "planted7Qx2Lm9Vb4Tz8";
export const GOODBYE = { "greet.sh": 'echo goodbye "$1"\n' };
export const MODES = ["judged in CI", "committed proofs"] as const;

const hasTools = ["jq", "curl"].every((program) => existsSync(`/usr/bin/${program}`));
/** Why the workflow cannot run on this machine, if it cannot. */
export const OBSTACLE = hasTools && (await findSandbox()).kind !== "none" ? "" : "it needs jq, curl and a sandbox";

/** A project on GitHub whose scripted agent signs in only with the key. Unless `isSetUp` is false, its trunk has the workflow. */
export async function teamProject(mode, { config = {}, files = {}, roles = {}, isSetUp = true, variables = {} } = {}) {
  const project = forgeProject({ roles, files, commit: false });
  const signIn = '[ -n "$ANTHROPIC_API_KEY" ] || { echo "Not logged in" >&2; exit 1; }; ';
  const agents = { default: project.agent.backend.replace("cmd:", () => `cmd:${signIn}`) };
  const commitsProofs = mode === "committed proofs";
  const settings = { checks: { greets: "sh greet.sh you | grep you" }, agents, ...config };
  const setUp = async (...flags) => {
    project.configure(settings);
    const choice = commitsProofs ? "--commit-proofs" : "--no-commit-proofs";
    expectExit(await project.crucible(["setup", "--ci", "github", choice, ...flags]), 0);
    project.commit("Set Crucible up");
  };
  project.git("add", "-A", "--", ".", ":!.crucible");
  project.git("commit", "-qm", "start");
  project.git("clean", "-qfd");
  if (isSetUp) await setUp();
  const secrets = commitsProofs ? {} : { ANTHROPIC_API_KEY: KEY };
  const github = await hostOnGitHub(project, { secrets, variables });
  const prove = async (...args) => {
    expectExit(await project.crucible(["prove", ...args], { env: { ANTHROPIC_API_KEY: KEY } }), 0);
    project.commit("Prove it");
  };
  let counted = 0;
  return {
    ...project,
    github,
    setUp,
    prove,
    commitsProofs,
    branch: (name, from = "origin/main") => project.git("switch", "-q", "--no-track", "-C", name, from),
    /** Commits a change, and in a team that commits proofs its proof. */
    async work(changes, ...flags) {
      project.write(changes);
      project.commit("Change it");
      if (commitsProofs) await prove(...flags);
    },
    /** Changes some keys of the config. */
    reconfigure: (changes) =>
      project.write({
        ".crucible/config.json": JSON.stringify({ ...JSON.parse(project.read(".crucible/config.json")), ...changes }),
      }),
    /** How many agent calls were made since this was last asked. */
    newCalls() {
      const before = counted;
      counted = project.agent.calls();
      return counted - before;
    },
  };
}

/** Expects the workflow to have ended so, with these words in its summary. */
export function expectRun(run, exitCode, ...phrases) {
  expect(run.exitCode, run.log).toBe(exitCode);
  expect(run.jobs.comment?.result, run.log).not.toBe("failure");
  for (const phrase of phrases) expect(run.summary, run.log).toMatch(phrase);
}
