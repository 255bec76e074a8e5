import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { isInstalled } from "../agents/call.ts";
import { claudeFolder } from "../project/claude-folder.ts";
import { UserError } from "../errors.ts";
import { pluginRoot } from "../project/installation.ts";
import { isInside } from "../project/paths.ts";
import { runProcess } from "../process/processes.ts";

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

export interface InstalledPlugin {
  enabled: boolean;
  /** Where Claude Code runs it from. */
  folder: string;
  errors: string[];
}

export function versionOf(folder: string): string {
  const manifest: unknown = JSON.parse(readFileSync(join(folder, ".claude-plugin/plugin.json"), "utf8"));
  return z.object({ version: z.string() }).parse(manifest).version;
}

/** The plugin as Claude Code would load it in `cwd`, from whichever marketplace. */
export async function installedPlugin(cwd: string): Promise<InstalledPlugin | undefined> {
  const ours = (await list(cwd, ["list"], pluginSchema)).filter(({ id }) => id.startsWith(`${NAME}@`));
  const found = ours.find(({ enabled }) => enabled) ?? ours[0];
  const folder = found?.readFromFolder ?? found?.installPath;
  return found && folder ? { enabled: found.enabled, errors: found.errors, folder } : undefined;
}

/** Checks what it can, and returns the step that installs this very copy of the plugin, or refreshes it. */
export async function planPlugin(cwd: string): Promise<() => Promise<string>> {
  const folder = pluginRoot();
  if (!isInstalled("claude")) {
    return async () =>
      "`claude` is not on PATH, so the plugin is not installed and no hook enforces the rules. The CLI works without it. Run `crucible setup` again once Claude Code is there.";
  }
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
    await claude(cwd, ["marketplace", "add", folder]);
    await claude(cwd, ["install", ID]);
    return `Installed the Claude Code plugin from ${folder}. Sessions that are open need a restart.`;
  };
}

export async function removePlugin(cwd: string): Promise<string> {
  if (!isInstalled("claude")) return `\`claude\` is not on PATH. To remove the plugin: claude plugin uninstall ${ID}`;
  if (!(await hasMarketplace(cwd, (source) => source === "directory"))) return "Setup has installed no plugin.";
  await claude(cwd, ["marketplace", "remove", NAME]);
  return "Removed the Claude Code plugin.";
}

async function hasMarketplace(cwd: string, fits: (source: string) => boolean): Promise<boolean> {
  const marketplaces = await list(cwd, ["marketplace", "list"], marketplaceSchema);
  return marketplaces.some(({ name, source }) => name === NAME && fits(source));
}

async function list<T>(cwd: string, args: string[], schema: z.ZodType<T>): Promise<T[]> {
  const output = await claude(cwd, [...args, "--json"]);
  try {
    return z.array(schema).parse(JSON.parse(output));
  } catch {
    throw new UserError(
      `\`claude plugin ${args.join(" ")} --json\` printed no list. Update Claude Code and try again.`,
    );
  }
}

async function claude(cwd: string, args: string[]): Promise<string> {
  const result = await runProcess({ command: "claude", args: ["plugin", ...args], cwd, timeoutMs: 120_000 });
  if (result.exitCode === 0) return result.stdout;
  const cause = result.timedOut ? "it took over two minutes" : (result.stderr || result.stdout).trim();
  throw new UserError(`\`claude plugin ${args.join(" ")}\` failed: ${cause}\nPut that right, then run this again.`);
}
