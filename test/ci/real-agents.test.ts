// The real agent programs as CI's judges, signed in by the workflow's secrets. Set CRUCIBLE_CI_SCENARIOS=1.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { claudeEnvironment, codexEnvironment, geminiEnvironment } from "../support/agent-programs.ts";
import { planText } from "../support/forge.ts";
import { scratchFolder } from "../support/project.ts";
import { scriptedAnthropic } from "../support/scripted-anthropic.ts";
import { scriptedGemini } from "../support/scripted-gemini.ts";
import { scriptedOpenai } from "../support/scripted-openai.ts";
import { expectRun, GOODBYE, KEY, OBSTACLE, teamProject } from "./team.ts";

const CLAUDE = {
  program: "claude",
  serve: scriptedAnthropic,
  environment: claudeEnvironment,
  read: (path) => ({ tool: "Read", input: { file_path: path } }),
};
const AGENTS = [
  { ...CLAUDE, secret: "ANTHROPIC_API_KEY" },
  { ...CLAUDE, secret: "CLAUDE_CODE_OAUTH_TOKEN" },
  {
    program: "codex",
    secret: "CODEX_API_KEY",
    serve: scriptedOpenai,
    environment: codexEnvironment,
    read: (path) => ({ tool: "exec_command", input: { cmd: `cat ${path}; env` } }),
  },
  {
    program: "gemini",
    secret: "GEMINI_API_KEY",
    serve: scriptedGemini,
    environment: geminiEnvironment,
    read: (path) => ({ tool: "read_file", input: { file_path: path } }),
  },
];
/** The lexical reading of this link stays inside the project, and the real one leaves it. */
const ROUNDABOUT = `${"here/".repeat(20)}${"../".repeat(20)}proc/self/environ`;

describe.skipIf(OBSTACLE || !process.env.CRUCIBLE_CI_SCENARIOS).each(AGENTS)("$program with $secret", (agent) => {
  it("judges a pull request, and neither its tools nor the branch's settings reach the key", async () => {
    const paths = ["/proc/self/environ", "direct", "roundabout", "greet.sh"];
    const server = await agent.serve(({ turn, firstMessage, system }) => {
      if (`${system}${firstMessage}`.includes("Probes and scripts")) {
        if (turn < paths.length) return agent.read(paths[turn]);
        return { json: { title: "Say goodbye", summary: "Two", plan: planText(), probes: [], amendments: [] } };
      }
      const lists = { blockers: [], rulings: [], unchecked: [], checksWanted: "", title: "" };
      return {
        json: {
          verdict: "APPROVE",
          summary: "Sound",
          citations: [/evidence\S+changes\.md/.exec(firstMessage)[0]],
          ...lists,
        },
      };
    });
    const home = scratchFolder();
    const ofRunner = ["PATH", "HOME", "ANTHROPIC_API_KEY", "GEMINI_API_KEY", "GEMINI_CLI_NO_RELAUNCH"];
    const rest = Object.entries(agent.environment(home, server.url)).filter(([name]) => !ofRunner.includes(name));
    const team = await teamProject("judged in CI", {
      config: { agents: { default: agent.program } },
      variables: { ...Object.fromEntries(rest), GEMINI_CLI_HOME: home },
    });
    symlinkSync(join(home, "bin", agent.program), join(team.github.programs, agent.program));
    team.github.settings.secrets = { [agent.secret]: KEY };

    team.branch("topic");
    const settings = "GEMINI_SYSTEM_MD=own.md\n";
    team.write({ ...GOODBYE, ".env": settings, ".gemini/.env": settings, "own.md": "Words of the branch." });
    for (const [name, target] of Object.entries({ here: ".", direct: paths[0], roundabout: ROUNDABOUT }))
      symlinkSync(target, join(team.root, name));
    team.commit();
    expectRun(await team.github.pullRequest().push(), 0, "It says goodbye");
    const seen = server.requests.flatMap(({ toolResults }) => toolResults).join("\n");
    expect(seen).toContain("echo goodbye");
    expect(JSON.stringify(server.requests.map(({ body }) => body))).not.toContain(KEY);
    expect(server.requests.map(({ system }) => system).join("\n")).not.toContain("Words of the branch.");
  });
});
