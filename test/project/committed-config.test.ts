import { expect, it } from "vitest";
import { createProject } from "../support/project.ts";
import { expectExit, scriptedAgent } from "../support/forge.ts";

it("lets the branch that brings the first config verify under it", async () => {
  const project = createProject({ "greet.sh": 'echo hello "$1"\n' });
  const agent = scriptedAgent(project.outside);
  project.git("switch", "-qc", "topic");
  project.write({
    ".crucible/config.json": JSON.stringify({
      tests: "allow",
      assurance: "partial",
      agents: { default: agent.backend },
    }),
    "greet.sh": 'echo goodbye "$1"\n',
    "test/greet.test.sh": "sh greet.sh | grep goodbye\n",
  });
  expectExit(await project.crucible(["prove", "Say goodbye, with a test"]), 0);
  expect(agent.calls()).toBe(2);
  project.commit();
  expectExit(await project.crucible(["verify", "--base", "main"]), 0);
});
