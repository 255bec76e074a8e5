import { once } from "node:events";
import { createServer } from "node:http";
import { expect, it, onTestFinished } from "vitest";
import { settleChecks } from "../../src/install/project-checks.ts";
import { useSandbox } from "../sandbox/support.ts";
import { openRepository } from "../support/workspace.ts";

const scripts = (table) => ({ "package.json": JSON.stringify({ scripts: table }) });

/** With `answers` there is someone to ask, and an empty answer takes the usual one. */
async function settled({ project }, answers?) {
  const questions = [];
  const ask = answers && (async (question, _label, _names, usual) => answers[questions.push(question) - 1] || usual);
  const { settings, said } = await settleChecks(project, { ask, signal: undefined, onProgress: () => {} });
  return { ...settings, said: said.join("\n"), questions };
}

it("asks nothing of a sound suite, and leaves out a linter that fails already", async () => {
  const repository = await openRepository(
    scripts({ test: "true", lint: "no-such-linter", typecheck: "true", "test:e2e": "false" }),
  );
  const { checks, said, questions } = await settled(repository, []);
  expect([checks, questions]).toEqual([{ tests: "npm test", types: "npm run typecheck" }, []]);
  expect(said).toMatch(/lint .*left out.*no-such-linter/);
  expect(said).toContain("npm run test:e2e is not among them");
});

it.each([
  ["loads the build", "grep -q 5 dist/a", "make -k build"],
  ["loads the source", "grep -q 5 a .env", undefined],
  ["fails either way", "false", undefined],
])("writes a prepare only where it is needed, for a suite that %s", async (_how, line, prepare) => {
  const Makefile = `build:\n\tmkdir -p dist; cp a dist\ncheck:\n\t${line}\n`;
  const repository = await openRepository({ Makefile, a: "5", ".gitignore": "dist\n.env", "dist/a": "5", ".env": "" });
  expect((await settled(repository)).prepare).toBe(prepare);
});

it("runs a suite past the usual limit to its end, and writes a limit that fits", async () => {
  const config = { ".crucible/config.json": '{"timeouts":{"check":0.1}}' };
  const { checks } = await settled(await openRepository({ ...config, Makefile: "test:\n\tsleep 0.3\n" }));
  expect(checks.tests.timeout).toBeGreaterThanOrEqual(3);
});

it("offers the network to a suite that cannot reach a server, and to no other", async ({ skip }) => {
  const server = createServer((_, reply) => reply.end()).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const repository = await openRepository({
    Makefile: `test:\n\tnode -e 'fetch("http://127.0.0.1:${server.address().port}")'`,
  });
  await useSandbox("overlay", repository, skip);
  expect((await settled(repository)).said).toContain('"network": true');
  expect((await settled(repository, [""])).checks).toEqual({ tests: { run: "make -k test", network: true } });
  repository.write({ Makefile: "test:\n\tfalse" });
  const { said, questions } = await settled(repository, [""]);
  expect([said, ...questions].join()).not.toContain("network");
});

it("writes null for tests that have no command, until it is told one", async () => {
  const repository = await openRepository({ "test/a_test.exs": "" });
  expect(await settled(repository)).toMatchObject({
    checks: { tests: null },
    said: expect.stringContaining("a_test.exs"),
  });
  repository.project.config.checks = { lint: "mine", tests: null };
  expect((await settled(repository, ["test -d test"])).checks).toEqual({ lint: "mine", tests: "test -d test" });
});
