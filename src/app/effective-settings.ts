import { BUILTIN, FORGE_ROLES } from "../../machines/schemas/roles.ts";
import { readSettings } from "../skills/settings.ts";
import { readConfig, readConfigFile } from "../project/config.ts";
import { valueAt } from "../project/config-edits.ts";
import { commitsProofs } from "../evidence/proof/committed.ts";
import { UserError } from "../errors.ts";

export interface Setting {
  /** A dotted key of the config file, or the name of a variable for which the file has none. */
  key: string;
  value: unknown;
  source: "default" | "file" | "environment";
}

/** What a run would use if it started now with no flags. */
export function effectiveSettings(root: string): Setting[] {
  const config = readConfig(root);
  const { $schema: _, agents, skills, ...plain } = { ...config, commitProofs: commitsProofs({ root, config }) };
  const file = readConfigFile(root);
  const { settings: search } = readSettings(skills.minCandidates);
  const setting = (key: string, value: unknown, variable = key): Setting => {
    if (/^[A-Z]/.test(variable) && process.env[variable]?.trim()) return { key, value, source: "environment" };
    return { key, value, source: valueAt(file, key) === undefined ? "default" : "file" };
  };
  return [
    ...flatten({ ...plain, agents: { default: "claude", ...agents } }).map(([key, value]) => setting(key, value)),
    setting("skills.minCandidates", search.minCandidates, "MIN_CANDIDATES"),
    setting("MAX_CANDIDATES", search.maxCandidates),
    setting("SCORE_FLOOR", search.scoreFloor),
    setting("MIN_OVERLAP", search.minOverlap),
  ];
}

/** One setting, or all those in a group such as `timeouts`. A role that is not named has its fallback. */
export function settingsAt(root: string, key: string): Setting[] {
  const all = effectiveSettings(root);
  const found = under(all, key);
  if (found.length > 0) return found;
  if (key === "agents.skill-discoverer") return [{ key, value: BUILTIN, source: "default" }];
  if (FORGE_ROLES.some((role) => key === `agents.${role}`))
    return under(all, "agents.default").map((fallback) => ({ ...fallback, key }));
  throw new UserError(`There is no setting ${JSON.stringify(key)}. \`crucible config\` lists them.`);
}

export function under(settings: Setting[], key: string): Setting[] {
  return settings.filter((setting) => `${setting.key}.`.startsWith(`${key}.`));
}

function flatten(data: object, prefix = ""): [key: string, value: unknown][] {
  return Object.entries(data).flatMap(([name, value]): [string, unknown][] =>
    typeof value === "object" && value !== null && !Array.isArray(value)
      ? flatten(value, `${prefix}${name}.`)
      : [[prefix + name, value]],
  );
}
