import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { ACTIVE_SENTINEL, KILL_SWITCH } from "../evidence/controls.ts";
import { runProcess } from "../workspace/processes.ts";
import { withScratchFolder } from "../workspace/scratch-folders.ts";
import { writeRaw } from "./files.ts";

const groupSchema = z.object({ matcher: z.string().default(""), hooks: z.array(z.object({ command: z.string() })) });
const hooksSchema = z.object({
  modules: z.array(z.string()).default([]),
  hooks: z.object({ PreToolUse: z.array(groupSchema) }),
});

/**
 * Runs the plugin's own hook commands as Claude Code would, in a scratch project, on a write that they must deny.
 * Returns what went wrong, if anything.
 */
export async function probeGuard(plugin: string): Promise<string | undefined> {
  const { modules, hooks } = hooksSchema.parse(JSON.parse(readFileSync(join(plugin, "hooks/hooks.json"), "utf8")));
  const missing = modules.map((path) => join(plugin, "hooks", path)).find((path) => !existsSync(path));
  if (missing) return `${missing} is missing`;
  const groups = hooks.PreToolUse.filter(({ matcher }) => matcher === "*" || new RegExp(matcher).test("Write"));
  return withScratchFolder(async (cwd) => {
    mkdirSync(join(cwd, ".git"));
    writeRaw(join(cwd, ACTIVE_SENTINEL), "");
    const input = JSON.stringify({
      hook_event_name: "PreToolUse",
      session_id: "doctor",
      cwd,
      tool_name: "Write",
      tool_use_id: "doctor",
      tool_input: { file_path: join(cwd, KILL_SWITCH), content: "" },
    });
    const env = { CLAUDE_PLUGIN_ROOT: plugin, CLAUDE_PROJECT_DIR: cwd, CRUCIBLE_MOD: "", CRUCIBLE_DISABLE: "" };
    let said = "";
    for (const { command } of groups.flatMap((group) => group.hooks)) {
      const result = await runProcess({
        command: "/bin/sh",
        args: ["-c", command],
        cwd,
        env,
        input,
        timeoutMs: 30_000,
      });
      // A hook that crashed denies too, but without the guard's reason.
      if (/"permissionDecision":"deny".*Only the user/.test(result.stdout)) return undefined;
      said ||= (result.stderr || result.stdout).trim().slice(0, 300);
    }
    return `the guard did not deny a write to the kill switch${said && `: ${said}`}`;
  });
}
