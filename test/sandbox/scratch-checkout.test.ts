import { execFileSync, spawnSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { fingerprint } from "../../src/git/fingerprint.ts";
import { OWNER } from "../../src/process/owners.ts";
import { openProject } from "../../src/project/project.ts";
import { scratchEnvironment, withScratchCheckout } from "../../src/sandbox/scratch-checkout.ts";
import { bareEnvironment, scratchFolder } from "../support/project.ts";
import { contentsOf, openRepository } from "../support/workspace.ts";

const run = (cwd, line, env = {}) =>
  execFileSync("sh", ["-c", line], { cwd, encoding: "utf8", env: { ...process.env, ...env } }).trim();
const hasPython = spawnSync("python3", ["-c", "import venv"], { env: bareEnvironment("/") }).status === 0;

it("holds exactly the base tree, with its history, and leaves the project as it was", async () => {
  const { project, write, base, commit, git, root } = await openRepository({
    a: "1",
    ".gitattributes": "a export-ignore",
  });
  git("tag", "v1");
  write({ draft: "uncommitted" });
  const start = await base();
  write({ a: "2", added: "x" });
  commit();
  const before = contentsOf(root);
  const used = await withScratchCheckout(project, start, async (scratch) => {
    expect(await fingerprint(await openProject(scratch))).toBe(start.tree);
    expect(run(scratch, "cat a draft; git describe --tags; git remote")).toBe("1uncommittedv1");
    run(scratch, "git commit -qam scratch && git gc -q --prune=now");
    return scratch;
  });
  expect(used.startsWith(root)).toBe(false);
  expect(existsSync(used)).toBe(false);
  expect(contentsOf(root)).toEqual(before);
});

it("works from a repository with no commit, a local filter and a huge file", async () => {
  const files = { ".gitattributes": "secret filter=rot", secret: "plain", "data/huge": "" };
  const { project, keep, git, at } = await openRepository(files, { commit: false, folder: "my app: (v2)" });
  for (const way of ["clean", "smudge"]) git("config", `filter.rot.${way}`, "tr a-z n-za-m");
  truncateSync(at("data/huge"), 33 * 1024 * 1024);
  const tree = await keep();
  git("commit", "-q", "--allow-empty", "-m", "later");
  await withScratchCheckout(project, { tree, commit: null }, async (scratch) => {
    expect(run(scratch, "cat secret; git rev-parse -q --verify HEAD || true")).toBe("plain");
    expect(statSync(join(scratch, "data/huge")).size).toBe(33 * 1024 * 1024);
  });
});

it("holds nested repositories as they were, clean or edited", async () => {
  const { project, write, nest, base } = await openRepository();
  write({ "clean/x": "old", "dirty/x": "committed" });
  nest("clean");
  nest("dirty");
  write({ "dirty/x": "edited" });
  const start = await base();
  write({ "clean/x": "new", "dirty/x": "new" });
  expect(await withScratchCheckout(project, start, async (scratch) => run(scratch, "cat clean/x dirty/x"))).toBe(
    "oldedited",
  );
});

it("runs the old code in an npm workspace, on copies of the dependencies", async () => {
  const { project, write, base, at, root } = await openRepository({
    ".gitignore": "node_modules\ndist\n.env\n",
    "packages/lib/index.js": "module.exports = 'old'",
    "packages/lib/node_modules/inner/index.js": "module.exports = 'inner'",
    "node_modules/plugin/index.js": "module.exports = require('lib')",
    "node_modules/.cache/built": "new",
    "dist/out.js": "new",
  });
  symlinkSync("../packages/lib", at("node_modules/lib"));
  symlinkSync(at("packages/lib"), at("node_modules/absolute"));
  const start = await base();
  write({ "packages/lib/index.js": "module.exports = 'new'", ".env": `DB=${root}/db\nOTHER=${root}-two\n` });
  write({ "packages/added/index.js": "", "packages/added/node_modules/x/index.js": "" });
  const before = contentsOf(root);
  await withScratchCheckout(project, start, async (scratch) => {
    const script = "['lib', 'plugin', 'absolute', 'inner'].map(require).join()";
    expect(run(join(scratch, "packages/lib"), `node -p "${script}"`)).toBe("old,old,old,inner");
    expect(readFileSync(join(scratch, ".env"), "utf8")).toBe(`DB=${scratch}/db\nOTHER=${root}-two\n`);
    expect(["dist", "node_modules/.cache", "packages/added"].filter((path) => existsSync(join(scratch, path)))).toEqual(
      [],
    );
    run(scratch, "echo x >> node_modules/plugin/index.js; rm -rf node_modules/*/* node_modules/*");
  });
  expect(contentsOf(root)).toEqual(before);
});

it.skipIf(!hasPython)("runs the old code in an editable virtualenv, also an activated one", async () => {
  const { project, write, base, at, root } = await openRepository({ "src/app.py": "AGE = 'old'" });
  run(root, "python3 -m venv --without-pip env");
  write({
    "env/.gitignore": "*\n",
    [`env/lib/${readdirSync(at("env/lib"))[0]}/site-packages/app.pth`]: `${root}/src\n`,
  });
  writeFileSync(at("env/bin/age"), `#!${root}/env/bin/python\nimport app\nprint(app.AGE)\n`, { mode: 0o755 });
  const start = await base();
  write({ "src/app.py": "AGE = 'newer'" });
  process.env.PATH = `${root}/env/bin:${process.env.PATH}`;
  expect(run(root, "age")).toBe("newer");
  await withScratchCheckout(project, start, async (scratch) => {
    expect(run(scratch, "env/bin/age; . env/bin/activate; age")).toBe("old\nold");
    expect(run(scratch, "age", scratchEnvironment(project, scratch))).toBe("old");
  });
});

it("is removed after a failure, along with those of dead processes only", async () => {
  const { project, base } = await openRepository({ a: "1" });
  const temporary = scratchFolder();
  process.env.TMPDIR = temporary;
  const living = `crucible-scratch-${OWNER}-aaaaaa`;
  for (const name of [living, living.replace(String(process.pid), spawnSync("true").pid)])
    mkdirSync(join(temporary, name));
  const failing = withScratchCheckout(project, await base(), async (scratch) => {
    run(scratch, "mkdir cache; touch cache/x; chmod 500 cache");
    throw new Error("failed");
  });
  await expect(failing).rejects.toThrow("failed");
  expect(readdirSync(temporary)).toEqual([living]);
});

it("names the fix when the base tree is gone", async () => {
  const { project, write, base } = await openRepository();
  write({ draft: "x" });
  const start = await base();
  rmSync(project.stateRoot, { recursive: true });
  await expect(withScratchCheckout(project, start, async () => {})).rejects.toThrow("--base");
});
