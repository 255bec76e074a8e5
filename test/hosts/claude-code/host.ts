// Plays Claude Code's side of the command hooks: the plugin's own hooks.json, run by a real shell.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { FORGE_ROLES } from "../../../machines/schemas/roles.ts";
import { forgeProject } from "../../support/forge.ts";
import { REPOSITORY } from "../../support/project.ts";
import { replyOf } from "./model.ts";

export const PLUGIN = join(REPOSITORY, "plugin");
export const GOODBYE = { "greet.sh": 'echo goodbye "$1"\n' };
const { hooks } = JSON.parse(readFileSync(join(PLUGIN, "hooks/hooks.json"), "utf8"));

/** A committed project that has opted in. Scripted programs fill every role but `subagents` and the executor. */
export function activeProject({ subagents = [] as string[], config = {}, roles = {}, files = {} } = {}) {
  const agents = Object.fromEntries(["executor", ...subagents].map((role) => [role, "claude"]));
  const project = forgeProject({ roles, files: { ".crucible/active": "", ...files }, config: { ...config, agents } });
  project.write({ "evidence/completion-gate/.gitkeep": "" });
  return project;
}

export function sessionIn(project, { id = randomUUID(), env = {}, cwd = project.root } = {}) {
  const shared = { CLAUDE_CODE_SESSION_ID: id, CLAUDE_PID: String(process.pid), ...env };

  async function fire(event, fields: Record<string, string | object | number | boolean> = {}) {
    const subject = event.includes("ToolUse") ? fields.tool_name : (fields.command_name ?? fields.agent_type);
    const payload = { session_id: id, cwd: session.cwd, hook_event_name: event, ...fields };
    const results = await Promise.all(
      hooks[event]
        .filter(({ matcher = "" }) => new RegExp(matcher).test(subject as string))
        .map(({ hooks: [{ command }] }) =>
          execa("sh", ["-c", command], {
            cwd: session.cwd,
            input: JSON.stringify(payload),
            reject: false,
            extendEnv: false,
            env: { ...project.env, CLAUDE_PLUGIN_ROOT: PLUGIN, CLAUDE_PROJECT_DIR: project.root, ...shared },
          }),
        ),
    );
    const {
      exitCode = 0,
      stdout = "",
      stderr = "",
    } = results.find((one) => one.exitCode || one.stdout || one.stderr) ?? {};
    const output = stdout ? JSON.parse(stdout) : {};
    return { exitCode, stderr, output, said: stdout + stderr, ...output.hookSpecificOutput };
  }

  const session = {
    id,
    cwd,
    fire,
    start: () => fire("SessionStart", { source: "startup" }),
    async type(prompt) {
      await fire("UserPromptSubmit", { prompt });
      const [, name, text = ""] = /^\/(\S+)(?: (.*))?$/s.exec(prompt) ?? [];
      return name ? (await fire("UserPromptExpansion", { command_name: name, command_args: text })).output : {};
    },
    before: (tool, input, more = {}) =>
      fire("PreToolUse", { tool_name: tool, tool_input: input, tool_use_id: randomUUID(), ...more }),
    /** A tool call that can write, and what it wrote. */
    async write(files = {}) {
      await session.before("Bash", { command: "make" });
      project.write(files);
    },
    stop: (more = {}) => fire("Stop", { stop_hook_active: false, background_tasks: [], ...more }),
    crucible: (...args) => project.crucible(args, { env: shared, cwd: session.cwd }),
    next: (...args) => session.crucible("next", ...args),

    /** Starts a role's subagent in the background. */
    async dispatch(role, input = {}) {
      const call = {
        tool_name: "Agent",
        tool_use_id: randomUUID(),
        tool_input: { subagent_type: `crucible:${role}`, prompt: "go", ...input },
      };
      const ruling = await fire("PreToolUse", call);
      const agent = { agent_id: `a${randomUUID().slice(0, 8)}`, agent_type: `crucible:${role}` };
      if (ruling.permissionDecision !== "deny") {
        await fire("SubagentStart", agent);
        await fire("PostToolUse", { ...call, tool_response: { status: "async_launched", agentId: agent.agent_id } });
      }
      const reply = (text = JSON.stringify(replyOf(role, project.runs().at(-1)))) =>
        fire("SubagentStop", { ...agent, last_assistant_message: text });
      return { ...ruling, id: agent.agent_id, reply };
    },
  };
  return session;
}

export async function startedSession(project, options = {}) {
  const session = sessionIn(project, options);
  await session.start();
  return session;
}

/** The roles that the output of `crucible next` asks for. */
export function rolesIn(text) {
  return FORGE_ROLES.filter((role) => text.includes(`\n  crucible:${role}\n`));
}
