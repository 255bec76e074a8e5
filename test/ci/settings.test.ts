import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { settingFor } from "../../src/app/ci/base-settings.ts";
import { restoreCache, saveCache, withoutCommittedEvidence } from "../../src/app/ci/cache.ts";
import { readPullRequest } from "../../src/app/ci/pull-request.ts";
import { annotationsOf } from "../../src/views/annotations.ts";
import { openRepository } from "../support/workspace.ts";
import { commandsIn } from "./runner.ts";

const CONFIG = ".crucible/config.json";
const ARCHIVE = ".crucible/ci/crucible.tgz";
const [ABLE, OLDER] = ['{"id":"ci"}', '{"id":"prove"}'].map((manifest) => gzipSync(manifest));
const json = JSON.stringify;

/** A branch `topic` that changes `work`, off a trunk that held `files`. */
async function branchOf(files, work) {
  const repository = await openRepository({ "a.txt": "a\n", ...files });
  repository.git("switch", "-qc", "topic");
  repository.write(work);
  repository.commit();
  const setting = (more = {}) =>
    settingFor(repository.project, { base: "main", baseName: "main", description: "", isInQueue: false, ...more });
  return { ...repository, setting };
}

describe("the event", () => {
  async function read(event, flags = {}) {
    const repository = await openRepository({ "task.md": "From the file" });
    repository.git("update-ref", "refs/remotes/origin/main", "HEAD");
    process.env.GITHUB_EVENT_PATH = join(repository.outside, "event.json");
    writeFileSync(process.env.GITHUB_EVENT_PATH, json(event));
    return readPullRequest(repository.project, flags);
  }
  const repo = { full_name: "example/shop" };
  const opened = (more = {}) => ({
    pull_request: { title: "Add", body: null, base: { ref: "main", sha: "abc", repo }, head: { repo }, ...more },
  });

  it("gives the base, the visible words and who has no secrets", async () => {
    expect(await read(opened({ body: "One<!-- a\nb -->\r\nTwo<!-- c -->" }))).toEqual({
      base: "refs/remotes/origin/main",
      baseName: "origin/main",
      description: "Add\n\nOne\nTwo",
      isInQueue: false,
    });
    expect(await read(opened({ base: { ref: "gone", sha: "abc", repo } }))).toMatchObject({ base: "abc" });
    expect(await read(opened({ base: { ref: "gone" } }))).toMatchObject({ base: "refs/remotes/origin/gone" });
    expect(await read({ merge_group: { base_sha: "abc" } })).toMatchObject({ baseName: "its base" });
    expect(await read(opened({ head: { repo: null } }))).toMatchObject({ from: "fork" });
    expect(await read(opened({ user: { login: "dependabot[bot]" } }))).toMatchObject({ from: "dependabot" });
    expect(await read(opened(), { base: "v1" })).toMatchObject({ base: "v1", baseName: "v1", description: "Add" });
    const queued = await read({ merge_group: { base_sha: "abc", base_ref: "refs/heads/main" } });
    expect(queued).toEqual({ base: "abc", baseName: "origin/main", description: "", isInQueue: true });
  });

  it("may have a description of 70 KB, and must name a base", async () => {
    const body = "x".repeat(70 * 1024 - "Add\n\n".length);
    await expect(read(opened({ body }))).resolves.toBeDefined();
    await expect(read(opened({ body: `${body}x` }))).rejects.toThrow("over the limit");
    await expect(read(opened({ title: 7 }))).rejects.toThrow("pull_request.title: expected string, received number");
    await expect(read({ ref: "refs/heads/main" })).rejects.toThrow("--base origin/main");
  });
});

