import { execFileSync, spawnSync } from "node:child_process";
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  utimesSync,
} from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { openProject } from "../../src/project/project.ts";
import { contentsOf } from "../support/workspace.ts";
import { frozenProject, KINDS } from "./support.ts";

const LISTING = "find . -name .git -prune -o ! -type d -print | LC_ALL=C sort | xargs";
const hasMake = spawnSync("sh", ["-c", "command -v make"]).status === 0;

describe.each(KINDS)("with the sandbox %s", (kind) => {
  it("holds the tree and today's ignored files, and nothing of Crucible's", async ({ skip }) => {
    const files = { ".gitignore": "*.local\nbuild\n", "src/kept": "old", gone: "", ".crucible/config.json": "{}" };
    const { run, keep, write, at } = await frozenProject(kind, skip, files, { folder: "Pat Doe/my app, (v2): é" });
    const base = await keep();
    rmSync(at("gone"));
    write({ "src/kept": "new", "src/added": "", "more/added": "", "more/a.local": "", "src/b.local": "" });
    write({ "build/out": "today", "evidence/runs/journal": "" });
    const shared = "./.crucible/config.json ./.gitignore ./build/out";
    expect(await run(`${LISTING}; cat src/kept build/out`, { tree: base })).toBe(
      `${shared} ./gone ./more/a.local ./src/b.local ./src/kept\noldtoday`,
    );
    expect(await run(`${LISTING}; cat src/kept build/out`)).toBe(
      `${shared} ./more/a.local ./more/added ./src/added ./src/b.local ./src/kept\nnewtoday`,
    );
  });

  it("undoes all that the last pass wrote, and never writes to the project", async ({ skip }) => {
    const files = { ".gitignore": "deps\n.env\n", "src/a": "a", b: "b", "deps/lib/x": "x", "deps/y": "y", ".env": "e" };
    const { run, keep, root } = await frozenProject(kind, skip, files);
    await keep();
    const before = contentsOf(root);
    const state = `${LISTING}; cat src/a b deps/lib/x deps/y .env; git status --porcelain`;
    const first = await run(state);
    await run(`rm -rf src .env deps/lib .git; echo B > b; echo -n Y > deps/y; mkfifo pipe
      mkdir -p cache/deep; touch cache/deep/z; chmod 500 cache/deep; ln -s "$SCRATCH" src`);
    expect(await run(state)).toBe(first);
    expect(contentsOf(root)).toEqual(before);
  });
});

