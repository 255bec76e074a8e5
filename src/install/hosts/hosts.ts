// Which hosts `setup` and `doctor` act on.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { isInstalled } from "../../agents/call.ts";
import { DEFAULT_HOST, HOST_NAMES, type HostName, HOSTS } from "../../../machines/schemas/hosts.ts";
import { hasRules } from "../rules.ts";
import * as claude from "./claude-code.ts";
import * as codex from "./codex.ts";
import * as gemini from "./gemini.ts";
import type { Installer } from "./installer.ts";

const INSTALLERS = { claude, codex, gemini };
export const ALL_HOSTS = HOST_NAMES.map((name): Installer => ({ name, ...HOSTS[name], ...INSTALLERS[name] }));

export function hostsNamed(names: HostName[]): Installer[] {
  return [...new Set(names)].flatMap((name) => ALL_HOSTS.filter((host) => host.name === name));
}

/** What `setup` last did for this user in a host. */
export function recordPath(host: Installer): string {
  return join(host.userFolder(), ".crucible-config.json");
}

export function installedHosts(): Installer[] {
  return ALL_HOSTS.filter(({ name }) => isInstalled(name));
}

/**
 * The hosts that this user has set up here, or else the default. A committed rule file shows only that somebody uses its
 * host, so it counts alone only until this user has run `setup` for one of them.
 */
export function hostsInUse(root: string | undefined): Installer[] {
  const installed = installedHosts();
  const withRules = installed.filter(
    (host) => (root !== undefined && hasRules(host, root)) || hasRules(host, host.userFolder()),
  );
  const recorded = withRules.filter((host) => existsSync(recordPath(host)));
  if (recorded.length > 0) return recorded;
  if (withRules.length > 0) return withRules;
  return installed.length === 1 ? installed : hostsNamed([DEFAULT_HOST]);
}
