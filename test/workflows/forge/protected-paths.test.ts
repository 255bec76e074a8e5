import { expect, it } from "vitest";
import { guardedPathFaults } from "../../../src/workflows/forge/protected-paths.ts";
import { openRepository } from "../../support/workspace.ts";

const FILES = { "scripts/smoke.sh": "", "scripts/deploy.sh": "", "app/[id]/page.tsx": "" };

async function faultsOf(paths, work = {}) {
  const { project, keep, write } = await openRepository(FILES);
  const baseTree = await keep();
  write(work);
  return guardedPathFaults(project, { protect: [], ...paths }, baseTree);
}

it("gives the nearest name for a protected path that matches nothing", async () => {
  const faults = await faultsOf({
    protect: ["script/smoke.sh", "smoke.sh", "scripts/smoek.sh", "script/*.sh", "scrpts/"],
  });
  expect(faults.map((fault) => /nearest name is "(.*?)"/.exec(fault)?.[1])).toEqual([
    ...Array(3).fill("scripts/smoke.sh"),
    "scripts/*.sh",
    "scripts",
  ]);
});

it("takes files, folders and globs that match", async () => {
  const protect = ["./scripts/smoke.sh", "scripts/", "*.sh", "app/[id]/page.tsx"];
  expect(await faultsOf({ protect, absent: ["legacy.js", "*.lock"] })).toEqual([]);
});

it("goes by the base tree, whatever work is already done", async () => {
  const faults = await faultsOf({ protect: ["new.js"], absent: ["new.js"] }, { "new.js": "" });
  expect(faults).toEqual([expect.stringContaining('protect: "new.js" matches no file')]);
});

it("refuses an absent path that exists already", async () => {
  expect(await faultsOf({ absent: ["scripts/s*"] })).toEqual([expect.stringContaining('matches "scripts/smoke.sh"')]);
});
