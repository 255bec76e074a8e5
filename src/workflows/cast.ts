// What every workflow's cast has in common.
import type { ForgeOptions } from "../../machines/forge/records.ts";
import type { Config } from "../../machines/schemas/config.ts";
import { type ForgeRole, programOf } from "../../machines/schemas/roles.ts";
import { isInstalled } from "../agents/call.ts";
import { UserError } from "../errors.ts";
import type { Host } from "./host.ts";

/** What the user chose for one run, and the host of the session that it runs in. */
export type AgentChoice = Pick<ForgeOptions, "agent" | "hostAgent">;

/** The config's word on the role comes first, then `--agent`, the config's default, and the session's own host. */
export function backendFor({ agents }: Pick<Config, "agents">, choice: AgentChoice, role?: ForgeRole): string {
  const chosen = (role && agents[role]) ?? choice.agent ?? agents.default ?? choice.hostAgent;
  if (chosen !== undefined) return chosen;
  // Claude Code, or else the only host that is installed.
  const others = isInstalled("claude") ? [] : ["codex", "gemini"].filter(isInstalled);
  return (others.length === 1 && others[0]) || "claude";
}

/** Stops a run before it starts if nothing can answer for this role. `ways` says how to choose another backend. */
export function requireBackend(role: string, backend: string, ways: string, host?: Host): void {
  if (host?.delegate?.fills(backend) || isInstalled(backend)) return;
  throw new UserError(
    `The ${role} needs the program \`${programOf(backend)}\`, which is not on PATH. Install it, or choose another backend with ${ways}.`,
  );
}
