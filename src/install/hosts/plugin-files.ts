// What the installers of Codex and Gemini take from this copy of the plugin.
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import * as z from "zod";
import { pluginRoot } from "../../project/installation.ts";
import type { HostName } from "../../../machines/schemas/hosts.ts";
import { readFrontMatter } from "../../text/front-matter.ts";

/** The engine runs inside the hooks, and a whole forge may take hours. */
export const HOOK_SECONDS = 6 * 60 * 60;

const SCRIPT = "/hooks/other-hosts.sh";
/** A hook whose script is gone must let things through: these hosts would hold a turn for ever. */
const OPENING = `/bin/sh -c '[ ! -f "$0" ] || . "$0"' '`;

export function versionOf(folder: string): string {
  const manifest: unknown = JSON.parse(readFileSync(join(folder, ".claude-plugin/plugin.json"), "utf8"));
  return z.object({ version: z.string() }).parse(manifest).version;
}

export function hookCommand(host: HostName, event: string): string {
  return `${OPENING}${pluginRoot().replaceAll("'", "'\\''")}${SCRIPT}' ${host} ${event}`;
}

/** The copy of the plugin that a hook's command runs, if it is one of ours. */
export function pluginOfHook(command: string): string | undefined {
  const end = command.lastIndexOf(`${SCRIPT}' `);
  return command.startsWith(OPENING) && end > 0
    ? command.slice(OPENING.length, end).replaceAll("'\\''", "'")
    : undefined;
}

/** The commands that a user can type in a session. Those that scaffold Claude Code's own files are left out. */
export function typedCommands(): { name: string; description: string }[] {
  const folder = join(pluginRoot(), "commands");
  return readdirSync(folder)
    .filter((file) => file.endsWith(".md") && !/^(?:agent|command|hook|skill)-new\./.test(file))
    .map((file) => {
      const { data } = readFrontMatter(readFileSync(join(folder, file), "utf8"));
      return { name: basename(file, ".md"), ...z.object({ description: z.string() }).parse(data) };
    });
}
