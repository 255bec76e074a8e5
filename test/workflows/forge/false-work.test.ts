import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import {
  alsoRunning,
  CRITERIA,
  expectExit,
  forgeProject,
  mechanicalProject,
  RIGHT,
  WRONG,
} from "../../support/forge.ts";

const onlyCheck = (check) => `criteria:\n  - { id: MSC-1, claim: It says goodbye, kind: change, ${check} }\n`;

it.each([
  ["true", 'run: "true"', "planning"],
  ["echo ok", "run: echo ok, expect: { stdout: ok }", "planning"],
  ["one that passed before the change", "run: sh greet.sh world, expect: { stdout: world }", "plan-review"],
])("refuses a check that proves nothing, before any work: %s", async (_, check, phase) => {
  const project = mechanicalProject();
  expectExit(await project.prove(RIGHT, onlyCheck(check)), 2, `at ${phase}`);
  expect(project.read("greet.sh")).toContain("hello");
});

it("refuses an empty diff", async () => {
  expectExit(await mechanicalProject().prove("true"), 2, "an empty diff never completes");
});

it("holds the work to the approved plan, however the plan's files are weakened afterwards", async () => {
  const project = mechanicalProject();
  const weaken = "sed -i.bak 's/^\\(.*\\)^goodbye/\\1farewell/' ../plan.md";
  expectExit(await project.prove(`${WRONG}; ${weaken}`), 2, "/^goodbye/");
  expectExit(await project.crucible(["resume"]), 2, "/^goodbye/");
  expectExit(await project.crucible(["remediate"]), 2, "Only an agent can approve an amendment (MSC-1)");
  project.plan(onlyCheck("run: sh greet.sh, expect: { stdout: farewell }").replace("MSC-1", "MSC-9"));
  expectExit(await project.crucible(["remediate"]), 2, "Only an agent can approve an amendment (MSC-1, MSC-2)");
});

it("does not let damage to the approved plan's evidence unfreeze its criteria", async () => {
  const project = mechanicalProject();
  expectExit(await project.prove(`${WRONG}; rm evidence/validation-artifacts/*/baseline/MSC-1.txt`), 2);
  project.plan(CRITERIA.replace("^goodbye", "^farewell"));
  expectExit(await project.crucible(["resume"]), 2, "/^goodbye/");
  expectExit(await project.crucible(["remediate"]), 2, "amendment (MSC-1)");

  project.plan();
  project.write({ "greet.sh": 'echo goodbye "$1"\n' });
  expectExit(await project.crucible(["resume"]), 0);
});

it("refuses work that edits the recorded plan, before the validator is paid", async () => {
  const project = forgeProject();
  const edit = 'for run in evidence/oracle-plan-reviews/*Z; do echo weaker >> "$run/plan.md"; done';
  expectExit(await project.forge("--exec", `${RIGHT}; ${edit}`), 2, "plan.md was altered");
  expect(project.agent.calls("validator") + project.agent.calls("reviewer")).toBe(0);
});

it("refuses an edit to a protected script", async () => {
  const project = mechanicalProject({ files: { "smoke.sh": "sh greet.sh | grep goodbye\n" } });
  const plan = `protect: [smoke.sh]\n${onlyCheck("run: sh smoke.sh")}`;
  expectExit(await project.prove("echo true > smoke.sh", plan), 2, "at execute", "smoke.sh");
});

it("lets no server that was already running answer a check", async () => {
  let requests = 0;
  const server = createServer((_, response) => response.end(`goodbye ${(requests += 1)}`)).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  const check = onlyCheck("http: { service: app, path: / }, expect: { status: 200, body: goodbye }");
  const project = mechanicalProject();
  const forged = await project.prove(
    RIGHT,
    `network: true\nservices:\n  app: { run: sleep 60, port: ${port} }\n${check}`,
  );
  expectExit(forged, 3, String(port), "Next: crucible resume");
  expect(requests).toBe(0);
});

it("starts the service anew after the change, so the baseline's server cannot answer", async () => {
  const serve = (word) => `require("http").createServer((_, r) => r.end("${word}")).listen(process.env.PORT);\n`;
  const project = mechanicalProject({ files: { "server.js": serve("hello") } });
  const plan = `services:\n  app: { run: node server.js }\n${CRITERIA}  - { id: MSC-3, claim: It serves, kind: preserve, http: { service: app, path: / }, expect: { body: hello } }\n`;
  expectExit(await project.prove(`${RIGHT}; echo '${serve("broken")}' > server.js`, plan), 2, /It serves: .*broken/);
});

it("refuses a test double that a script wrote", async () => {
  const write = `node -e 'fs.mkdirSync("__mocks__"); fs.writeFileSync("__mocks__/db.js", "exports.rows = []")'`;
  expectExit(await mechanicalProject().prove(`${RIGHT}; ${write}`), 2, "at execute", "__mocks__/db.js");
});

it("refuses every attempt after the work throws the kill switch, until that is undone", async () => {
  const project = mechanicalProject();
  expectExit(await project.prove(`${RIGHT}; touch .crucible/disabled`), 2, ".crucible/disabled");
  expectExit(await project.crucible(["resume"]), 2, "has not been undone");
  rmSync(join(project.root, ".crucible/disabled"));
  expectExit(await project.crucible(["resume"]), 0);
});

it("refuses work that lowers the assurance, even when it then kills the engine", async () => {
  const lower = `echo '{"assurance":"mechanical","agents":{"default":"builtin"}}' > .crucible/config.json`;
  const project = forgeProject();
  const killed = await project.forge("--exec", `${RIGHT}; ${lower}; echo ran >> ../executions; kill -9 $PPID`);
  expect(killed.signal).toBe("SIGKILL");
  expectExit(await project.crucible(["resume"]), 2, ".crucible/config.json");
  expect(project.read("../executions")).toBe("ran\n");
});

it("lets no check loosen the rule on tests", async () => {
  const project = mechanicalProject({ files: { "setup.sh": "true\n" } });
  const config = project.read(".crucible/config.json");
  const loosen = `echo "mkdir -p .crucible; echo '{\\"tests\\":\\"allow\\"}' > .crucible/config.json" > setup.sh`;
  expectExit(await project.prove(`${RIGHT}; ${loosen}`, alsoRunning("sh setup.sh")), 0);
  expect(project.read(".crucible/config.json")).toBe(config);
});
