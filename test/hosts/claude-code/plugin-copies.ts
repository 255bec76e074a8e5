import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY } from "../../support/project.ts";

export function copyPlugin(folder, { built = true } = {}) {
  const filter = (source) => built || source !== join(REPOSITORY, "plugin/dist");
  cpSync(join(REPOSITORY, "plugin"), folder, { recursive: true, filter });
  return folder;
}

/** Leaves a copy of the plugin as a host that refuses mods sees it. */
export function withoutMod(plugin) {
  const path = join(plugin, "hooks/hooks.json");
  const { hooks } = JSON.parse(readFileSync(path, "utf8"));
  writeFileSync(path, JSON.stringify({ hooks }));
  return plugin;
}
