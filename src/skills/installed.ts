import { existsSync, lstatSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { basename, join, resolve, sep } from "node:path";
import * as z from "zod";
import { hasCode, messageOf } from "../errors.ts";
import { claudeFolder } from "../project/claude-folder.ts";
import { isInside } from "../project/paths.ts";
import { readSkillFile } from "./skill-file.ts";

export const REPEATS = "it repeats";

export interface Skill {
  name: string;
  description: string;
  path: string;
  /** `personal`, `project`, `in-tree plugin` or `plugin <name>@<marketplace>`. */
  source: string;
}

const SKILL_FILE = "SKILL.md";
const DEEPEST_SKILL = 10;
/** A leading dot puts a folder aside, but a collection that was cloned in place may keep its skills in one of these. */
const SWITCHED_OFF = /^\.(?!(?:claude|agents|github)$)/;

/** Every skill that this project can use. One that is linked or copied into several places is given once. */
export function installedSkills(root: string): { skills: Skill[]; skipped: Skipped[] } {
  const skills = new Map<string, Skill>();
  const skipped: Skipped[] = [];
  /** False when there is no such file. */
  const read = (path: string, source: string): boolean => {
    try {
      const { name, description } = readSkillFile(path);
      const identity = `${name}\n${description}`;
      const first = skills.get(identity);
      if (!first) skills.set(identity, { name, description, path, source });
      else if (realpathSync(first.path) !== realpathSync(path))
        skipped.push({ path, reason: `${REPEATS} ${first.path}` });
    } catch (error) {
      if (hasCode(error, "ENOTDIR")) return false;
      const isMissing = hasCode(error, "ENOENT");
      if (isMissing && !lstatSync(path, { throwIfNoEntry: false })) return false;
      skipped.push({ path, reason: isMissing ? "it is a link to nothing" : messageOf(error) });
    }
    return true;
  };
  for (const { folder, source } of skillLocations(root, skipped)) {
    read(join(folder, SKILL_FILE), source);
    const visited = new Set(existsSync(folder) ? [realpathSync(folder)] : []);
    // Nearly every skill is one level down, so a folder is searched only when it is not a skill itself, or is a clone.
    for (const child of subfolders(folder, skipped).filter((path) => !SWITCHED_OFF.test(basename(path)))) {
      const isSkill = read(child + sep + SKILL_FILE, source);
      const isClone = existsSync(`${child}${sep}.git`);
      if (isSkill && !isClone) continue;
      const found = foldersBelow(child, DEEPEST_SKILL, visited).filter((path) => read(path + sep + SKILL_FILE, source));
      if (isClone && !isSkill && found.length === 0) skipped.push({ path: child, reason: `it holds no ${SKILL_FILE}` });
    }
  }
  return { skills: [...skills.values()], skipped };
}

function subfolders(folder: string, skipped: Skipped[] = []): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter((entry) => !entry.isFile() && !/^(?:\.git|\.venv|node_modules)$/.test(entry.name))
      .map((entry) => folder + sep + entry.name)
      .sort();
  } catch (error) {
    if (!hasCode(error, "ENOENT", "ENOTDIR")) skipped.push({ path: folder, reason: messageOf(error) });
    return [];
  }
}

/** `visited` holds real paths, which ends a loop of links. */
function foldersBelow(folder: string, depth: number, visited: Set<string>): string[] {
  if (depth === 0 || !existsSync(folder)) return [];
  const real = realpathSync(folder);
  if (visited.has(real)) return [];
  visited.add(real);
  return subfolders(folder).flatMap((child) => [child, ...foldersBelow(child, depth - 1, visited)]);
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
function skillLocations(root: string, skipped: Skipped[]): ({ folder: string } & Pick<Skill, "source">)[] {
  const config = claudeFolder();
  const settingsFiles = [
    join(config, "settings.json"),
    join(root, ".claude", "settings.json"),
    join(root, ".claude", "settings.local.json"),
  ];
  const enabled = new Map(
    settingsFiles.flatMap((file) => Object.entries(readJson(file, settingsSchema, skipped)?.enabledPlugins ?? {})),
  );
  const installed = readJson(join(config, "plugins", "installed_plugins.json"), installedSchema, skipped);
  // Claude Code records the folder it was started in, which may lie below the root.
  const isHere = (path = ""): boolean => existsSync(path) && isInside(realpathSync(root), realpathSync(path));
  const ofPlugins = Object.entries(installed?.plugins ?? {}).flatMap(([id, installs]) => {
    const install =
      installs.find(({ projectPath }) => isHere(projectPath)) ?? installs.find(({ projectPath }) => !projectPath);
    if (!install || !enabled.get(id)) return [];
    const manifest = readJson(join(install.installPath, ".claude-plugin", "plugin.json"), manifestSchema, skipped);
    const folders = ["skills", manifest?.skills ?? []].flat().map((path) => resolve(install.installPath, path));
    return [...new Set(folders)].map((folder) => ({ folder, source: `plugin ${id}` }));
  });
  return [
    { folder: join(root, ".claude", "skills"), source: "project" },
    { folder: join(root, "crucible-plugin", "skills"), source: "in-tree plugin" },
    { folder: join(config, "skills"), source: "personal" },
    ...ofPlugins,
  ];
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
