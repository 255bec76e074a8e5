import { expect, it } from "vitest";
import { checksToRun } from "../../../src/checks/suites/checks-to-run.ts";
import { readConfig } from "../../../src/project/config.ts";
import { openRepository } from "../../support/workspace.ts";

const CONFIG = ".crucible/config.json";

/** The work changes the config from `before` to `after`, and takes the scripts out of package.json. */
async function changing(before, after = before) {
  const scripts = '{"scripts":{"test":"jest","lint":"eslint ."}}';
  const { project, write, keep } = await openRepository({ "package.json": scripts, [CONFIG]: JSON.stringify(before) });
  const baseTree = await keep();
  write({ "package.json": "{}", [CONFIG]: JSON.stringify(after) });
  return (occasion = "run") => checksToRun({ ...project, config: readConfig(project.root) }, baseTree, occasion);
}

const names = (found) =>
  Object.entries(found).flatMap(([list, checks]) => checks.map((check) => `${list} ${check.name ?? check}`));

it.each([
  [{ tests: "forbid" }, []],
  [{ tests: "run" }, ["npm test"]],
  [{ tests: "run", checks: {} }, []],
  [{ tests: "forbid", checks: { e2e: { run: "./e2e", network: true } } }, ["./e2e"]],
])("under %j would run %j", async (config, commands) => {
  const { own, replaced } = await (await changing(config))();
  expect([...own, ...replaced].map(({ run }) => run)).toEqual(commands);
});

it("gives each occasion the checks that are due then", async () => {
  const kept = { unit: "./unit", e2e: { run: "./e2e", when: "push" }, open: null };
  const dropped = { lint: "./lint", load: { run: "./load", when: "push" } };
  const due = await changing({ checks: { ...kept, ...dropped } }, { checks: kept });
  expect(names(await due("run"))).toEqual(["own unit", "replaced lint.base", "leftToPush e2e", "unfilled open"]);
  expect(names(await due("push"))).toEqual(["own e2e", "replaced load.base"]);
  expect(names(await due("all"))).toEqual([
    "own unit",
    "own e2e",
    "replaced lint.base",
    "replaced load.base",
    "unfilled open",
  ]);
});

it.each([
  [{ run: "./other" }, {}, 1],
  [{ network: true }, {}, 1],
  [{ needs: ["SHOP_KEY"] }, {}, 1],
  [{}, { prepare: "make" }, 1],
  [{}, { services: { app: { run: "./app" } } }, 1],
  [{ timeout: 5, allowFailures: true }, {}, 0],
])("after %j and %j, holds the work to %i of the base tree's checks", async (keys, config, count) => {
  const due = await changing(
    { checks: { unit: "./unit" } },
    { checks: { unit: { run: "./unit", ...keys } }, ...config },
  );
  expect((await due()).replaced).toHaveLength(count);
});

it("gives a replaced check the longer of its two limits, and a name that fits", async () => {
  const long = "x".repeat(64);
  const limited = (run, timeout) => ({ run, timeout });
  const due = await changing(
    { checks: { raised: limited("a", 10), lowered: limited("b", 10), [long]: limited("c", 0.5) } },
    { checks: { raised: limited("d", 20), lowered: limited("e", 5) } },
  );
  expect((await due()).replaced.map(({ name, timeout }) => [name, timeout])).toEqual([
    ["raised.base", 20],
    ["lowered.base", 10],
    [`${long.slice(5)}.base`, 0.5],
  ]);
});
