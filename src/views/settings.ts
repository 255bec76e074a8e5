import chalk from "chalk";
import type { Setting } from "../app/effective-settings.ts";
import { printableLine } from "./terminal.ts";

const VALUE_COLUMN = 14;

export function settingsText(settings: Setting[]): string {
  const width = Math.max(...settings.map(({ key }) => key.length));
  return settings
    .map(
      (setting) =>
        `${setting.key.padEnd(width)}  ${valueText(setting).padEnd(VALUE_COLUMN)}  ${chalk.dim(`(${setting.source})`)}`,
    )
    .join("\n");
}

export function valueText({ value }: Setting): string {
  return printableLine(typeof value === "string" ? value : JSON.stringify(value));
}
