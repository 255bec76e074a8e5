import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { ACTIVE_SENTINEL, KILL_SWITCH } from "../project/controls.ts";
import { git } from "../git/git.ts";
import { runProcess } from "../process/processes.ts";
import { withScratchFolder } from "../process/scratch-folders.ts";
import { writeRaw } from "./files.ts";

const groupSchema = z.object({ matcher: z.string().default(""), hooks: z.array(z.object({ command: z.string() })) });
const hooksSchema = z.object({
  modules: z.array(z.string()).default([]),
  hooks: z.object({ PreToolUse: z.array(groupSchema) }),
});

/**
 * Runs the plugin's own hook commands as Claude Code would, in a scratch project, on a write that they must deny
 * and one that they must allow. Returns what went wrong, if anything.
 */
export async function probeGuard(plugin: string): Promise<string | undefined> {
  const { modules, hooks } = hooksSchema.parse(JSON.parse(readFileSync(join(plugin, "hooks/hooks.json"), "utf8")));
  const missing = modules.map((path) => join(plugin, "hooks", path)).find((path) => !existsSync(path));
  if (missing) return `${missing} is missing`;
  const groups = hooks.PreToolUse.filter(({ matcher }) => matcher === "*" || new RegExp(matcher).test("Write"));
  const commands = groups.flatMap((group) => group.hooks.map(({ command }) => command));
  return withScratchFolder(async (root) => {
    await git({ root }, ["init", "--quiet"]);
    writeRaw(join(root, ACTIVE_SENTINEL), "");
    if (!(await denialOf(KILL_SWITCH, commands, plugin, root)))
      return "the guard did not deny a write to the kill switch";
    // A hook that has crashed denies everything.
    const denial = await denialOf("notes.md", commands, plugin, root);
    return denial && `the guard denied an ordinary write: ${denial.slice(0, 300)}`;
  });
}

async function denialOf(path: string, commands: string[], plugin: string, cwd: string): Promise<string | undefined> {
  const input = JSON.stringify({
    hook_event_name: "PreToolUse",
    session_id: "doctor",
    cwd,
    tool_name: "Write",
    tool_use_id: "doctor",
    tool_input: { file_path: join(cwd, path), content: "" },
  });
  const env = { CLAUDE_PLUGIN_ROOT: plugin, CLAUDE_PROJECT_DIR: cwd, CRUCIBLE_MOD: "", CRUCIBLE_DISABLE: "" };
  for (const command of commands) {
    const result = await runProcess({ command: "/bin/sh", args: ["-c", command], cwd, env, input, timeoutMs: 30_000 });
    if (result.exitCode === 2 || result.stdout.includes('"permissionDecision":"deny"'))
      return `${result.stdout}${result.stderr}`.trim() || "no reason given";
  }
  return undefined;
}
