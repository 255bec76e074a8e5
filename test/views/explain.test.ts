import { expect, it } from "vitest";
import { createMachine } from "xstate";
import { phasesOf } from "../../machines/workflow.ts";
import { explanationText } from "../../src/views/explain/drawing.ts";
import { explain, MACHINES } from "../../src/views/explain/explanation.ts";
import { outlineOf } from "../../src/views/explain/outline.ts";
import { forgeProject, TASK } from "../support/forge.ts";
import { createProject } from "../support/project.ts";

it("reads phases, forks, loops and refusals from a machine that it has never seen", () => {
  const phase = (number, more = {}) => ({ phase: number, title: number, ...more });
  const branch = (number) => ({ meta: phase(number), initial: "done", states: { done: { type: "final" } } });
  const machine = createMachine({
    initial: "both",
    states: {
      both: { type: "parallel", states: { left: branch("1"), right: branch("2") }, onDone: "judge" },
      judge: {
        meta: phase("3", { role: "judge", refusal: "it is bad" }),
        on: { judged: [{ guard: "needsMore", target: "tidying" }, { guard: "isBad", target: "refused" }, "complete"] },
      },
      tidying: { on: { tidied: "both" } },
      complete: { type: "final" },
      refused: { type: "final" },
    },
  });
  const { stages, edges } = outlineOf(machine);
  expect(stages.slice(0, 3)).toMatchObject([{ group: "both" }, { group: "both" }, { roles: ["judge"] }]);
  expect(edges.map(({ from, to, when }) => [from, to, when].join(" ").trim())).toEqual([
    "start left",
    "start right",
    "left judge",
    "right judge",
    "judge left needs more",
    "judge right needs more",
    "judge complete",
    "judge refused it is bad",
  ]);
});

it.for([...MACHINES])("draws every phase of %s, with a way on, within 80 columns", ([name, machine]) => {
  const explanation = explain(name, undefined);
  const text = explanationText(explanation, 80);
  expect(text.split("\n").filter((line) => line.length > 80)).toEqual([]);
  for (const { key, number, title } of phasesOf(machine)) {
    expect(text).toContain(`${number} ${title}`);
    expect(explanation.edges.some(({ from, to }) => from === key && to !== "refused")).toBe(true);
  }
  expect(explanation.edges.filter(({ to }) => !explanation.stages.some(({ key }) => key === to))).toEqual([]);
});

it("marks the present run's position, also for a command that borrows the machine", async () => {
  const project = forgeProject();
  await project.crucible(["forge", TASK]);
  const { stdout } = await project.crucible(["explain", "remediate"]);
  expect(stdout).toMatch(/HALTED[^]*✓ 3 Planning[^]*! 4 Plan review +◀ halted here[^]*○ 5 Execute/);
  await project.crucible(["enable"]);
  expect((await project.crucible(["explain", "disable"])).stdout).toContain("Active  ◀ here");
});

it("works outside a repository, and suggests a name for a mistyped one", async () => {
  const { crucible, outside } = createProject();
  const explained = JSON.parse((await crucible(["explain", "--json"], { cwd: outside })).stdout);
  expect(explained.stages.filter(({ number }) => number)).toHaveLength(11);
  expect(explained.position).toBeUndefined();
  expect(await crucible(["explain", "autopliot"])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("Did you mean autopilot?"),
  });
});
