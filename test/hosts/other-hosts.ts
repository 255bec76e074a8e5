// The real `codex` and `gemini`, with one scripted model behind both the session and its roles.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { codexEnvironment, geminiEnvironment } from "../support/agent-programs.ts";
import { planText } from "../support/forge.ts";
import { createProject } from "../support/project.ts";
import { scriptedGemini } from "../support/scripted-gemini.ts";
import { scriptedOpenai } from "../support/scripted-openai.ts";
import { CONSENT } from "./claude-code/host.ts";

export const HOSTS = {
  codex: {
    server: scriptedOpenai,
    environment: codexEnvironment,
    ruleFile: "AGENTS.md",
    sigil: "$",
    model: "gpt-5.5",
    // Headless, nobody can answer the questions about trust and edits that a user meets once.
    args: ["exec", "--sandbox", "danger-full-access", "--dangerously-bypass-hook-trust", "-m", "gpt-5.5", "-"],
    write: (path, text) => ({
      tool: "apply_patch",
      input: `*** Begin Patch\n*** Add File: ${path}\n+${text}\n*** End Patch\n`,
    }),
    shell: (cmd) => ({ tool: "exec_command", input: { cmd } }),
  },
  gemini: {
    server: scriptedGemini,
    environment: geminiEnvironment,
    ruleFile: "GEMINI.md",
    sigil: "/",
    model: "gemini-2.5-pro",
    args: ["--skip-trust", "--approval-mode", "yolo", "-m", "gemini-2.5-pro"],
    write: (file_path, text) => ({ tool: "write_file", input: { file_path, content: `${text}\n` } }),
    shell: (command) => ({ tool: "run_shell_command", input: { command } }),
  },
};

/** A project that `crucible setup` has prepared for the host. The session's model plays `replies` in order. */
export async function hostedProject(name, replies = [], flags = []) {
  const host = HOSTS[name];
  const project = createProject({ "greet.sh": 'echo hello "$1"\n' }, { folder: "Pat Doe/my app (v2)" });
  const main = [];
  const roles = [];
  const { url } = await host.server((request) => {
    const said = JSON.stringify(request.body);
    // Only a role is given a reply format.
    if (!/\\?"(?:probes|blockers)\\?":/.test(said)) return replies[main.push(request) - 1] ?? { text: "Done." };
    const isJudge = /\\?"blockers\\?":/.test(said);
    roles.push({ role: isJudge ? "judge" : "prover", ...request });
    if (!isJudge) return { json: { summary: "Two criteria", plan: planText(), probes: [] } };
    const run = readdirSync(join(project.root, "evidence/runs"))
      .sort()
      .findLast((id) => id.endsWith("-prove"));
    return { json: { verdict: "APPROVE", summary: "Sound", citations: [`evidence/prd/${run}/task.txt:1`] } };
  });
  const env = { ...host.environment(project.home, url), ...CONSENT };
  const crucible = (args) => project.crucible(args, { env });
  const program = (args, input = "") =>
    execa(name, args, { cwd: project.root, env, extendEnv: false, input, all: true, reject: false });
  const setup = await crucible(["setup", "--host", name, ...flags]);
  if (setup.exitCode !== 0) throw new Error(setup.all);
  project.commit("Set Crucible up");
  return { ...project, env, crucible, program, main, roles, say: (prompt) => program(host.args, prompt) };
}
