import { chmodSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { openProject } from "../../src/project/project.ts";
import { writeFiles } from "../support/project.ts";
import { frozenProject } from "./support.ts";

const SITE = "lib/python3.12/site-packages";

/** An activated environment outside the project, which holds this file. */
function activate(outside, name, content) {
  writeFiles(outside, { [`env/${SITE}/${name}`]: content, "env/bin/python": "" });
  process.env.PATH = `${outside}/env/bin:${process.env.PATH}`;
}

it.for([
  ["app.pth", (root) => `${root}/src\r\n`],
  ["app.egg-link", (root) => `${root}/src\n.`],
  ["__editable___app_finder.py", (root) => `MAPPING = {'app': '${root}/src/app'}\n`],
])("points Python at a copy elsewhere when %s leads to the live folder", async ([name, content], { skip }) => {
  const { run, root, outside } = await frozenProject("none", skip, { "src/app/x.py": "" }, { folder: "my app" });
  activate(outside, name, content(root));
  expect(await run('echo "${PYTHONPATH#"$PWD"}"')).toBe("/src");
  await expect(run('ls "$BASE"')).rejects.toThrow(new RegExp(`live folder's code.*${String(name)}`));
});

it("halts where no folder on PYTHONPATH would give the package that a finder maps", async ({ skip }) => {
  const { run, root, outside } = await frozenProject("none", skip, { "src/x.py": "" });
  activate(outside, "__editable___app_finder.py", `MAPPING = {'app': '${root}/src'}\n`);
  await expect(run("true")).rejects.toThrow("live folder's code");
});

it("gives a copy elsewhere the environment that Poetry has for the live folder", async ({ skip }) => {
  const files = { "api/pyproject.toml": "", "api/poetry.lock": "", "api/src/x.py": "" };
  const { run, root, outside } = await frozenProject("none", skip, files);
  writeFiles(outside, {
    [`venvs/api/${SITE}/app.pth`]: `${root}/api/src\n`,
    "venvs/api/pyvenv.cfg": "",
    "bin/poetry": `#!/bin/sh\ntest "$PWD" = '${root}/api' && echo '${outside}/venvs/api'\n`,
  });
  chmodSync(join(outside, "bin/poetry"), 0o755);
  process.env.PATH = `${outside}/bin:${process.env.PATH}`;
  expect(await run('cd api; echo "$VIRTUAL_ENV ${PYTHONPATH#"$PWD"}"')).toBe(`${outside}/venvs/api /src`);
});

it("halts when a script would leave a copy elsewhere for the live folder", async ({ skip }) => {
  const { run, write, root, read } = await frozenProject("none", skip, { ".gitignore": "db\n", db: "mine" });
  write({ "inner.sh": `cd '${root}'; rm db`, "outer.sh": "sh inner.sh", "noted.sh": `# From ${root}\necho ran` });
  await expect(run("sh outer.sh")).rejects.toThrow("inner.sh names");
  expect([await run("sh noted.sh"), read("db")]).toEqual(["ran", "mine"]);
});

it("lets a sandbox use that environment, except for a comparison with $BASE", async ({ skip }) => {
  const { run, root, outside } = await frozenProject("overlay", skip, { "src/x.py": "" });
  activate(outside, "app.pth", `${root}/src\n`);
  expect(await run("echo ran")).toBe("ran");
  await expect(run('ls "$BASE"')).rejects.toThrow("live folder's code");
});

it("does not mind an editable install of another project", async ({ skip }) => {
  const { run, root, outside } = await frozenProject("none", skip);
  activate(outside, "other.pth", `${root}-other/src\n`);
  expect(await run("echo ran")).toBe("ran");
});

it("halts when a program on the PATH is a link into the live folder", async ({ skip }) => {
  const { run, at, outside } = await frozenProject("none", skip, { "cli.js": "" });
  mkdirSync(join(outside, "bin"));
  symlinkSync(at("cli.js"), join(outside, "bin/my-tool"));
  process.env.PATH = `${outside}/bin:${process.env.PATH}`;
  await expect(run("my-tool --help")).rejects.toThrow("bin/my-tool leads to");
});

it("halts in a worktree whose shared node_modules leads to the main checkout's packages", async ({ skip }) => {
  const files = {
    ".gitignore": "node_modules\nworktrees\n",
    "packages/lib/index.js": "",
    "node_modules/@app/other/x": "",
  };
  const { run, git, at, project } = await frozenProject("overlay", skip, files);
  git("worktree", "add", "-q", "worktrees/side");
  symlinkSync(at("node_modules"), at("worktrees/side/node_modules"));
  Object.assign(project, await openProject(at("worktrees/side")));
  expect(await run("ls node_modules")).toBe("@app");
  symlinkSync("../../packages/lib", at("node_modules/@app/lib"));
  await expect(run("true")).rejects.toThrow("another worktree");
});