describe("the settings", () => {
  const strict = { assurance: "independent", checks: { a: { run: "a", needs: ["SHOP"] } } };
  const loose = { assurance: "mechanical", commitProofs: true, prepare: "make", checks: { b: "b" } };

  it("are the base's, with the checks of a branch that is up to date", async () => {
    const work = { [CONFIG]: json(loose), [ARCHIVE]: ABLE, "evidence/proofs/own.proof": "", "a.txt": "b\n" };
    const branch = await branchOf({ [CONFIG]: json(strict), [ARCHIVE]: ABLE }, work);
    const current = await branch.setting();
    expect(current).toMatchObject({ isAdopting: false, lacksSettings: false, codePaths: [CONFIG, "a.txt"] });
    expect(current.ownPaths).toEqual(["evidence/proofs/own.proof"]);
    expect(current.project.config).toMatchObject({ ...loose, assurance: "independent", commitProofs: false });
    expect(current.project.target).toMatchObject({ needs: ["SHOP"], hasKey: false });

    branch.git("switch", "-q", "main");
    branch.write({ [CONFIG]: json({ ...strict, tests: "run" }), "evidence/proofs/theirs.proof": "" });
    branch.commit();
    branch.git("switch", "-q", "topic");
    const behind = await branch.setting();
    expect(behind.lacksSettings).toBe(true);
    expect(behind.project.config).toMatchObject({ ...strict, commitProofs: true });

    branch.git("switch", "-q", "main");
    branch.write({ [CONFIG]: json({ commitProofs: false }) });
    branch.commit();
    branch.git("switch", "-q", "topic");
    expect((await branch.setting()).project.config.commitProofs).toBe(false);
  });

  it.each([
    ["the first config", {}, { [CONFIG]: json(loose) }, true],
    ["a config for a Crucible that has none", { [ARCHIVE]: ABLE }, { [CONFIG]: json(loose) }, true],
    ["a newer Crucible than one with no such job", { [CONFIG]: "{}", [ARCHIVE]: OLDER }, { [ARCHIVE]: ABLE }, true],
    ["the first Crucible, to a project with a config", { [CONFIG]: "{}" }, { [ARCHIVE]: ABLE }, true],
    ["an archive that is no Crucible", { [CONFIG]: "{}" }, { [ARCHIVE]: "junk" }, false],
    ["only code, to a project with no config", {}, { "a.txt": "b\n" }, false],
  ])("keep the key from a branch that brings %s, if it adopts Crucible", async (_, files, work, isAdopting) => {
    const branch = await branchOf(files, work);
    Object.assign(process.env, { ANTHROPIC_API_KEY: "dummy", CRUCIBLE_SANDBOX: "off" });
    if (!isAdopting) await expect(branch.setting()).rejects.toThrow("only in a sandbox");
    expect(await branch.setting({ isInQueue: !isAdopting })).toMatchObject({ isAdopting });
    expect(process.env.ANTHROPIC_API_KEY).toBeUndefined();
  });

  it("must be readable in a branch that brings the first config with its Crucible", async () => {
    const branch = await branchOf({}, { [CONFIG]: json({ newer: true }), [ARCHIVE]: ABLE });
    await expect(branch.setting()).rejects.toThrow("newer");
  });

  it("may hold an unknown key only where the branch also brings its own Crucible", async () => {
    const branch = await branchOf({ [CONFIG]: "{}", [ARCHIVE]: ABLE }, { [CONFIG]: json({ newer: true }) });
    await expect(branch.setting()).rejects.toThrow("cannot be used");
    branch.write({ [ARCHIVE]: gzipSync('{"id":"ci","newer":true}') });
    branch.commit();
    await expect(branch.setting()).resolves.toMatchObject({ isAdopting: false });
    branch.git("rm", "-q", CONFIG);
    symlinkSync("../a.txt", branch.at(CONFIG));
    await expect(branch.setting()).rejects.toThrow("plain committed file");
  });
});

