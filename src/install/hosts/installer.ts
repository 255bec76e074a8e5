import type { HostName } from "../../../machines/schemas/hosts.ts";
import type { GuardHook } from "./hook-probe.ts";

/** The gate as a host would load it. */
export interface InstalledGate {
  /** The copy of the plugin that its hooks run. */
  folder: string;
  /** Throws if the host would not run the hook. */
  guardHook(): GuardHook;
}

/** All that differs between hosts in `setup` and `doctor`. The gate is installed for the user, and acts where a project is on. */
export interface Installer {
  /** Also its program's. */
  name: HostName;
  title: string;
  oldestVersion: string;
  howToUpdate: string;
  /** Where it keeps the user's own settings. */
  userFolder(): string;
  /** The file of instructions that it reads in `folder`. */
  ruleFileIn(folder: string): string;
  /** Checks what it can, and returns the step that installs this very copy of Crucible, or refreshes it. */
  planInstall(cwd: string): Promise<() => Promise<string>>;
  uninstall(cwd: string): Promise<string>;
  /** Throws unless the host would load the gate in `cwd`. */
  inspect(cwd: string): Promise<InstalledGate>;
}
