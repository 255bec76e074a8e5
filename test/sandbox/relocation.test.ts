import { expect, it } from "vitest";
import { relocate, relocatedText, relocatePlan } from "../../src/sandbox/relocation.ts";

const IN_CONTAINER = { from: "/app", to: "/copy" };

it.each([
  ["cd /app && cc -I/app/include", "cd /copy && cc -I/copy/include"],
  ['cd "${ROOT:-/app}"', 'cd "${ROOT:-/copy}"'],
])("points %s at the copy", (text, moved) => expect(relocate(text, IN_CONTAINER)).toBe(moved));

it.each(["ls $(pwd)/app ~/app ./app **/app /apple", "curl localhost:${PORT}/app"])("leaves %s alone", (text) => {
  expect(relocate(text, IN_CONTAINER)).toBe(text);
});

it("leaves a request's path alone", () => {
  const plan = { run: "ls /app", http: { path: "/app/login" } };
  expect(relocatePlan(plan, IN_CONTAINER)).toEqual({ ...plan, run: "ls /copy" });
});

it("takes a path as short as /app for the project in a launcher, and for a route in source", () => {
  const moved = (path) => relocatedText(path, Buffer.from("'/app/x'"), IN_CONTAINER);
  expect([".venv/bin/pytest", "run.sh", "node_modules/next/router.js"].map(moved)).toEqual([
    "'/copy/x'",
    "'/copy/x'",
    undefined,
  ]);
});
