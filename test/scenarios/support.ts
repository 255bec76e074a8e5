import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { faultsOf, writing } from "../support/engine.ts";
import { REPOSITORY } from "../support/project.ts";

/** A planner that gives one of the manual's example plans. */
export function planningAsInManual(name) {
  const plan = readFileSync(join(REPOSITORY, `docs/examples/${name}.md`), "utf8");
  return () => ({ plan });
}

/**
 * The wrong work must be refused over `faults` alone, at no reviewer's cost, and the right work must then complete. The
 * executor calls `afterwards` each time it has written its files.
 */
export async function refusedThenComplete(project, { task, wrong, faults, right, afterwards = () => {} }) {
  const executing = (files) => (call) => {
    const reply = writing(files)(call);
    afterwards();
    return reply;
  };
  project.roles.executor = executing(wrong);
  const refused = await project.forge({ task });
  expect(faultsOf(refused), JSON.stringify(refused.refusal ?? refused.run.context.halt)).toEqual(faults);
  expect(refused.refusal.phase).toMatch(/^(?:execute|validation)$/);
  expect(project.callsTo("reviewer")).toEqual([]);

  project.roles.executor = executing(right);
  const completed = await project.remediate();
  expect(completed.status, JSON.stringify(completed.refusal ?? completed.run.context.halt)).toBe("COMPLETE");
  expect((await project.verify()).ok).toBe(true);
  return completed;
}
