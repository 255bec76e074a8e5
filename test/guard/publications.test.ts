import { expect, it } from "vitest";
import { commandsOfLine, folderOf, linesThatMayPublish, publicationOf } from "../../src/guard/publications.ts";

const ROOT = "/home/pat/app";
const SCOPE = { root: ROOT, cwd: ROOT, evidenceDir: "evidence", tests: "forbid" as const };
const ALIASES = {
  p: "push",
  st: "status",
  ci: "commit",
  all: "!git add -A && git commit -m wip && git push",
  on: "on",
};
const commandsIn = (line) => commandsOfLine({ line, cwd: ROOT }, ROOT, (name) => ALIASES[name]);
const mayPublish = (line) => linesThatMayPublish("Bash", [{ type: "shell", line }], SCOPE).length > 0;
const pushing = (...refs) => ({ refs, commitsAll: false });
const EVERYTHING = { refs: ["HEAD"], commitsAll: true };
const ALONE = expect.objectContaining({ rule: "push-alone" });

it.each([
  ["git push", pushing("HEAD")],
  ["npm run build && timeout 60 git -c a=b push -u origin +topic:main other", pushing("topic", "other")],
  ['git pull --rebase && git push origin "$(git branch --show-current)"', pushing("HEAD")],
  ["git push --mirror", pushing("HEAD", "refs/heads/*", "refs/tags/*")],
  ["git push origin --tags", pushing("refs/tags/*")],
  ["gh pr create --head pat:topic", pushing("topic")],
  ["gh repo create pat/app --source . --push", pushing("HEAD")],
  ["git p origin topic", pushing("topic")],
  ["git -c alias.x=push x", pushing("HEAD")],
  ...["gt ss", "gt stack submit", "gs b s", "jj git push -b x", "git town sync", "git subtree push -P a o b"].map(
    (line) => [line, pushing("HEAD")],
  ),
  ["git switch -c topic && git add . && git commit -m 'a b' && git push", EVERYTHING],
  ["git add -A && git commit -m \"$(cat <<'EOF'\nFix\nEOF\n)\" && git push", EVERYTHING],
  ["git all", EVERYTHING],
  ["git commit -am x && git push", ALONE],
  ["git ci -am x && git p", ALONE],
  ["gt create -am x && gt submit", ALONE],
  ["echo x > a.js; git add -A; git commit -m x; git push", ALONE],
  ["cd src && git add . && git commit -m x && git push", ALONE],
  ["git checkout topic && git push", ALONE],
])("reads what %s publishes", (line: string, expected) => {
  expect(mayPublish(line)).toBe(true);
  expect(publicationOf(commandsIn(line), ROOT)).toEqual(expected);
});

it.each([
  "git push --dry-run; git push origin :old; git push -d origin old",
  "git stash push; gh pr view; echo git push; git commit -m push",
  "gt log; gt submit --dry-run; jj git fetch; gs -sDEVICE=png16m a.pdf; gh repo create x",
])("does not stop for %s", (line) => expect(mayPublish(line)).toBe(false));

it("asks git about a word that may be an alias, and ends on one that names itself", () => {
  expect(mayPublish("git st")).toBe(true);
  expect(publicationOf(commandsIn("git st; git on; git lfs pull"), ROOT)).toBeUndefined();
});

it.each([
  ["cd ../b && git push", "/home/pat/b"],
  ["git -C .. -C c p", "/home/pat/c"],
  ["git --git-dir=../d/.git push", "/home/pat/d/.git"],
  ["jj -R ../e git push", "/home/pat/e"],
  ["gh pr create -R pat/other", ROOT],
])("finds where %s runs", (line, folder) => expect(folderOf(commandsIn(line).at(-1))).toBe(folder));

it("takes a tool that opens a pull request for a push", () => {
  expect(linesThatMayPublish("mcp__github__create_pull_request", [], SCOPE)).toEqual([{ line: "git push", cwd: ROOT }]);
});
