import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { fingerprint } from "../../src/git/fingerprint.ts";
import { OWNER } from "../../src/process/owners.ts";
import { openProject } from "../../src/project/project.ts";
import { withScratchCheckout } from "../../src/sandbox/scratch-checkout.ts";
import { scratchFolder } from "../support/project.ts";
import { openRepository } from "../support/workspace.ts";

const run = (cwd, line) => execFileSync("sh", ["-c", line], { cwd, encoding: "utf8" }).trim();

it("holds exactly the tree", async () => {
  const { project, write, base } = await openRepository({ a: "1", ".gitattributes": "a export-ignore" });
  write({ draft: "uncommitted" });
  const start = await base();
  write({ a: "2", added: "x" });
  const copied = await withScratchCheckout(project, start, async (root) => fingerprint(await openProject(root)));
  expect(copied).toBe(start.tree);
});

it("has the ignored dependencies and no build output, or no ignored file at all", async () => {
  const { project, base, write } = await openRepository({ ".gitignore": "*\n!.gitignore\n" });
  write({ "node_modules/x": "", "dist/x": "", ".env": "", "py/pyvenv.cfg": "" });
  const listed = async (options) =>
    withScratchCheckout(project, { ...(await base()), ...options }, async (root) => readdirSync(root).sort());
  expect(await listed({})).toEqual([".env", ".git", ".gitignore", "node_modules", "py"]);
  expect(await listed({ ignored: false })).toEqual([".git", ".gitignore"]);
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
