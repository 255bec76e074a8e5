// A week of a team's work on the npm package `ms`, whose commit hook runs Prettier over the whole repository.
import { chmodSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, it } from "vitest";
import { branchProject } from "../gate/branch/support.ts";
import { planning } from "../support/engine.ts";
import { expectExit } from "../support/forge.ts";
import { REPOSITORY } from "../support/project.ts";

const require = createRequire(import.meta.url);
const PRETTIER = `"${process.execPath}" "${require.resolve("prettier/bin/prettier.cjs")}" --log-level warn --write .`;
const PACKAGE = ["index.js", "package.json", "readme.md", "license.md"];

/** A plan whose one criterion is what `ms` returns for this argument. */
const returns = (argument, result, more = "") =>
  `criteria:\n  - id: C\n    claim: It returns ${result}\n    kind: change\n    run: node -p 'require("./")(${argument})'\n` +
  `    expect: { stdout: { equals: "${result}" } }\n${more}`;

it("costs a team calls and files only for new work and for a resolved conflict", async () => {
  const files = Object.fromEntries(
    PACKAGE.map((name) => [name, readFileSync(join(REPOSITORY, "node_modules/ms", name), "utf8")]),
  );
  const project = await branchProject({ files, branch: "main" });
  const { git, read, write, commit } = project;
  write({ ".git/hooks/pre-commit": `#!/bin/sh\n${PRETTIER} && git add -u\n` });
  chmodSync(project.at(".git/hooks/pre-commit"), 0o755);
  commit();

  const replacing = (old, text, file = "index.js") => {
    expect(read(file)).toContain(old);
    return { [file]: read(file).replace(old, text) };
  };
  const prove = async (edits, plan?: string) => {
    write(edits);
    project.roles.prover = planning(plan);
    const outcome = await project.proveTheRest();
    expect(outcome.refusal).toBeUndefined();
    commit();
    return outcome.run.id;
  };
  const ci = (root = project.freshClone()) =>
    project.crucible(["verify", "--base", "origin/main", "--replay"], { cwd: root });
  const costs = {};
  const known = new Set();
  const step = async (name, work) => {
    const { calls } = await project.cost(work);
    const added = git("log", "--all", "--format=", "--name-only", "--", "evidence")
      .split("\n")
      .filter((path) => path.endsWith(".proof") && !known.has(path));
    for (const path of added) known.add(path);
    costs[name] = { calls, proofs: new Set(added).size };
  };
  const squashIntoTrunk = (branch) => {
    git("checkout", "-q", "main");
    git("merge", "-q", "--squash", branch);
    commit();
  };
  const DAYS = '  if (msAbs >= d) {\n    return Math.round(ms / d) + "d";';
  const unit = (name) => `  if (msAbs >= ${name}) {\n    return Math.round(ms / ${name}) + "${name}";\n  }\n`;
  let weeks;

  await step("a task on the branch weeks", async () => {
    git("checkout", "-qb", "weeks");
    weeks = await prove(replacing(DAYS, unit("w") + DAYS), returns(1_209_600_000, "2w"));
  });
  await step("a task on the branch limit", async () => {
    git("checkout", "-qb", "limit", "main");
    await prove(replacing("str.length > 100", "str.length > 200"), returns('"1" + " ".repeat(150) + "s"', 1000));
  });
  await step("a task on the branch years", async () => {
    git("checkout", "-qb", "years", "main");
    await prove(replacing("d * 365.25", "d * 365"), returns('"1y"', 31_536_000_000));
  });
  await step("a review fix to the readme", async () => {
    git("checkout", "-q", "weeks");
    write(replacing("## Features", "Weeks are printed too.\n\n## Features", "readme.md"));
    commit();
    expectExit(await ci(), 2, "readme.md");
    await prove({});
  });
  await step("a squash merge of limit", () => squashIntoTrunk("limit"));
  await step("a clean rebase of weeks over the same file", async () => {
    git("rebase", "-q", "main", "weeks");
    expectExit(await ci(), 0);
  });
  await step("a task that replaces the earlier one's behaviour", async () => {
    const retire = `retire: { "${weeks}/C": Weeks are now spelt wk }\n`;
    await prove(replacing('+ "w"', '+ "wk"'), returns(1_209_600_000, "2wk", retire));
  });
  await step("a teammate's clone of weeks", async () => {
    const clone = project.freshClone();
    expectExit(await project.crucible(["verify"], { cwd: clone }), 0);
    expectExit(await ci(clone), 0, "1 of 1 check passed");
  });
  await step("a merge of the trunk into years, with a conflict", async () => {
    squashIntoTrunk("weeks");
    write(replacing("var w = d * 7;", "var w = 7 * d;"));
    commit();
    git("checkout", "-q", "years");
    expect(() => git("merge", "-q", "--no-edit", "main")).toThrow();
    write({ "index.js": `${git("show", "main:index.js").replace("d * 365.25", "365 * d")}\n` });
    commit();
    expectExit(await ci(), 2, "index.js");
    expect((await project.resume()).status).toBe("COMPLETE");
    commit();
    expectExit(await ci(), 0);
  });

  expect(costs).toEqual({
    "a task on the branch weeks": { calls: 2, proofs: 1 },
    "a task on the branch limit": { calls: 2, proofs: 1 },
    "a task on the branch years": { calls: 2, proofs: 1 },
    "a review fix to the readme": { calls: 1, proofs: 1 },
    "a squash merge of limit": { calls: 0, proofs: 0 },
    "a clean rebase of weeks over the same file": { calls: 0, proofs: 0 },
    "a task that replaces the earlier one's behaviour": { calls: 2, proofs: 1 },
    "a teammate's clone of weeks": { calls: 0, proofs: 0 },
    "a merge of the trunk into years, with a conflict": { calls: 1, proofs: 1 },
  });
  expect(
    git("ls-files", "evidence")
      .split("\n")
      .filter((path) => !known.has(path)),
  ).toEqual(["evidence/proofs/.gitattributes", "evidence/proofs/.npmignore"]);
}, 300_000);