// `bind` fills its copy as `none` does.
describe.each(["overlay", "none"])("with the sandbox %s", (kind) => {
  it("follows the ignored files from one pass to the next", async ({ skip }) => {
    const files = { ".gitignore": "deps\n", "deps/same": "1", "deps/edited": "1", "deps/gone": "1" };
    const { run, write, at } = await frozenProject(kind, skip, files);
    utimesSync(at("deps/edited"), 5, 5);
    await run("true");
    write({ "deps/edited": "2", "deps/added": "3" });
    utimesSync(at("deps/edited"), 5, 5);
    rmSync(at("deps/gone"));
    expect(await run("grep . deps/* | xargs")).toBe("deps/added:3 deps/edited:2 deps/same:1");
  });

  it("has a repository of its own, with the history and no remote", async ({ skip }) => {
    const { run, git, write, root, keep } = await frozenProject(kind, skip, { a: "1" });
    git("tag", "-am", "first", "v1");
    git("remote", "add", "origin", root);
    write({ draft: "x" });
    await keep();
    const before = contentsOf(root);
    process.env.GIT_DIR = join(root, ".git");
    const line = "git describe; git branch --show-current; git status --porcelain; git remote; git show :draft";
    expect(await run(`${line}; git commit -qm more; git gc -q --prune=now`)).toBe("v1\nmain\nA  draft\nx");
    expect(contentsOf(root)).toEqual(before);
  });

  it("holds nested repositories as the tree has them, with their ignored files", async ({ skip }) => {
    const { run, write, nest, keep } = await frozenProject(kind, skip);
    write({ "clean/x": "old", "clean/.gitignore": "built", "dirty/x": "committed" });
    nest("clean");
    nest("dirty");
    write({ "dirty/x": "edited" });
    const base = await keep();
    write({ "clean/x": "new", "clean/y": "", "clean/built": "built", "dirty/x": "new", "later/x": "" });
    nest("later");
    const line = "ls | xargs; ls clean | xargs; git -C clean log --format=%s; cat clean/x dirty/x";
    expect(await run(line)).toBe("clean dirty later\nbuilt x y\nnested\nnewnew");
    expect(await run(line, { tree: base })).toBe("clean dirty\nbuilt x\nnested\noldedited");
  });

  it("runs the old code of a workspace whose links are absolute", async ({ skip }) => {
    const files = { ".gitignore": "node_modules\n.env\n", "packages/lib/value": "old" };
    const { run, keep, write, at, root } = await frozenProject(kind, skip, files);
    const base = await keep();
    write({ "packages/lib/value": "new", ".env": `LIB='${root}/packages/lib'\n` });
    mkdirSync(at("node_modules"));
    symlinkSync("../packages/lib", at("node_modules/relative"));
    symlinkSync(at("packages/lib"), at("node_modules/absolute"));
    const line = `. ./.env; cat node_modules/*/value "$LIB/value" '${root}/packages/lib/value'`;
    expect(await run(line, { tree: base })).toBe("oldoldoldold");
  });

  it("holds what it should after any sequence of edits", async ({ skip }) => {
    const { run, keep, write, at, root } = await frozenProject(kind, skip, { ".gitignore": "x\n" });
    const path = fc.array(fc.constantFrom("a", "b", "x"), { minLength: 1, maxLength: 3 });
    const edit = fc.record({ path, makes: fc.constantFrom("file", "file", "link", "nothing"), text: fc.nat(9) });
    const described =
      "find . -name .git -prune -o -name .crucible -prune -o ! -type d -print | LC_ALL=C sort | while read -r f; do echo $f $(readlink $f || cat $f); done";
    const sequence = fc.sample(fc.array(edit, { minLength: 3, maxLength: 6 }), {
      seed: 7,
      numRuns: 5,
    });
    for (const edits of sequence) {
      for (const { path: names, makes, text } of edits) {
        const inTheWay = names.map((_, index) => names.slice(0, index + 1).join("/"));
        const blocking = inTheWay.find((one) => !lstatSync(at(one), { throwIfNoEntry: false })?.isDirectory());
        rmSync(at(blocking ?? names.join("/")), { recursive: true, force: true });
        if (makes !== "nothing") write({ [names.join("/")]: String(text) });
        if (makes === "link") execFileSync("ln", ["-sf", `target-${text}`, at(names.join("/"))]);
      }
      const live = execFileSync("sh", ["-c", described], { cwd: root, encoding: "utf8" }).trim();
      expect(await run(`${described}; rm -rf a/* b/x x/a; ln -sfn "$SCRATCH" b`, { tree: await keep() })).toBe(live);
    }
  });

  it("gives the copy before the change as $BASE", async ({ skip }) => {
    const files = { ".gitignore": ".env\n", value: "old", "compare.sh": 'cat "$BASE/value" value' };
    const { run, keep, write, root } = await frozenProject(kind, skip, files);
    const baseTree = await keep();
    write({ value: "new", ".env": `FILE=${root}/value\n` });
    expect(await run('cd "$BASE"; . ./.env; cat "$FILE"; git log --format=%s', { baseTree })).toBe("oldstart");
    expect(await run("sh compare.sh", { baseTree })).toBe("oldnew");
  });

  it("has the real bytes of a tracked file that names the project, and keeps a link to it on the copy", async ({
    skip,
  }) => {
    const { run, keep, write, root, at } = await frozenProject(kind, skip);
    write({ value: "old", "notes.txt": `built in ${root}/src` });
    symlinkSync(at("value"), at("link"));
    const tree = await keep();
    write({ value: "new" });
    const line = "cat link; git hash-object --stdin < notes.txt";
    const hash = execFileSync("git", ["hash-object", at("notes.txt")], { encoding: "utf8" }).trim();
    expect([await run(line, { tree }), await run(line)]).toEqual([`old${hash}`, `new${hash}`]);
  });

  it("follows a filter that gives more than it did, as LFS does after a pull", async ({ skip }) => {
    const { run, git, write, at } = await frozenProject(kind, skip, {
      ".gitattributes": "big filter=large",
      big: "pointer",
    });
    expect(await run("cat big")).toBe("pointer");
    git("config", "filter.large.clean", "cat > /dev/null; printf pointer");
    git("config", "filter.large.smudge", "cat > /dev/null; printf 'the real content'");
    write({ big: "the real content" });
    git("add", at("big"));
    expect(await run("cat big")).toBe("the real content");
  });

  it("finds a library that a manifest names beside the project", async ({ skip }) => {
    const { run, write } = await frozenProject(kind, skip, { "go.mod": "replace library => ../library\n" });
    write({ "../library/value": "beside" });
    expect(await run('cat ../library/value "$BASE/../library/value"')).toBe("besidebeside");
  });

  it("makes make rebuild what differs from the live files, and nothing else", async ({ skip }) => {
    skip(!hasMake, "make is not installed");
    const Makefile =
      "all: $(patsubst %.in,%.out,$(wildcard *.in))\n\t@cat $^ > all\n%.out: %.in\n\t@cp $< $@; echo made $@\n";
    const files = { ".gitignore": "*.out\nall\n", Makefile, "a.in": "a", "b.in": "old" };
    const { run, keep, write, root } = await frozenProject(kind, skip, files);
    const base = await keep();
    write({ "b.in": "new" });
    execFileSync("sh", ["-c", "make"], { cwd: root });
    expect(await run("make -s; cat all", { tree: base })).toBe("made b.out\naold");
    expect(await run("make -s; cat all")).toBe("anew");
    const withoutC = await keep();
    write({ "c.in": "c" });
    execFileSync("sh", ["-c", "make"], { cwd: root });
    expect(await run("make -s > /dev/null; cat all", { tree: withoutC })).toBe("anew");
    expect(await run("make -s; cat all")).toBe("anewc");
  });
});

