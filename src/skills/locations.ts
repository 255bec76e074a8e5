import { existsSync, readFileSync, realpathSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import * as z from "zod";
import { claudeFolder } from "../project/claude-folder.ts";
import { hasCode, messageOf } from "../errors.ts";

export interface SkillLocation {
  folder: string;
  /** `personal`, `project`, `in-tree plugin` or `plugin <name>@<marketplace>`. */
  source: string;
}

export interface Skipped {
  path: string;
  reason: string;
}

const settingsSchema = z.object({ enabledPlugins: z.record(z.string(), z.unknown()).optional() });
const installSchema = z.object({ installPath: z.string(), projectPath: z.string().optional() });
const installedSchema = z.object({ plugins: z.record(z.string(), z.array(installSchema).catch([])) });
const manifestSchema = z.object({ skills: z.union([z.string(), z.array(z.string())]).optional() });

/** The folders that hold skills for this project, nearest first. Files that cannot be read are added to `skipped`. */
export function skillLocations(root: string, skipped: Skipped[]): SkillLocation[] {
  const config = claudeFolder();
  return [
    { folder: join(root, ".claude", "skills"), source: "project" },
    { folder: join(root, "crucible-plugin", "skills"), source: "in-tree plugin" },
    { folder: join(config, "skills"), source: "personal" },
    ...pluginLocations(root, config, skipped),
  ];
}

function pluginLocations(root: string, config: string, skipped: Skipped[]): SkillLocation[] {
  const settingsFiles = [
    join(config, "settings.json"),
    join(root, ".claude", "settings.json"),
    join(root, ".claude", "settings.local.json"),
  ];
  const enabled = new Map(
    settingsFiles.flatMap((file) => Object.entries(readJson(file, settingsSchema, skipped)?.enabledPlugins ?? {})),
  );
  const installed = readJson(join(config, "plugins", "installed_plugins.json"), installedSchema, skipped);
  return Object.entries(installed?.plugins ?? {}).flatMap(([id, installs]) => {
    const install =
      installs.find(({ projectPath }) => projectPath && isInProject(projectPath, root)) ??
      installs.find(({ projectPath }) => !projectPath);
    if (!install || !enabled.get(id)) return [];
    const manifest = readJson(join(install.installPath, ".claude-plugin", "plugin.json"), manifestSchema, skipped);
    const folders = ["skills", manifest?.skills ?? []].flat().map((path) => resolve(install.installPath, path));
    return [...new Set(folders)].map((folder) => ({ folder, source: `plugin ${id}` }));
  });
}

/** Claude Code records the folder it was started in, which may lie below the root. */
function isInProject(path: string, root: string): boolean {
  return existsSync(path) && (realpathSync(path) + sep).startsWith(realpathSync(root) + sep);
}

function readJson<T>(path: string, schema: z.ZodType<T>, skipped: Skipped[]): T | undefined {
  try {
    return schema.parse(JSON.parse(new TextDecoder().decode(readFileSync(path))));
  } catch (error) {
    const reason = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    if (!hasCode(error, "ENOENT", "ENOTDIR")) skipped.push({ path, reason });
    return undefined;
  }
}
