// In Claude Code the gate is a plugin, which runs from Crucible's own folder.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { isInstalled } from "../../agents/call.ts";
import { ErrorWithRemedy, UserError } from "../../errors.ts";
import { claudeFolder } from "../../project/claude-folder.ts";
import { pluginRoot } from "../../project/installation.ts";
import { isInside } from "../../project/paths.ts";
import { readSettings } from "../settings.ts";
import { askForList, askProgram, type GuardHook, type InstalledGate } from "./installer.ts";

const NAME = "crucible";
const ID = `${NAME}@${NAME}`;

const pluginSchema = z.object({
  id: z.string(),
  enabled: z.boolean(),
  installPath: z.string().optional(),
  readFromFolder: z.string().optional(),
  errors: z.array(z.string()).default([]),
});
const marketplaceSchema = z.object({ name: z.string(), source: z.string() });
const groupSchema = z.object({ matcher: z.string().default(""), hooks: z.array(z.object({ command: z.string() })) });
const hooksSchema = z.object({
  modules: z.array(z.string()).default([]),
  hooks: z.object({ PreToolUse: z.array(groupSchema) }),
});

export const userFolder = claudeFolder;
export const howToUpdate = "claude update";
export const ruleFileIn = (folder: string): string => join(folder, "CLAUDE.md");

export async function planInstall(cwd: string): Promise<() => Promise<string>> {
  const folder = pluginRoot();
  if (isInside(join(claudeFolder(), "plugins"), folder))
    return async () => "Claude Code manages this copy of the plugin.";
  if (await hasMarketplace(cwd, (source) => source !== "directory")) {
    throw new UserError(
      `Claude Code has another marketplace named ${NAME}, which setup would replace. Nothing was changed. ` +
        `If you no longer need it: claude plugin marketplace remove ${NAME}`,
    );
  }
  return async () => {
    // Adding again follows a move. Installing again, unlike updating, takes a rebuild of the same version.
    await askProgram("claude", ["plugin", "marketplace", "add", folder], cwd);
    await askProgram("claude", ["plugin", "install", ID], cwd);
    return `Installed the Claude Code plugin from ${folder}. Sessions that are open need a restart.`;
  };
}

export async function uninstall(cwd: string): Promise<string> {
  if (!isInstalled("claude")) return `\`claude\` is not on PATH. To remove the plugin: claude plugin uninstall ${ID}`;
  if (!(await hasMarketplace(cwd, (source) => source === "directory"))) return "Setup has installed no plugin.";
  await askProgram("claude", ["plugin", "marketplace", "remove", NAME], cwd);
  return "Removed the Claude Code plugin.";
}

async function hasMarketplace(cwd: string, fits: (source: string) => boolean): Promise<boolean> {
  const marketplaces = await askForList("claude", ["plugin", "marketplace", "list", "--json"], cwd, marketplaceSchema);
  return marketplaces.some(({ name, source }) => name === NAME && fits(source));
}

/** The plugin may come from any marketplace. */
export async function inspect(cwd: string): Promise<InstalledGate> {
  const plugins = await askForList("claude", ["plugin", "list", "--json"], cwd, pluginSchema);
  const ours = plugins.filter(({ id }) => id.startsWith(`${NAME}@`));
  const plugin = ours.find(({ enabled }) => enabled) ?? ours[0];
  const folder = plugin?.readFromFolder ?? plugin?.installPath;
  if (!plugin || !folder) throw new UserError("it is not installed in Claude Code");
  if (!plugin.enabled) throw new ErrorWithRemedy("it is disabled in Claude Code", `claude plugin enable ${NAME}`);
  if (plugin.errors.length > 0) throw new UserError(`Claude Code cannot load it: ${plugin.errors.join("; ")}`);
  return { folder, guardHook: () => guardHook(folder, cwd) };
}

function guardHook(folder: string, root: string): GuardHook {
  const ofProject = ["settings.local.json", "settings.json"].map((name) => join(root, ".claude", name));
  const files = [...ofProject, join(claudeFolder(), "settings.json")];
  const nearest = files.find((file) => readSettings(file).disableAllHooks !== undefined);
  if (nearest && readSettings(nearest).disableAllHooks)
    throw new ErrorWithRemedy("Claude Code runs no hooks", `Remove "disableAllHooks" from ${nearest}`);

  const { modules, hooks } = hooksSchema.parse(JSON.parse(readFileSync(join(folder, "hooks/hooks.json"), "utf8")));
  const missing = modules.map((path) => join(folder, "hooks", path)).find((path) => !existsSync(path));
  if (missing) throw new UserError(`${missing} is missing`);
  const groups = hooks.PreToolUse.filter(({ matcher }) => matcher === "*" || new RegExp(matcher).test("Write"));
  const commands = groups.flatMap((group) => group.hooks.map(({ command }) => command));
  return { commands, event: "PreToolUse", tool: "Write", env: { CLAUDE_PLUGIN_ROOT: folder } };
}