it("rebuilds a program that took in a new file, though the nearest sources are not its own", async ({ skip }) => {
  skip(!hasMake, "make is not installed");
  const Makefile = "all: main.in $(wildcard tools/new.in)\n\t@cat $^ > all\n";
  const files = { ".gitignore": "all\n", Makefile, "main.in": "main", "tools/other.in": "" };
  const { run, keep, write, root } = await frozenProject("none", skip, files);
  const tree = await keep();
  write({ "tools/new.in": "new" });
  execFileSync("sh", ["-c", "make"], { cwd: root });
  expect(await run("make -s; cat all", { tree })).toBe("main");
});

it("follows the time of a file that was edited, built and then put back", async ({ skip }) => {
  const { run, write, at } = await frozenProject("none", skip, { ".gitignore": "out\n", source: "1" });
  utimesSync(at("source"), 100, 100);
  write({ out: "made from another source" });
  expect(await run("test source -nt out || echo current")).toBe("current");
  write({ source: "1" });
  utimesSync(at("out"), 200, 200);
  expect(await run("test source -nt out && echo stale")).toBe("stale");
});

it("shows the checks no hidden folder in the path of their copy", async ({ skip }) => {
  const { run } = await frozenProject("none", skip);
  delete process.env.XDG_CACHE_HOME;
  const root = await run("pwd");
  rmSync(join(root, "../.."), { recursive: true });
  expect(root).not.toContain("/.");
});

it("mends a copy from which files were cleared", async ({ skip }) => {
  const { run, outside } = await frozenProject("overlay", skip, { a: "a" });
  await run("true");
  const copies = join(outside, "cache/crucible/copies");
  rmSync(join(copies, readdirSync(copies)[0], "copy/project/a"));
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 60 * 60 * 1000 });
  expect(await run("cat a").finally(() => vi.useRealTimers())).toBe("a");
});

it("works in a linked worktree", async ({ skip }) => {
  const { run, git, outside, project, write } = await frozenProject("overlay", skip, { a: "main" });
  git("worktree", "add", "-qb", "side", join(outside, "side"));
  Object.assign(project, await openProject(join(outside, "side")));
  write({ "../side/a": "side" });
  expect(await run("git branch --show-current; git show HEAD:a; cat a")).toBe("side\nmainside");
});

it("works with no commit, a local filter and a huge file", async ({ skip }) => {
  const files = { ".gitattributes": "secret filter=rot", secret: "plain", "data/huge": "" };
  const { run, git, at, write } = await frozenProject("none", skip, files, { commit: false });
  for (const way of ["clean", "smudge"]) git("config", `filter.rot.${way}`, 'tr "a-z" n-za-m');
  truncateSync(at("data/huge"), 33 * 1024 * 1024);
  const line = "touch secret; git diff --name-only; cat secret; wc -c < data/huge | xargs";
  expect(await run(line)).toBe("plain34603008");
  write({ later: "" });
  expect(await run(line)).toBe("plain34603008");
});

it("leaves out the evidence from within an ignored folder", async ({ skip }) => {
  const files = { ".gitignore": "build\n", ".crucible/config.json": '{"evidenceDir":"build/proof"}' };
  const { run, write } = await frozenProject("overlay", skip, files);
  write({ "build/out": "", "build/proof/journal": "" });
  expect(await run("ls build")).toBe("out");
  process.env.CRUCIBLE_SANDBOX = "off";
  expect(await run("ls build")).toBe("out");
});

it("passes over an ignored folder that it cannot read", async ({ skip }) => {
  const { run, at } = await frozenProject("none", skip, { ".gitignore": "data\n", "data/volume/x": "", "data/y": "y" });
  chmodSync(at("data/volume"), 0);
  expect(await run("cat data/y").finally(() => chmodSync(at("data/volume"), 0o755))).toBe("y");
});

it("keeps its copies and the project's state from other users", async ({ skip }) => {
  const { run, outside, project, keep } = await frozenProject("none", skip, { a: "" });
  await keep();
  chmodSync(project.stateRoot, 0o755);
  await run("true");
  const copies = join(outside, "cache/crucible/copies");
  const folders = [project.stateRoot, copies, join(copies, readdirSync(copies)[0])];
  expect(folders.map((folder) => statSync(folder).mode & 0o777)).toEqual([0o700, 0o700, 0o700]);
});

it("names the fix when the tree is gone", async ({ skip }) => {
  const { run, write, keep, project } = await frozenProject("none", skip);
  write({ draft: "x" });
  const tree = await keep();
  rmSync(project.stateRoot, { recursive: true });
  await expect(run("true", { tree })).rejects.toThrow("--base");
});
