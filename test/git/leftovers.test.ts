import { rmSync, symlinkSync } from "node:fs";
import { expect, it } from "vitest";
import { rememberedLeftovers, watchChecks } from "../../src/git/leftovers.ts";
import { openRepository } from "../support/workspace.ts";

it("records what checks leave, and the fingerprint then omits it", async () => {
  const { project, write, print, git, at, read, commit } = await openRepository({ a: "1" });
  write({ draft: "the user's" });
  const watched = await watchChecks(project, {}, async () => {
    write({ "__pycache__/é.pyc": "x", '"log"\n': "x" });
    symlinkSync("nowhere", at("latest"));
    return 7;
  });
  const { leftovers, before } = watched;
  expect(watched).toMatchObject({ value: 7, altered: [] });
  expect(Object.keys(leftovers).sort()).toEqual(['"log"\n', "__pycache__/é.pyc", "latest"]);
  expect(leftovers["__pycache__/é.pyc"]).toBe(git("hash-object", "__pycache__/é.pyc"));
  expect(read("__pycache__/é.pyc")).toBe("x");
  expect(await print({ leftovers })).toBe(before);
  commit();
  expect(await print({ leftovers })).toBe(before);
  expect(await rememberedLeftovers(project)).toEqual(leftovers);
});

it("names every other file that checks change, and does not omit it", async () => {
  const { project, write, at, git } = await openRepository({ a: "1", b: "1", c: "1" });
  write({ draft: "1" });
  const { leftovers, altered } = await watchChecks(project, {}, async () => {
    write({ a: "formatted", draft: "2", ".crucible/config.json": "{}" });
    rmSync(at("b"));
    git("rm", "-q", "--cached", "c");
  });
  expect(altered).toEqual([".crucible/config.json", "a", "b", "c", "draft"]);
  expect(leftovers).toEqual({});
});

it("follows a committed leftover that checks rewrite, until someone else edits it", async () => {
  const { project, write, print, commit } = await openRepository({ a: "1" });
  const first = await watchChecks(project, {}, async () => write({ log: "1" }));
  commit();
  const second = await watchChecks(project, first.leftovers, async () => write({ log: "2" }));
  expect(second).toMatchObject({ before: first.before, altered: [] });
  expect(await print({ leftovers: second.leftovers })).toBe(first.before);

  write({ log: "now it is code" });
  expect(await print({ leftovers: second.leftovers })).not.toBe(first.before);
  expect(await rememberedLeftovers(project)).toEqual({});
  const third = await watchChecks(project, second.leftovers, async () => write({ log: "3" }));
  expect(third).toMatchObject({ altered: ["log"] });
  expect(third.leftovers).toEqual({});
});

it("remembers the leftovers of a pass that fails, while they exist", async () => {
  const { project, write, at } = await openRepository();
  const failing = watchChecks(project, {}, async () => {
    write({ one: "1", two: "2" });
    throw new Error("interrupted");
  });
  await expect(failing).rejects.toThrow("interrupted");
  rmSync(at("one"));
  expect(Object.keys(await rememberedLeftovers(project))).toEqual(["two"]);
});

it("sees leftovers in a nested repository, and a repository that is one", async () => {
  const { project, write, nest, print } = await openRepository();
  write({ "lib/x.py": "1" });
  nest("lib");
  const { leftovers, altered, before } = await watchChecks(project, {}, async () => {
    write({ "lib/x.pyc": "1", "made/x": "1" });
    nest("made");
  });
  expect([altered, Object.keys(leftovers).sort()]).toEqual([[], ["lib/x.pyc", "made"]]);
  expect(await print({ leftovers })).toBe(before);
});

it("does not take someone's edit to a leftover for the checks' own, unless they write the file again", async () => {
  const { project, write } = await openRepository();
  const first = await watchChecks(project, {}, async () => write({ "deps.lock": "1", "state.json": "1" }));
  write({ "deps.lock": "edited", "state.json": "edited" });
  const second = await watchChecks(project, first.leftovers, async () => write({ "state.json": "2" }));
  expect(Object.keys(await rememberedLeftovers(project, second.leftovers))).toEqual(["state.json"]);
});
