import { expect, it } from "vitest";
import { GREETS } from "../support/engine.ts";
import { CRITERIA, expectExit, forgeProject, inTurn, planText, say, TASK, verdict } from "../support/forge.ts";

const JUDGE = "oracle-auditor-3";
const OUT_OF_QUOTA = inTurn("echo 'usage limit' >&2; exit 1", verdict("APPROVE"));
const LATER = say({ plan: planText(CRITERIA.replace("^goodbye", "again")) });
const addLater = (project) => {
  project.write({ "greet.sh": `${GREETS.right}echo again\n` });
  project.agent.cast({ prover: LATER });
};

/** Each state: the first command's exit code, what differs from sound work, and what the user does next. */
const STATES = {
  refused: [2, { work: GREETS.wrong }, (project) => project.write({ "greet.sh": GREETS.right })],
  halted: [3, { roles: { [JUDGE]: OUT_OF_QUOTA } }, () => {}],
  "halted, and edited since": [3, { roles: { [JUDGE]: OUT_OF_QUOTA } }, (project) => project.write({ more: "x" })],
  stale: [0, {}, addLater],
} as const;

it.each(Object.entries(STATES))("names one command wherever a prove is %s, and it works", async (_, state) => {
  const [exitCode, { work = GREETS.right, roles = {} }, mend] = state as unknown as [
    number,
    Record<string, never>,
    (project) => void,
  ];
  const project = forgeProject({ roles });
  project.write({ "greet.sh": work });
  const first = await project.crucible(["prove", TASK, "--yes"]);
  expectExit(first, exitCode);
  mend(project);
  const said = [
    ...(exitCode === 0 ? [] : [first]),
    await project.crucible(["status"]),
    await project.crucible(["verify"]),
  ];
  for (const { stdout } of said) expect(stdout).toMatch(/Next: crucible prove$/);

  expectExit(await project.crucible(["prove", "--yes"]), 0);
  expectExit(await project.crucible(["verify"]), 0);
  if (exitCode !== 0) expect(project.report().task).toBe(TASK);
});

it("names `resume` for a verdict that a commit on the trunk has left behind, since `prove` would find nothing", async () => {
  const project = forgeProject();
  project.write({ "greet.sh": GREETS.right });
  await project.crucible(["prove", TASK, "--yes"]);
  project.write({ more: "x", ".crucible/active": "" });
  project.commit();
  expectExit(await project.crucible(["verify"]), 2, /Next: crucible resume$/);
  expectExit(await project.crucible(["resume"]), 0);
});
