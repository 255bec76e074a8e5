import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { withLock } from "../../src/process/lock.ts";
import { OWNER } from "../../src/process/owners.ts";
import { scratchFolder } from "../support/project.ts";

function heldBy(owner, seconds) {
  const path = join(scratchFolder(), "state.json");
  const since = new Date(Date.now() - seconds * 1000);
  mkdirSync(join(`${path}.lock`, owner), { recursive: true });
  utimesSync(`${path}.lock`, since, since);
  return path;
}

it("names its holder, and is released when the change throws", async () => {
  const path = join(scratchFolder(), "state.json");
  expect(await withLock(path, () => existsSync(join(`${path}.lock`, OWNER)))).toBe(true);
  await expect(withLock(path, () => JSON.parse("{"))).rejects.toThrow(SyntaxError);
  expect(existsSync(`${path}.lock`)).toBe(false);
});

it("waits for a holder that is stalled and still alive", async () => {
  const path = heldBy(OWNER, 5);
  const changed = withLock(path, () => "changed");
  expect(await Promise.race([changed, sleep(300, "waiting")])).toBe("waiting");
  rmSync(`${path}.lock`, { recursive: true });
  expect(await changed).toBe("changed");
});

it.each([
  ["has ended", () => OWNER.replace(/^\d+/, String(spawnSync("true").pid)), 5],
  ["was killed before it gave its name", () => "", 5],
  ["has a process id that was given out again", () => OWNER, 40],
])("is taken at once from a holder that %s", async (_how, owner, seconds) => {
  const changed = withLock(heldBy(owner(), seconds), () => "changed");
  expect(await Promise.race([changed, sleep(0, "waiting")])).toBe("changed");
});
