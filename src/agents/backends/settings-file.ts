import { existsSync, readFileSync } from "node:fs";

/** The text of an agent program's own settings file, less any BOM. A missing file is empty. */
export function readSettingsText(path: string): string {
  return existsSync(path) ? new TextDecoder().decode(readFileSync(path)) : "";
}
