// Plays Claude Code's side of the command hooks: the plugin's own hooks.json, run by a real shell.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { vi } from "vitest";
import { findSandbox } from "../../../src/checks/find-sandbox.ts";
import { acceptConfig } from "../../../src/project/accepted-config.ts";
import { readConfig } from "../../../src/project/config.ts";
import { forgeProject } from "../../support/forge.ts";
import { REPOSITORY } from "../../support/project.ts";

export const PLUGIN = join(REPOSITORY, "plugin");
export const GOODBYE = { "greet.sh": 'echo goodbye "$1"\n' };
export const FAREWELL = { "greet.sh": 'echo farewell "$1"\n' };
/** Where there is no sandbox, the standing consent that `setup` would offer. */
export const CONSENT = (await findSandbox()).kind === "none" ? { CRUCIBLE_SANDBOX: "off" } : {};
const { hooks } = JSON.parse(readFileSync(join(PLUGIN, "hooks/hooks.json"), "utf8"));

/** A committed project that has opted in. The session is its executor, and scripted programs fill every other role. */
export function activeProject({
  agents = {},
  config = {},
  roles = {},
  files = {},
  isAccepted = true,
  isOn = true,
} = {}) {
  const cast = { ...config, agents: { executor: "claude", ...agents } };
  const project = forgeProject({ roles, files: { ...(isOn && { ".crucible/active": "" }), ...files }, config: cast });
  const { root, home } = project;
  project.write({ "evidence/completion-gate/.gitkeep": "" });
  if (isAccepted) {
    vi.stubEnv("XDG_CONFIG_HOME", join(home, ".config"));
    acceptConfig({ root, gitFolder: "", objectFolder: join(root, ".git/objects"), config: readConfig(root) });
    vi.unstubAllEnvs();
  }
  return project;
}

export function sessionIn(project, { id = randomUUID(), env = {}, cwd = project.root } = {}) {
  const shared = { CLAUDE_CODE_SESSION_ID: id, CLAUDE_PID: String(process.pid), ...CONSENT, ...env };

  function start(event, fields: Record<string, unknown> = {}) {
    const subject = event.includes("ToolUse") ? fields.tool_name : fields.command_name;
    const payload = { session_id: id, cwd: session.cwd, hook_event_name: event, ...fields };
    return hooks[event]
      .filter(({ matcher = "" }) => new RegExp(matcher).test(subject as string))
      .map(({ hooks: [{ command }] }) =>
        execa("sh", ["-c", command], {
          cwd: session.cwd,
          input: JSON.stringify(payload),
          reject: false,
          extendEnv: false,
          env: { ...project.env, CLAUDE_PLUGIN_ROOT: PLUGIN, CLAUDE_PROJECT_DIR: project.root, ...shared },
        }),
      );
  }

  /** `toUser` and `toAgent` are what each was told, and `said` is all that was printed. */
  async function fire(event, fields = {}) {
    const results = await Promise.all(start(event, fields));
    const {
      exitCode = 0,
      stdout = "",
      stderr = "",
    } = results.find((one) => one.exitCode || one.stdout || one.stderr) ?? {};
    const { hookSpecificOutput: specific = {}, systemMessage, stopReason } = stdout ? JSON.parse(stdout) : {};
    const toAgent = specific.additionalContext ?? specific.permissionDecisionReason ?? (stderr || undefined);
    return { exitCode, said: stdout + stderr, toUser: systemMessage ?? stopReason, toAgent, ...specific };
  }

  const session = {
    id,
    cwd,
    fire,
    start: () => fire("SessionStart", { source: "startup" }),
    async type(prompt) {
      const submitted = await fire("UserPromptSubmit", { prompt });
      const [, name, text = ""] = /^\/(\S+)(?: (.*))?$/s.exec(prompt) ?? [];
      return name ? fire("UserPromptExpansion", { command_name: name, command_args: text }) : submitted;
    },
    before: (tool, input, more = {}) =>
      fire("PreToolUse", { tool_name: tool, tool_input: input, tool_use_id: randomUUID(), ...more }),
    /** A tool call that can write, and what it wrote. */
    async write(files = {}) {
      await session.before("Bash", { command: "make" });
      project.write(files);
    },
    stop: (more = {}) => fire("Stop", { stop_hook_active: false, background_tasks: [], ...more }),
    /** The process of a Stop hook that has just begun. */
    stopping: () => start("Stop")[0],
    crucible: (...args) => project.crucible(args, { env: shared, cwd: session.cwd }),
  };
  return session;
}

export async function startedSession(project, options = {}) {
  const session = sessionIn(project, options);
  await session.start();
  return session;
}
