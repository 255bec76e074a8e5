import { expect, it } from "vitest";
import { findPrepare } from "../../src/install/prepare.ts";
import { openRepository } from "../support/workspace.ts";

async function prepareFor(scripts, loaded) {
  const { project } = await openRepository({
    ".gitignore": "dist\n",
    "package.json": JSON.stringify({ scripts: { build: "sh make.sh", test: "node --test", ...scripts } }),
    "test/a.test.js": `require("${loaded}");`,
  });
  return findPrepare(project, "npm test");
}

it.each([
  ["a test loads", {}, "../dist/a.js"],
  ["the test script names", { test: "mocha dist/test" }, "../src/a.js"],
])("takes the build whose output %s", async (_how, scripts, loaded) => {
  expect(await prepareFor(scripts, loaded)).toBe("npm run build");
});

it.each([
  ["load the source", {}, "../src/a.js"],
  ["build first", { pretest: "npm run build" }, "../dist/a.js"],
])("takes no build for tests that %s", async (_how, scripts, loaded) => {
  expect(await prepareFor(scripts, loaded)).toBeUndefined();
});
