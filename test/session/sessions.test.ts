import { expect, it } from "vitest";
import { checkoutFile } from "../../src/session/session-files.ts";
import { activeProject, sessionIn } from "../hosts/claude-code/host.ts";

it("takes a command in Gemini's shell, which is told no session id, for that of the Gemini session in a turn", async () => {
  const project = activeProject();
  await sessionIn(project).type("Hello");
  const file = checkoutFile(".");
  project.write({ [file]: project.read(file).replace('"host":"claude"', '"host":"gemini"') });
  const next = async (env) => (await project.crucible(["next"], { env })).all;
  expect(await next({ GEMINI_CLI: "1" })).toContain("this session has changed no file");
  expect(await next({})).toContain("for the agent in a session");
});
