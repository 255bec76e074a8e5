import { existsSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject } from "../support/project.ts";
import { agyEnvironment, DONE, EDITOR, PASS, useCaller } from "./calls.ts";

const call = useCaller();
const FILES = {
  "a.txt": "alpha\n",
  "old/b.txt": "b\n",
  "votes/c.md": "vote\n",
  ".gitignore": ".env\n",
  ".env": "mine\n",
};

function setUp(scenario) {
  const project = createProject(FILES, { folder: "my app (v2)" });
  const record = join(project.outside, "record.json");
  const env = { ...agyEnvironment(project.home, { record, ...scenario }), PROJECT: project.root };
  return {
    project,
    ask: (request = {}) => call(project.root, env, { backend: "agy", hidden: ["votes/**"], ...request }),
    seen: () => JSON.parse(readFileSync(record, "utf8")),
  };
}

test("a judge works in a copy without hidden files or links out, and changes nothing", async () => {
  const { ask, project, seen } = setUp({
    shell: "ls -A; echo x > a.txt; echo x > absolute; echo x > new.txt",
    result: { structured_output: PASS, usage: { input_tokens: 9, output_tokens: 4 } },
  });
  symlinkSync(join(project.root, "a.txt"), join(project.root, "absolute"));
  symlinkSync("a.txt", join(project.root, "relative"));
  const before = project.git("status", "--porcelain");
  const answer = await ask({ backend: "agy:pro" });
  expect(answer).toMatchObject({ ok: true, reply: PASS, call: { inputTokens: 9, outputTokens: 4 } });
  expect(project.git("status", "--porcelain")).toBe(before);
  const { args, cwd, input, printed } = seen();
  expect(printed.trim().split("\n").toSorted()).toEqual([".git", ".gitignore", "a.txt", "old", "relative"]);
  expect(args.join(" ")).toContain(`--add-dir ${cwd} --print-timeout 110s --model pro`);
  expect(input).toMatchObject({ event: "user", message: { content: expect.stringContaining("The work.") } });
  expect(existsSync(cwd)).toBe(false);
});

test("a judge finds the evidence that is not hidden in its copy, though git ignores it", async () => {
  const { ask, project, seen } = setUp({ shell: "find evidence -type f", result: { structured_output: PASS } });
  project.write({ ".git/info/exclude": "evidence\n", "evidence/shots/a.png": "", "evidence/runs/1/journal": "" });
  await ask({ hidden: ["evidence/runs/**"] });
  expect(seen().printed).toBe("evidence/shots/a.png\n");
});

test("an executor's edits come back, less hidden and ignored files, beside what the user did meanwhile", async () => {
  const shell = [
    "echo beta > a.txt; chmod +x a.txt; rm -r old; echo file > old; mkdir new votes; echo n > new/n.txt",
    'echo forged > votes/c.md; echo theirs > .env; echo more >> "$PROJECT/.gitignore"',
  ].join("; ");
  const { ask, project } = setUp({ shell, result: { response: JSON.stringify(DONE) } });
  expect(await ask(EDITOR)).toMatchObject({ ok: true, reply: DONE });
  const paths = ["a.txt", "old", "new/n.txt", "votes/c.md", ".env", ".gitignore"];
  expect(paths.map(project.read)).toEqual(["beta\n", "file\n", "n\n", "vote\n", "mine\n", ".env\nmore\n"]);
  expect(statSync(join(project.root, "a.txt")).mode & 0o100).toBe(0o100);
});

test("when the user edited the same file meanwhile, both versions survive", async () => {
  const shell = 'echo theirs > a.txt; echo n > new.txt; echo mine > "$PROJECT/a.txt"';
  const { ask, project } = setUp({ shell, result: { structured_output: DONE } });
  const { failure } = await ask(EDITOR);
  expect(project.git("status", "--porcelain")).toBe("M a.txt");
  expect(project.read("a.txt")).toBe("mine\n");
  const [, kept] = /kept in (.+\.patch)\. .*a\.txt/.exec(failure.message);
  expect(readFileSync(kept, "utf8")).toContain("+theirs\n");
});

test.each([
  ["a timeout that only stderr mentions", { result: { structured_output: PASS }, stderr: "[agy] print timeout" }],
  ["a finished_reason", { result: { structured_output: PASS, finished_reason: "interrupted" } }],
  ["another status", { result: { structured_output: PASS, status: "CANCELED" } }],
  ["a failing exit", { result: { structured_output: PASS }, exit: 3 }],
  ["no result", {}],
])("%s is no answer", async (_name, scenario) => {
  expect(await setUp(scenario).ask()).toMatchObject({ ok: false, failure: { kind: "error" } });
});
