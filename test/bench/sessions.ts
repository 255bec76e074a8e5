import { cpSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY } from "../support/project.ts";
import { type Job, time } from "./measure.ts";
import type { Project } from "./projects.ts";

export const PLUGIN = join(REPOSITORY, "plugin");

/** A session as the hooks see it. Each event goes through the plugin's own shell line. */
export function sessionIn({ root, home, env: bare }: Project, id: string) {
  const { hooks } = JSON.parse(readFileSync(join(PLUGIN, "hooks/hooks.json"), "utf8"));
  const env = { ...bare, CLAUDE_PLUGIN_ROOT: PLUGIN, CLAUDE_CODE_SESSION_ID: id, CLAUDE_PID: String(process.pid) };
  const hook = (event: string, fields = {}): Job => ({
    argv: ["sh", "-c", hooks[event][0].hooks[0].command],
    cwd: root,
    env,
    input: JSON.stringify({ hook_event_name: event, session_id: id, cwd: root, ...fields }),
  });
  time(hook("SessionStart"));
  return {
    env,
    useTool: () => time(hook("PreToolUse", { tool_name: "Bash", tool_input: { command: "make" } })),
    /** Always the first Stop of the turn: what one records, the next must not find. */
    stop(expected: Partial<Job> = {}): Job {
      const [state, saved] = [join(root, ".crucible/state"), join(home, `records-${id}`)];
      const copy = (from, to) => {
        for (const name of ["checkout.json", "inbox"]) {
          rmSync(join(to, name), { recursive: true, force: true });
          if (existsSync(join(from, name))) cpSync(join(from, name), join(to, name), { recursive: true });
        }
      };
      copy(state, saved);
      const reset = () => copy(saved, state);
      return { ...hook("Stop"), ...expected, reset };
    },
  };
}
