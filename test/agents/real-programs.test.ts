// What every role needs of each real program. The model is scripted.
import { describe, expect, test } from "vitest";
import { claudeEnvironment, codexEnvironment, geminiEnvironment } from "../support/agent-programs.ts";
import { createProject } from "../support/project.ts";
import { scriptedAnthropic } from "../support/scripted-anthropic.ts";
import { scriptedGemini } from "../support/scripted-gemini.ts";
import { scriptedOpenai } from "../support/scripted-openai.ts";
import { inTurn, PASS, useCaller } from "./calls.ts";

const call = useCaller();

const SCREENSHOT = "evidence/validation-artifacts/1/page.png";
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

const PROGRAMS = {
  claude: { server: scriptedAnthropic, environment: claudeEnvironment, tool: "Read", key: "file_path" },
  codex: { server: scriptedOpenai, environment: codexEnvironment, tool: "view_image", key: "path" },
  gemini: { server: scriptedGemini, environment: geminiEnvironment, tool: "read_file", key: "file_path" },
};

const blocker = { severity: "major", summary: "It crashes.", citation: "a.txt:1" };
const REPLIES = {
  prover: { title: "Start it", plan: "# Plan", probes: [{ claim: "It starts", run: "true" }], amendments: [] },
  "oracle-auditor-3": {
    ...PASS,
    verdict: "BLOCK",
    blockers: [{ ...blocker, run: "false" }, blocker],
    rulings: [{ probe: "PROBE-1", ruling: "minor", reason: "Far-fetched." }],
    checksWanted: "",
  },
};

describe.each(Object.entries(PROGRAMS))("%s", (backend, { server, environment, tool, key }) => {
  async function setUp(script) {
    const project = createProject({ "evidence/.gitignore": "/*/\n", ".gitignore": ".env\n", ".env": "mine" });
    project.write({ [SCREENSHOT]: Buffer.from(PIXEL, "base64"), "evidence/runs/1/vote.md": "the other seat" });
    const { url, requests } = await server(script);
    const env = environment(project.home, url);
    const ask = (request = {}) => call(project.root, env, { backend, hidden: ["evidence/runs/**"], ...request });
    return { ask, sent: () => JSON.stringify(requests.at(-1).body) };
  }

  test.each(Object.entries(REPLIES))("takes the reply format of the %s", async (role, json) => {
    const { ask } = await setUp(() => ({ json }));
    expect(await ask({ role })).toMatchObject({ ok: true, reply: json });
  });

  test("shows a seat a git-ignored screenshot, and not the hidden file beside it", async () => {
    const open = (path) => ({ tool, input: { [key]: path } });
    const { ask, sent } = await setUp(inTurn(open(SCREENSHOT), open("evidence/runs/1/vote.md"), { json: PASS }));
    expect(await ask()).toMatchObject({ ok: true });
    expect(sent()).toContain(PIXEL.slice(0, 16));
    expect(sent()).not.toContain("the other seat");
  });
});
