import { expect, it } from "vitest";
import { sessionFile } from "../../src/session/session-files.ts";
import { activeProject, startedSession } from "../hosts/claude-code/host.ts";

it("takes a command in Gemini's shell, which is told no session id, for the live Gemini session's", async () => {
  const project = activeProject();
  const record = sessionFile(".", (await startedSession(project)).id, "record");
  project.write({ [record]: JSON.stringify({ ...JSON.parse(project.read(record)), host: "gemini" }) });
  const next = async (env) => (await project.crucible(["next"], { env })).all;
  expect(await next({ GEMINI_CLI: "1" })).toContain("this session has changed no file");
  expect(await next({})).toContain("for the agent in a session");
});
