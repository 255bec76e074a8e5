import { readdirSync, realpathSync } from "node:fs";
import { join, sep } from "node:path";
import { hasCode, messageOf } from "../errors.ts";
import { type Skipped, skillLocations } from "./locations.ts";
import { readSkillFile } from "./skill-file.ts";

export const REPEATS = "it repeats";

export interface Skill {
  name: string;
  description: string;
  path: string;
  source: string;
}

const SKILL_FILE = "SKILL.md";

/** Every skill that this project can use. One that is linked or copied into several places is given once. */
export async function installedSkills(root: string): Promise<{ skills: Skill[]; skipped: Skipped[] }> {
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
      if (hasCode(error, "ENOENT", "ENOTDIR")) return false;
      skipped.push({ path, reason: messageOf(error) });
    }
    return true;
  };
  for (const { folder, source } of skillLocations(root, skipped)) {
    read(join(folder, SKILL_FILE), source);
    // Nearly every skill is one level down, so a folder is searched only when it is not a skill itself.
    for (const child of subfolders(folder, skipped)) {
      if (read(child + sep + SKILL_FILE, source)) continue;
      for (const path of await skillFilesBelow(child)) {
        if (!read(path, source)) skipped.push({ path, reason: "it is a link to nothing" });
      }
    }
  }
  return { skills: [...skills.values()], skipped };
}

function subfolders(folder: string, skipped: Skipped[]): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter((entry) => !entry.isFile() && !/^\.|^node_modules$/.test(entry.name))
      .map((entry) => folder + sep + entry.name)
      .sort();
  } catch (error) {
    if (!hasCode(error, "ENOENT", "ENOTDIR")) skipped.push({ path: folder, reason: messageOf(error) });
    return [];
  }
}

/** The depth limit also ends a loop of links. */
async function skillFilesBelow(folder: string): Promise<string[]> {
  const { default: glob } = await import("fast-glob");
  const options = { cwd: folder, deep: 4, onlyFiles: false, suppressErrors: true, ignore: ["**/node_modules"] };
  return glob
    .sync(`**/${SKILL_FILE}`, options)
    .sort()
    .map((path) => join(folder, path));
}
