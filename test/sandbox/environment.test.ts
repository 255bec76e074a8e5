import { describe, expect, it } from "vitest";
import { withoutCredentials } from "../../src/sandbox/environment.ts";
import { lacksNetwork } from "../../src/sandbox/network-failure.ts";
import { writeFiles } from "../support/project.ts";
import { frozenProject, KINDS } from "./support.ts";

describe.each(KINDS)("with the sandbox %s", (kind) => {
  it("gives a check, its parent and its prepare no agent's or CI credential that needs does not name", async ({
    skip,
  }) => {
    const { run } = await frozenProject(kind, skip);
    Object.assign(process.env, { ANTHROPIC_API_KEY: "a1", GITHUB_TOKEN: "g1", OPENAI_API_KEY: "o1", SHOP_KEY: "s1" });
    const plan = { needs: ["OPENAI_API_KEY"], prepare: 'env > "$SCRATCH/env"' };
    const all = "{ env; cat $SCRATCH/env; tr '\\0' '\\n' < /proc/$PPID/environ || true; }";
    expect(await run(`${all} | grep -E '=[agos]1$' | sort -u`, { plan })).toBe("OPENAI_API_KEY=o1\nSHOP_KEY=s1");
  });
});

it("takes a cloud's credentials for an agent's only where the agent uses that cloud", () => {
  const keys = { AWS_SECRET_ACCESS_KEY: "x", CLAUDE_CODE_OAUTH_TOKEN: "x", CI_JOB_TOKEN: "x", GITHUB_ACTIONS: "true" };
  expect(Object.keys(withoutCredentials(keys, []))).toEqual(["AWS_SECRET_ACCESS_KEY", "GITHUB_ACTIONS"]);
  expect(withoutCredentials({ ...keys, CLAUDE_CODE_USE_BEDROCK: "1" }, [])).not.toHaveProperty("AWS_SECRET_ACCESS_KEY");
});

it("lets a check commit and tag for a user who signs, and keeps their other settings", async ({ skip }) => {
  const { run, home } = await frozenProject("overlay", skip);
  const signing =
    "[commit]\ngpgSign = yes\n[tag]\ngpgSign = true\n[gpg]\nformat = ssh\n[user]\nsigningKey = ~/.ssh/id\n";
  writeFiles(home, { ".gitconfig": signing, ".ssh/id": "key" });
  Object.assign(process.env, { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "a.b", GIT_CONFIG_VALUE_0: "kept" });
  const line = 'cd "$SCRATCH"; git init -q; git commit -q --allow-empty -m x; git tag -m x v1; git config a.b';
  expect(await run(line)).toBe("kept");
});

it("keeps a compiler's cache from one pass to the next where the user's own is read-only", async ({ skip }) => {
  const { run } = await frozenProject("bind", skip);
  await run('mkdir -p "$GOCACHE"; echo compiled > "$GOCACHE/entry"');
  expect(await run('cat "$GOCACHE/entry"')).toBe("compiled");
});

it("gives Gradle a home that it can lock, with the user's settings and downloads", async ({ skip }) => {
  const { run, home } = await frozenProject("bind", skip);
  const release = "wrapper/dists/gradle-9-bin/abc";
  const names = ["gradle.properties", `${release}/gradle-9/bin/gradle`, `${release}/a.zip.lck`, "caches/modules-2/jar"];
  writeFiles(`${home}/.gradle`, Object.fromEntries(names.map((name, index) => [name, String(index)])));
  const line = `cd "$GRADLE_USER_HOME"; mkdir native caches; : > ${release}/a.zip.lck
    cat ${names[0]} ${names[1]} "$GRADLE_RO_DEP_CACHE/modules-2/jar"`;
  expect(await run(line)).toBe("013");
});

it.each([
  ["Error: connect ECONNREFUSED 127.0.0.1:5432", true],
  ["socket.gaierror: [Errno -3] Temporary failure in name resolution", true],
  ["curl: (6) Could not resolve host: example.com", true],
  ["dial tcp 127.0.0.1:6379: connect: connection refused", true],
  ["Cannot connect to the Docker daemon at unix:///var/run/docker.sock", true],
  ["AssertionError: expected 2 to equal 3", false],
  ["bash: line 1: jest: command not found", false],
  ["Could not resolve './network.js' from src/a.js", false],
])("knows whether %j is for want of the network", (output, isSo) => expect(lacksNetwork(output)).toBe(isSo));
