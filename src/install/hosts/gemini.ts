// In Gemini CLI the gate is an extension: a folder of our own, so that no file of the user's is edited.
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { geminiFolder, readGeminiSettings } from "../../agents/backends/gemini-home.ts";
import { ErrorWithRemedy, UserError } from "../../errors.ts";
import { toRaw } from "../../git/git.ts";
import { pluginRoot } from "../../project/installation.ts";
import { isTaken, readRaw, requireWritable, writeRaw } from "../files.ts";
import { askForList, type GuardHook, type InstalledGate } from "./installer.ts";
import { HOOK_SECONDS, hookCommand, pluginOfHook, typedCommands, versionOf } from "./plugin-files.ts";

const NAME = "crucible";
/** Gemini shows a hook's name while it runs, and switches hooks off by name. */
const HOOK_NAMES = {
  SessionStart: "crucible-start",
  BeforeAgent: "crucible-prompt",
  BeforeTool: "crucible-guard",
  AfterTool: "crucible-receipt",
  AfterAgent: "crucible-proof",
  SessionEnd: "crucible-end",
};
const RULE_FILE = "GEMINI.md";

const groupsSchema = z.array(z.object({ hooks: z.array(z.object({ command: z.string().catch("") })) }));
const extensionSchema = z.object({
  name: z.string(),
  isActive: z.boolean(),
  hooks: z.object({ BeforeTool: groupsSchema }).optional().catch(undefined),
});
const switchesSchema = z.object({ enabled: z.boolean().optional(), disabled: z.array(z.string()).default([]) });

export const userFolder = geminiFolder;

function extensionFolder(): string {
  return join(geminiFolder(), "extensions", NAME);
}

/** The project's, which wins, and then the user's. */
function settingsFiles(root: string): string[] {
  return [join(root, ".gemini/settings.json"), join(geminiFolder(), "settings.json")];
}

/** Gemini reads the files that `context.fileName` lists, and those alone. */
export function ruleFileIn(folder: string): string {
  const setting = settingsFiles(folder)
    .map((file) => readGeminiSettings(file).context?.fileName)
    .find(Boolean);
  const names = [setting]
    .flat()
    .filter((name): name is string => typeof name === "string" && /^[\w.-]+\.md$/.test(name));
  return join(folder, names.includes(RULE_FILE) ? RULE_FILE : (names[0] ?? RULE_FILE));
}

function isOurs(): boolean {
  return readRaw(join(extensionFolder(), "hooks/hooks.json"))?.includes("other-hosts.sh") === true;
}

export async function planInstall(): Promise<() => Promise<string>> {
  const folder = extensionFolder();
  if (isTaken(folder) && !isOurs()) {
    throw new UserError(
      `Gemini CLI has another extension named ${NAME}, which setup would replace. Nothing was changed. ` +
        `If you no longer need it: gemini extensions uninstall ${NAME}`,
    );
  }
  requireWritable(join(folder, "hooks/hooks.json"));
  const hooks = Object.entries(HOOK_NAMES).map(([event, name]) => {
    const hook = { type: "command", name, command: hookCommand("gemini", event), timeout: HOOK_SECONDS * 1000 };
    return [event, [{ hooks: [hook] }]] as const;
  });
  const write = (path: string, text: string): void => writeRaw(join(folder, path), toRaw(`${text}\n`));
  return async () => {
    write("hooks/hooks.json", JSON.stringify({ hooks: Object.fromEntries(hooks) }, null, 2));
    write("gemini-extension.json", JSON.stringify({ name: NAME, version: versionOf(pluginRoot()) }, null, 2));
    rmSync(join(folder, "commands"), { recursive: true, force: true });
    for (const { name, description } of typedCommands()) {
      // A hook sees only what a command expands to, so each expands to itself.
      const prompt = `/${NAME}:${name} {{args}}`;
      write(`commands/${NAME}/${name}.toml`, `description = ${JSON.stringify(description)}\nprompt = "${prompt}"`);
    }
    return `Installed the Gemini CLI extension in ${folder}. Sessions that are open need a restart.`;
  };
}

export async function uninstall(): Promise<string> {
  if (!isOurs()) return "Setup has installed no Gemini CLI extension.";
  rmSync(extensionFolder(), { recursive: true });
  return "Removed the Gemini CLI extension.";
}

export async function inspect(cwd: string): Promise<InstalledGate> {
  const listing = ["extensions", "list", "--output-format", "json"];
  const extensions = existsSync(extensionFolder()) ? await askForList("gemini", listing, cwd, extensionSchema) : [];
  const extension = extensions.find(({ name }) => name === NAME);
  const command = extension?.hooks?.BeforeTool[0]?.hooks[0]?.command ?? "";
  const folder = pluginOfHook(command);
  if (!extension || folder === undefined) throw new UserError("it is not installed in Gemini CLI");
  if (!extension.isActive)
    throw new ErrorWithRemedy("it is disabled in Gemini CLI", `gemini extensions enable ${NAME}`);
  return { folder, guardHook: () => guardHook(command, cwd) };
}

function guardHook(command: string, root: string): GuardHook {
  const found = settingsFiles(root).map((file) => ({
    file,
    ...switchesSchema.parse(readGeminiSettings(file).hooksConfig ?? {}),
  }));
  const nearest = found.find(({ enabled }) => enabled !== undefined);
  const byName = found.find(({ disabled }) => Object.values(HOOK_NAMES).some((name) => disabled.includes(name)));
  const off = nearest?.enabled === false ? nearest : byName;
  if (off)
    throw new ErrorWithRemedy("Gemini CLI does not run Crucible's hooks", `Correct "hooksConfig" in ${off.file}`);
  return { commands: [command], event: "BeforeTool", tool: "write_file" };
}