describe("the evidence", () => {
  const committed = ["evidence/proofs/a.proof", "evidence/runs/a/journal.jsonl", ".crucible/state/planted"];
  const others = ["evidence.md", ".crucible/rules/own.md"];
  const files = Object.fromEntries([...committed, ...others].map((path) => [path, "committed"]));

  it.each([
    [false, false, []],
    [true, false, committed.slice(0, 2)],
    [true, true, committed.slice(0, 1)],
  ])("that a branch committed counts, under commitProofs %s and key %s, as %j", async (commitProofs, hasKey, seen) => {
    const { project, at, git } = await openRepository({ ...files, ".crucible/state/beside": "" });
    const target = { name: "main", commit: "", needs: [], hasKey };
    await withoutCommittedEvidence({ ...project, target, config: { ...project.config, commitProofs } }, async () => {
      expect([...committed, ...others].filter((path) => existsSync(at(path)))).toEqual([...seen, ...others]);
      expect(existsSync(at("evidence/runs"))).toBe(seen.length === 2);
    });
    expect(git("status", "--porcelain")).toBe("");
    expect(existsSync(at(".git/crucible-set-aside"))).toBe(false);
  });

  it("may be none at all, and leaves in place of a committed file nothing that the job wrote there", async () => {
    const { project, outside, git, write } = await openRepository({ "evidence/runs": "A file" });
    await withoutCommittedEvidence(project, async () => {
      await saveCache(project, outside, "HEAD");
      expect(await restoreCache(project, outside)).toBeUndefined();
      write({ "evidence/runs/a/journal.jsonl": "made here" });
    });
    expect(git("status", "--porcelain", "evidence")).toBe("");
    git("rm", "-rq", "evidence");
    expect(await withoutCommittedEvidence(project, async () => "done")).toBe("done");
  });

  it("is refused behind a committed link", async () => {
    const { project, at, commit } = await openRepository({ "elsewhere/runs/a/journal.jsonl": "" });
    symlinkSync("elsewhere", at("evidence"));
    commit();
    await expect(withoutCommittedEvidence(project, async () => {})).rejects.toThrow("Git tracks evidence,");
  });

  it("is cached without what was committed, and a spoilt or committed cache is not used", async () => {
    const repository = await openRepository(files);
    const { project, at } = repository;
    const cache = join(repository.outside, "cache");
    expect(await restoreCache(project, cache)).toBeUndefined();
    repository.write({ "evidence/runs/b/journal.jsonl": "made here", "untracked.txt": "Not evidence" });
    mkdirSync(join(cache, "evidence.tgz.new"), { recursive: true });
    await expect(saveCache(project, cache, "HEAD")).rejects.toThrow(/could not be cached.*directory/);
    rmSync(cache, { recursive: true });
    await saveCache(project, cache, "HEAD");
    expect(gunzipSync(readFileSync(join(cache, "evidence.tgz"))).includes("Not evidence")).toBe(false);
    repository.git("rm", "-rq", "evidence/proofs");
    repository.git("clean", "-qfdx");
    expect(await restoreCache(project, cache)).toBeUndefined();
    expect(readFileSync(at("evidence/runs/b/journal.jsonl"), "utf8")).toBe("made here");
    expect(existsSync(at(committed[0]))).toBe(false);

    const whole = readFileSync(join(cache, "evidence.tgz"));
    writeFileSync(join(cache, "evidence.tgz"), whole.subarray(0, -5));
    repository.git("clean", "-qfdx");
    expect(await restoreCache(project, cache)).toContain("could not be read");
    expect(existsSync(at("evidence/runs/b"))).toBe(false);

    repository.write({ "cache/evidence.tgz": whole });
    repository.commit();
    await expect(restoreCache(project, at("cache"))).rejects.toThrow("Git tracks cache/evidence.tgz");
  });
});

it("keeps any text within its one annotation", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "%0A", "\n", "\r", "::error::", ",line=9", "##[error]", " ") });
  const property = fc.property(text, text, (citation, reason) => {
    const gaps = [{ id: "uncovered", status: "MISSING" as const, citation: `a${citation}`, reason }];
    const standing = { ok: true, status: "COMPLETE" as const, summary: "", altered: [], gaps };
    const lines = annotationsOf({ standing, tasks: [], warnings: [], caveats: [] });
    expect(lines.join("\n")).not.toMatch(/[\r\n]/);
    const [command, ...others] = commandsIn(lines.join("\n"));
    expect([Object.keys(command), others]).toEqual([["name", "file", "message"], []]);
    if (!`${citation}${reason}`.includes("\r"))
      expect(command).toMatchObject({ file: `a${citation}`, message: reason });
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
