import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import type { Config } from "../../machines/schemas/config.ts";
import { parseConfig, readConfigFile } from "./config.ts";
import { unlessThrows, UserError } from "../errors.ts";
import { CONFIG_PATH } from "../git/checkout.ts";

/** Sets dotted keys, or unsets those given as undefined. Only the result must be valid, so this can repair a bad key. */
export function updateConfig(
  root: string,
  changes: Record<string, unknown>,
  beforeSaving?: (config: Config) => void,
): Config {
  const before = readConfigFile(root);
  const after = Object.entries(changes).reduce((data, [key, value]) => changed(data, key.split("."), value), before);
  const { config, faults } = parseConfig(after);
  if (!config) {
    throw new UserError(
      [`${CONFIG_PATH} was left as it is, because the result would not be valid:`, ...faults].join("\n  "),
    );
  }
  beforeSaving?.(config);
  // The file is part of the fingerprint, so rewriting it for nothing would make a verdict stale.
  if (JSON.stringify(after) === JSON.stringify(before)) return config;
  const file = join(root, CONFIG_PATH);
  mkdirSync(dirname(file), { recursive: true });
  writeFileAtomic.sync(file, `${JSON.stringify(after, null, 2)}\n`);
  return config;
}

/** What was typed for `key`: the text itself where the key takes it, and otherwise JSON. */
export function valueFromText(key: string, text: string): unknown {
  const json: unknown = unlessThrows(() => JSON.parse(text));
  return json === undefined || parseConfig(changed({}, key.split("."), text)).config ? text : json;
}

export function valueAt(data: unknown, key: string): unknown {
  return key.split(".").reduce((parent, name) => entriesOf(parent).get(name), data);
}

function changed(data: unknown, [name, ...rest]: string[], value: unknown): unknown {
  if (name === undefined) return value;
  const entries = entriesOf(data);
  if (value === undefined && !entries.has(name)) return data;
  const inner = changed(entries.get(name), rest, value);
  if (inner === undefined || (rest.length > 0 && JSON.stringify(inner) === "{}")) entries.delete(name);
  else entries.set(name, inner);
  return Object.fromEntries(entries);
}

function entriesOf(data: unknown): Map<string, unknown> {
  return new Map(typeof data === "object" && data !== null && !Array.isArray(data) ? Object.entries(data) : []);
}
