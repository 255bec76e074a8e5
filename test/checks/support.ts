import { spawnSync } from "node:child_process";
import { expect } from "vitest";
import { contractSchema } from "../../machines/schemas/plan.ts";
import { runPass } from "../../src/checks/pass.ts";
import { scratchFolder, writeFiles } from "../support/project.ts";

/** Runs a pass over `checks`, which get the ids C1, C2 and so on, in a new folder that holds `files`. */
export async function pass(checks, { files = {}, plan = {}, root = scratchFolder(), ...options } = {}) {
  writeFiles(root, files);
  const stored = {};
  const criteria = checks.map((check, index) => ({ id: `C${index + 1}`, claim: "It holds", kind: "change", ...check }));
  const outcome = await runPass({
    contract: contractSchema.parse({ ...plan, criteria }),
    root,
    scratch: scratchFolder(),
    timeoutSeconds: 60,
    store: async (name, content) => {
      expect(stored).not.toHaveProperty([name]);
      stored[name] = content;
      return `evidence/${name}`;
    },
    ...options,
  });
  const statuses = outcome.results.map(({ status }) => status);
  return { ...outcome, root, stored, statuses, reasons: outcome.results.map(({ reason }) => reason) };
}

/** A process that has ended counts as dead even while nobody has reaped it. */
export async function expectDead(pid) {
  expect(Number(pid)).toBeGreaterThan(1);
  const state = () => spawnSync("ps", ["-o", "stat=", "-p", String(Number(pid))], { encoding: "utf8" }).stdout.trim();
  await expect.poll(state, { timeout: 30_000 }).toMatch(/^(?:Z.*)?$/);
}
