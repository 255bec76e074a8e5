import { lowestAssurance } from "../../../machines/assurance.ts";
import type { ForgeOptions, Settings } from "../../../machines/forge/records.ts";
import type { Config } from "../../../machines/schemas/config.ts";
import {
  assuranceOf,
  BUILTIN,
  type Cast,
  FINAL_SEATS,
  FORGE_ROLES,
  type ForgeRole,
  meetsAssurance,
  programOf,
} from "../../../machines/schemas/roles.ts";
import { isInstalled } from "../../agents/call.ts";
import { conceal } from "../../evidence/concealment.ts";
import { redact } from "../../evidence/redaction.ts";
import { CONFIG_PATH } from "../../project/config.ts";
import { UserError } from "../../errors.ts";
import type { Project } from "../../project/project.ts";
import type { Host } from "../host.ts";

export const EXEC_PREFIX = "exec:";
const PLAN_PREFIX = "plan:";
const QUICK_ROLES: ForgeRole[] = ["planner", "executor", "oracle-auditor-3"];

/** The project's present config with the user's options. Throws unless the cast meets the minimum assurance. */
export function settingsFor(project: Project, options: ForgeOptions): Settings {
  const { config } = project;
  const cast = Object.fromEntries(FORGE_ROLES.map((role) => [role, backendFor(role, config, options)])) as Cast;
  const assurance = assuranceOf(FINAL_SEATS.map((seat) => cast[seat]));
  if (!meetsAssurance(assurance, lowestAssurance(config))) {
    throw new UserError(
      `This run's assurance would be ${assurance}, and "assurance" in ${CONFIG_PATH} requires ${config.assurance}. ` +
        `Give all six final seats to agents, or lower the minimum with \`crucible config set assurance ${assurance}\`.`,
    );
  }
  const { agent, exec } = options;
  return {
    config: { ...config, ...conceal(project, { agents: config.agents, verifier: config.verifier }, redact) },
    cast: conceal(project, cast, redact),
    options: {
      ...options,
      agent: agent && conceal(project, agent, redact),
      exec: exec && conceal(project, exec, redact),
    },
  };
}

/** Stops a run before it starts if one of the roles that it will need cannot be filled. */
export function requireCast(cast: Cast, unneeded: ForgeRole[], host: Host): void {
  for (const role of FORGE_ROLES.filter((candidate) => !unneeded.includes(candidate))) {
    const backend = cast[role];
    if (backend === BUILTIN && role === "planner")
      throw new UserError("The builtin backend cannot plan. Give --plan FILE, or an agent for the planner.");
    // A command that stops at an earlier phase may never get that far.
    if (backend === BUILTIN && role === "executor" && !host.wants) {
      throw new UserError(
        "The builtin backend cannot execute. Give --exec 'shell line' or an agent for the executor. " +
          "Work that you do yourself is proved by `crucible forge --base REF`, or after a refusal by `crucible resume`.",
      );
    }
    if (
      backend.startsWith(PLAN_PREFIX) ||
      backend.startsWith(EXEC_PREFIX) ||
      host.delegate?.fills(backend) ||
      isInstalled(backend)
    )
      continue;
    throw new UserError(
      `The ${role} needs the program \`${programOf(backend)}\`, which is not on PATH. Install it, or choose another ` +
        `backend with --agent or with "agents" in ${CONFIG_PATH}.`,
    );
  }
}

function backendFor(role: ForgeRole, { agents }: Config, options: ForgeOptions): string {
  if (role === "planner" && options.planFile !== undefined) return PLAN_PREFIX + options.planFile;
  if (role === "executor" && options.exec !== undefined) return EXEC_PREFIX + options.exec;
  if (options.quick && !QUICK_ROLES.includes(role)) return BUILTIN;
  // The ranking needs no model, so this role is only filled for a user who names it.
  if (role === "skill-discoverer") return agents[role] ?? BUILTIN;
  return agents[role] ?? options.agent ?? agents.default ?? "claude";
}
