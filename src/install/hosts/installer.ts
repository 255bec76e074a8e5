import { join } from "node:path";
import * as z from "zod";
import type { HostName, HostTraits } from "../../../machines/schemas/hosts.ts";
import type { ProgramOutput } from "../../agents/backends/backend.ts";
import { readJson } from "../../agents/backends/output.ts";
import { UserError } from "../../errors.ts";
import { git } from "../../git/git.ts";
import { runProcess } from "../../process/processes.ts";
import { withScratchFolder } from "../../process/scratch-folders.ts";
import { ACTIVE_SENTINEL, KILL_SWITCH } from "../../project/controls.ts";
import { writeRaw } from "../files.ts";

/** The gate as a host would load it. */
export interface InstalledGate {
  /** The copy of the plugin that its hooks run. */
  folder: string;
  /** Throws if the host would not run the hook. */
  guardHook(): GuardHook;
}

/** All that differs between hosts in `setup` and `doctor`. The gate is installed for the user, and acts where a project is on. */
export interface Installer extends HostTraits {
  /** Also its program's. */
  name: HostName;
  /** If not with npm. */
  howToUpdate?: string;
  /** Where it keeps the user's own settings. */
  userFolder(): string;
  /** The file of instructions that it reads in `folder`. */
  ruleFileIn(folder: string): string;
  /** Checks what it can, and returns the step that installs this very copy of Crucible, or refreshes it. */
  planInstall(cwd: string): Promise<() => Promise<string>>;
  uninstall(cwd: string): Promise<string>;
  /** Throws unless the host would load the gate in `cwd`. */
  inspect(cwd: string): Promise<InstalledGate>;
}

/** How a host calls its hooks before it writes a file. */
export interface GuardHook {
  commands: string[];
  event: string;
  tool: string;
  /** The tool's input, if that is not a `file_path` and its `content`. */
  input?(path: string): object;
  env?: Record<string, string>;
}

/** Runs one of a host's own commands, and returns what it printed. */
export async function askProgram(command: string, args: string[], cwd: string): Promise<ProgramOutput> {
  const result = await runProcess({ command, args, cwd, timeoutMs: 120_000 });
  if (result.exitCode === 0) return result;
  const cause = result.timedOut ? "it took over two minutes" : (result.stderr || result.stdout).trim();
  throw new UserError(`\`${command} ${args.join(" ")}\` failed: ${cause}\nPut that right, then run this again.`);
}

export async function askForList<T>(command: string, args: string[], cwd: string, item: z.ZodType<T>): Promise<T[]> {
  const { stdout, stderr } = await askProgram(command, args, cwd);
  // Gemini CLI prints its lists to stderr, among its notices.
  const output = stdout.trim() || stderr.slice(stderr.search(/^\[$/m), stderr.search(/^\]$/m) + 1);
  const list = readJson(output, z.array(item));
  if (list) return list;
  throw new UserError(`\`${command} ${args.join(" ")}\` printed no list. Update ${command} and try again.`);
}

/** Runs the installed commands as the host would, in a scratch project, on a write to deny and on one to allow. */
export function probeGuard(hook: GuardHook): Promise<void> {
  return withScratchFolder(async (root) => {
    await git({ root }, ["init", "--quiet"]);
    writeRaw(join(root, ACTIVE_SENTINEL), "");
    if (!(await denialOf(KILL_SWITCH, hook, root)))
      throw new UserError("the guard did not deny a write to the kill switch");
    // A hook that has crashed denies everything.
    const denial = await denialOf("notes.md", hook, root);
    if (denial) throw new UserError(`the guard denied an ordinary write: ${denial.slice(0, 300)}`);
  });
}

async function denialOf(path: string, hook: GuardHook, cwd: string): Promise<string | undefined> {
  const written = hook.input?.(join(cwd, path)) ?? { file_path: join(cwd, path), content: "" };
  const call = { hook_event_name: hook.event, tool_name: hook.tool, tool_input: written };
  const input = JSON.stringify({ session_id: "doctor", cwd, ...call });
  const env = { ...hook.env, CLAUDE_PROJECT_DIR: cwd, GEMINI_PROJECT_DIR: cwd, CRUCIBLE_MOD: "", CRUCIBLE_DISABLE: "" };
  for (const command of hook.commands) {
    const result = await runProcess({ command: "/bin/sh", args: ["-c", command], cwd, env, input, timeoutMs: 30_000 });
    if (result.exitCode === 2 || /"(?:permissionD|d)ecision":"deny"/.test(result.stdout))
      return `${result.stdout}${result.stderr}`.trim() || "no reason given";
  }
  return undefined;
}
