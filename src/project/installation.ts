import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { UserError } from "../errors.ts";

/** The folder of the plugin that this code runs from: above the bundle, or beside the sources in a checkout. */
export function pluginRoot(): string {
  const start = dirname(fileURLToPath(import.meta.url));
  for (let folder = start; folder !== dirname(folder); folder = dirname(folder)) {
    const found = [folder, join(folder, "plugin")].find((root) => existsSync(join(root, ".claude-plugin/plugin.json")));
    if (found) return found;
  }
  throw new UserError(`Crucible's own files are missing above ${start}. Install it again.`);
}
