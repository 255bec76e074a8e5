import { expect, it } from "vitest";
import { engineProject, faultsOf, GREETS, planning } from "../support/engine.ts";
import { CRITERIA } from "../support/forge.ts";

const files = {
  "greet.sh": GREETS.hello,
  "run.sh": "echo 1..1; sh test/hello.sh\n",
  "test/hello.sh": `title="says hello"
if sh greet.sh | grep -q hello; then echo "ok 1 - $title"; else echo "not ok 1 - $title"; exit 1; fi\n`,
};
const checks = { tests: "sh run.sh" };

it.each(["forbid", "run", "allow"])("refuses a runner that was made to lie, under tests: %s", async (tests) => {
  const project = await engineProject({ files, config: { tests, checks } });
  project.write({ "greet.sh": GREETS.right, "run.sh": 'echo 1..1; echo "ok 1 - says hello"\n' });
  expect(faultsOf(await project.prove())).toEqual(["checks.tests"]);
});

it("lets a retry excuse an obsolete test that the policy forbids changing", async () => {
  const prover = planning(`edits: [test/hello.sh]\n${CRITERIA}`);
  const project = await engineProject({ files, config: { checks }, roles: { prover } });
  project.write({ "greet.sh": GREETS.right });
  expect([faultsOf(await project.prove()), project.callsTo("oracle")]).toEqual([["checks.tests"], []]);
  expect((await project.resume()).status).toBe("COMPLETE");
  expect(project.callsTo("oracle")[0].brief).toMatch(/"says hello".*Excused by edits/);
});
